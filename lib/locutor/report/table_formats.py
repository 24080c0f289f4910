"""Tables as TSV, Markdown and LaTeX. Whatever a cell holds stays text in each."""

import csv
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LATEX_ROWS = 40  # in one float, so that it fits a page
LATEX = str.maketrans(
    {mark: "\\" + mark for mark in "&%$#_{}"}
    | {mark: f"{{{mark}}}" for mark in "[]*"}  # at the start of a row they would be arguments of \\
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


@dataclass(frozen=True)
class Table:
    name: str  # of its LaTeX file
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    labels: int = 1  # leading columns of text; the others hold numbers

    @classmethod
    def of(cls, name: str, title: str, lines: Sequence[Mapping[str, str]], note: str, labels: Iterable[str]) -> "Table":
        """A table from lines with the same keys, without the columns that are empty throughout."""
        header = [key for key in lines[0] if any(line[key] for line in lines)]
        rows = [[line[key] for key in header] for line in lines]
        return cls(name, title, header, rows, note, len(set(labels) & set(header)))

    def markdown(self) -> str:
        rule = [":--"] * self.labels + ["--:"] * (len(self.header) - self.labels)
        lines = [[plain(cell) for cell in self.header], rule, *([plain(cell) for cell in row] for row in self.rows)]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines) + f"\n\n*{plain(self.note)}*"

    def latex(self) -> str:
        parts = [self._float(start) for start in range(0, len(self.rows), LATEX_ROWS)]
        return "% Needs \\usepackage{booktabs,graphicx}\n" + "\n".join(parts)

    def _float(self, start: int) -> str:
        header, *rows = (
            " & ".join(map(_latex, row)) + r" \\" for row in [self.header, *self.rows[start:][:LATEX_ROWS]]
        )
        caption = f"{self.title}, continued." if start else f"{self.title.rstrip('.')}. {self.note}"
        lines = [r"\begin{table}[htbp]", r"\centering", rf"\caption{{{_latex(caption)}}}"]
        lines += [r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"]
        lines += [rf"\begin{{tabular}}{{{'l' * self.labels}{'r' * (len(self.header) - self.labels)}}}"]
        return "\n".join(
            [*lines, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}}", "\\end{table}\n"]
        )


def plain(text: str) -> str:
    """Markdown that shows `text` as it is, on one line. A bracketed interval and a word_like_this need no escape."""
    marks = r"[\\`*<>|~$]|&(?=\S)|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[:])|^[#+-](?=[ #])"
    return re.sub(marks, lambda mark: "\\" + mark[0], " ".join(text.split()))


def _latex(text: str) -> str:
    escaped = " ".join(text.split()).translate(LATEX)
    return re.sub(r"(^|[ ]|\[\})-(?=\d)", r"\1$-$", escaped)


def number(value: float | None, form: str = ".2f") -> str:
    return "" if value is None or math.isnan(value) else format(value, form.replace(".", "z."))


def file_name(text: str, taken: set[str]) -> str:
    """A safe name, unlike those `taken` even where letter case is ignored, to which it is added."""
    name = stem = re.sub(r"[^A-Za-z0-9_@-]+", "-", text).strip("-")[:150] or "unnamed"
    copy = 1
    while name.lower() in taken:
        copy += 1
        name = f"{stem}-{copy}"
    taken.add(name.lower())
    return name


def write_tsv(path: Path, lines: Sequence[Mapping[str, Any]], corpus: str) -> None:
    """Write lines with the same keys, each naming its corpus. No lines make no file."""
    if lines:
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, delimiter="\t", lineterminator="\n")
            writer.writerow(map(_cell, [*lines[0], "corpus"]))
            writer.writerows(map(_cell, [*line.values(), corpus]) for line in lines)


def read_tsv(path: Path) -> list[dict[str, str]]:
    """What `write_tsv` was given, as text."""
    if not path.exists():
        return []
    with path.open(encoding="utf-8", newline="") as file:
        lines = csv.DictReader(file, delimiter="\t")
        return [{key: re.sub(r"^'(?=[=+@-])", "", cell) for key, cell in line.items()} for line in lines]


def _cell(value: Any) -> str:
    """A spreadsheet would run text that starts like a formula, so such text gets a leading apostrophe."""
    if value is None or isinstance(value, float):
        return number(value, ".4f")
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = " ".join(str(value).split())
    return f"'{text}" if re.match(r"[=+@-](?![\d.]*$)", text) else text
