"""Manifests in JSON: one record on each line, or one document, plain or gzipped. Numbers stay text, as in tables."""

import gzip
import json
import zlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from locutor.errors import Refusal

Record = dict[str, Any]

_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)


def head(path: Path) -> str:
    """The beginning of a text file, by which its form is recognised."""
    text = ""
    for line in _lines(path):
        if len(text := text + line) > 8000:
            break
    return text[:100_000].lstrip()


def records(path: Path) -> Iterator[tuple[str, Record]]:
    """Each record with its place. A document that maps ids to records, as SpeechBrain's does, gives each its `id`."""
    stream = ((number, line) for number, line in enumerate(_lines(path), 1) if line.strip())
    number, first = next(stream, (1, "[]"))
    if first.strip().startswith("{") and first.count("{") <= first.count("}"):
        values = ((f"{path}, line {at}", _parsed(path, line, at)) for at, line in chain([(number, first)], stream))
    else:
        values = (pair for pair in [(str(path), _parsed(path, "".join(_lines(path)), 1))])
    for where, value in values:
        if isinstance(value, dict) and value and all(isinstance(each, dict) for each in value.values()):
            yield from ((f"{path}, entry '{name}'", {**record, "id": name}) for name, record in value.items())
        elif isinstance(value, dict):
            yield where, value
        elif isinstance(value, list) and all(isinstance(each, dict) for each in value):
            yield from ((f"{where}, entry {index}", record) for index, record in enumerate(value, 1))
        else:
            raise Refusal(f"{where}: this is not a record. Write each recording as a JSON object.")


def text(value: object) -> str:
    """A field as a cell of a table. A list or an object is not a cell."""
    return value.strip() if isinstance(value, str) else str(value).lower() if isinstance(value, bool) else ""


def _parsed(path: Path, content: str, line: int) -> Any:
    try:
        return _DECODER.decode(content.rstrip())
    except json.JSONDecodeError as error:
        raise Refusal(f"{path}, line {line + error.lineno - 1}: this is not JSON ({error.msg}). Correct it.") from None


def _lines(path: Path) -> Iterator[str]:
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            yield from file
    except UnicodeDecodeError:
        raise Refusal(f"{path}: this is not UTF-8 text. Save it as UTF-8 ('CSV UTF-8' in a spreadsheet).") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise Refusal(f"{path}: this is cut short, or is not a gzip file. Copy it again from its source.") from None
    except OSError as error:
        raise Refusal(f"{path}: {str(error.strerror).lower()}. Check the path.") from None
