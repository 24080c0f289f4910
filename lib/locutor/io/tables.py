"""Tables and lists as people save them: any usual separator, a title above the header, blank rows, decimal commas.

Every cell stays text until a caller asks for a number, so that ids such as 007 and NA survive.
"""

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from locutor.errors import Refusal, unknown
from locutor.io.cells import Row, Unclosed, divide, divided, trimmed

SEPARATORS = ("\t", ";", ",", "|", " ")  # a space stands for any run of white space
HEAD_LINES = 40  # how far down a header or the first data may be
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?", "unknown"})  # never applied to ids
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class TextTable:
    columns: tuple[str, ...]
    rows: list[tuple[int, dict[str, str]]]  # a line number, and the cells by column
    faults: list[str]  # rows that could not be read, for the caller to report with its own


def lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file, one at a time."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield from file
    except UnicodeDecodeError:
        raise Refusal(f"{path}: this is not UTF-8 text. Save it as UTF-8 ('CSV UTF-8' in a spreadsheet).") from None
    except OSError as error:
        raise Refusal(f"{path}: {str(error.strerror).lower()}. Check the path.") from None


def rows(path: Path, fits: Callable[[list[str]], bool]) -> Iterator[Row]:
    """Stream the rows that are not blank, divided by the separator under which most of the first rows `fit`."""
    head = list(islice((line for line in lines(path) if line.strip()), HEAD_LINES))

    def merit(separator: str) -> tuple[int, bool, int]:
        """Cells may hold spaces, so where lines fit either way, a real separator wins."""
        found = [cells for line in head if (cells := trimmed(divide(line, separator)))]
        fitting = sum(map(fits, found))
        return fitting, bool(fitting) and separator != " ", sum(len(cells) > 1 for cells in found)

    separator = max(SEPARATORS, key=merit)
    fitting = (line for line in head if (cells := trimmed(divide(line, separator))) and fits(cells))
    return divided(path, lines(path), separator, next(fitting, head[0] if head else ""))


def column_name(heading: str, aliases: Mapping[str, str]) -> str:
    """`SNR (dB)` is `snr_db`."""
    name = re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", "_", heading).lower()).strip("_")
    return aliases.get(name, name)


def _column_names(headings: list[str], aliases: Mapping[str, str]) -> list[str]:
    """An alias gives way to a column that has the name itself."""
    plain = [column_name(heading, {}) for heading in headings]
    return [name if aliases.get(name) in plain else aliases.get(name, name) for name in plain]


def read_table(path: Path, required: Collection[str], aliases: Mapping[str, str] | None = None) -> TextTable:
    """The rows under the first line that names all the `required` columns."""
    aliases = aliases or {}
    stream = rows(path, lambda cells: set(required) <= set(_column_names(cells, aliases)))
    columns = _header(path, islice(stream, HEAD_LINES), required, aliases)
    table = TextTable(tuple(filter(None, columns)), [], [])
    for line, cells in stream:
        if len(cells) > len(columns):
            table.faults.append(
                f"{path}, line {line}: {len(cells)} cells under {len(columns)} headings. "
                "Put quotes around a value that holds the separator."
            )
        elif stray := [c for name, c in zip(columns, cells, strict=False) if name in required and type(c) is Unclosed]:
            table.faults.append(
                f"{path}, line {line}: the quote in {stray[0]:.60} is never closed. Close or remove it."
            )
        elif column_name(cells[0], aliases) != columns[0] or _column_names(cells, aliases) != columns:
            padded = cells + [""] * (len(columns) - len(cells))  # a repeated header is passed over
            table.rows.append((line, {name: cell for name, cell in zip(columns, padded, strict=True) if name}))
    return table


def _header(path: Path, head: Iterable[Row], required: Collection[str], aliases: Mapping[str, str]) -> list[str]:
    nearest: list[str] = []
    for line, cells in head:
        columns = _column_names(cells, aliases)
        if set(required) <= set(columns):
            if twice := sorted({name for name in columns if name and columns.count(name) > 1}):
                raise Refusal(f"{path}, line {line}: two columns both mean '{twice[0]}'. Rename or remove one.")
            return columns
        nearest = max(nearest, columns, key=lambda names: (len(set(required) & set(names)), len(names)))
    if not nearest:
        raise Refusal(f"{path}: the file is empty. It needs a header with {' and '.join(required)}, then rows.")
    absent = " and ".join(name for name in required if name not in nearest)
    raise Refusal(f"{path}: no column is headed {absent}. Found {', '.join(nearest):.200}. Add or rename the column.")


def number(cell: str) -> float:
    """A finite number with a decimal point or a decimal comma."""
    text = cell.replace("\N{MINUS SIGN}", "-")
    if not NUMBER.fullmatch(text) or not math.isfinite(value := float(text.replace(",", "."))):
        raise Refusal(f"'{cell}' is not a number. Write it as 12.5 or 12,5, with no unit or thousands mark.")
    return value


def mixed_decimal_marks(path: Path, table: TextTable, columns: Iterable[str]) -> list[str]:
    """Faults for numbers such as 1,234 in a table that also has 1.5: the comma may then mark thousands."""
    cells = [(line, row[name]) for name in columns if name in table.columns for line, row in table.rows]
    marks = {mark for mark in ".," if any(mark in cell for _, cell in cells)}
    grouped = [(line, cell) for line, cell in cells if re.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", cell)]
    return [
        f"{path}, line {line}: '{cell}' is ambiguous beside both decimal marks. Use one mark, and none for thousands."
        for line, cell in (grouped if len(marks) == 2 else [])
    ]


def choice(what: str, cell: str, meanings: Mapping[str, str]) -> str:
    """The meaning of a word in any case, or nothing for a missing value."""
    word = cell.casefold()
    if word not in meanings and word not in MISSING:
        raise Refusal(unknown(what, cell, set(meanings.values())))
    return meanings.get(word, "")
