"""Lines divided into cells. Quotes work as a spreadsheet writes them, but a stray one never swallows other rows."""

import re
from collections.abc import Iterable, Iterator
from copy import copy
from functools import cache
from itertools import islice, tee
from pathlib import Path

from locutor.errors import Refusal

CELL_LINES = 50  # the most that one quoted cell may span

Row = tuple[int, list[str]]  # a line number, from 1, and the cells on that line


class Unclosed(str):
    """A cell that opens a quote and does not close it. The quote is kept as text."""


def divide(line: str, separator: str) -> list[str]:
    """One line's cells, empty ones included. A space stands for any run of white space, and knows no quotes."""
    if separator == " ":
        return line.split()
    if '"' not in line:
        return [cell.strip() for cell in line.split(separator)]
    cells = []
    for quoted, plain in _cell_pattern(separator).findall(separator + line.rstrip("\n")):
        text = (quoted.replace('""', '"') or plain).strip()
        cells.append(Unclosed(text) if plain and text[:1] == '"' and text.count('"') % 2 else text)
    return cells


def trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells


def divided(path: Path, text: Iterable[str], separator: str, sample: str) -> Iterator[Row]:
    """The rows that are not blank. `sample` is a sound line, such as the header, which shows how wide a row is."""
    if separator == " ":
        yield from ((number, cells) for number, line in enumerate(text, 1) if (cells := line.split()))
        return
    width = len(divide(sample, separator))
    (numbered,) = tee(enumerate(text, 1), 1)
    for number, line in numbered:
        cells = divide(line, separator)
        if '"' in line:
            if separator == "\t" and len(cells) < width == line.count("\t") + 1:  # quotes in two cells paired up
                cells = [divide(part, separator)[0] for part in line.split("\t")]
            elif _is_open(cells):
                following = (later for _, later in islice(copy(numbered), CELL_LINES))
                span = _spanned(f"{path}, line {number}", line, following, separator, sample)
                cells = divide(line + "".join(later for _, later in islice(numbered, span)), separator)
        if trimmed(cells):
            yield number, cells


@cache
def _cell_pattern(separator: str) -> re.Pattern[str]:
    mark = re.escape(separator)
    return re.compile(rf'{mark}(?: *"((?:[^"]++|"")*+)" *(?={mark}|\Z)|([^{mark}]*))')


def _is_open(cells: list[str]) -> bool:
    return any(isinstance(cell, Unclosed) for cell in cells)


def _spanned(where: str, first: str, following: Iterable[str], separator: str, sample: str) -> int:
    """How many of the following lines belong to a row that opens a quote: none if the quote is a stray one."""
    span, width = [first], len(divide(sample, separator))
    for line in following:
        span.append(line)
        if '"' in line and not _is_open(cells := divide("".join(span), separator)):
            break
    else:
        return 0
    inside = "".join(cell for cell in cells if "\n" in cell)
    if separator not in inside and inside:
        return len(span) - 1
    if not inside or all(len(divide(line, separator)) == width for line in span if line.strip()):
        return 0
    is_prose = separator != "\t" and f"{separator} " not in sample and not re.search(rf"[{separator}]\S", inside)
    if is_prose and len(cells) == width:
        return len(span) - 1
    raise Refusal(
        f"{where}: a quote opens here and closes {len(span) - 1} lines below, around text that may be other rows. "
        "Close the quote on its own line, or take the line breaks out of the cell."
    )
