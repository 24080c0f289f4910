"""Score files, as other toolkits write them. The form is recognised from the first lines.

Kaldi      model test score [label]
VoxCeleb   score model test, or label model test score
ALIZE      sex model decision test score
No ids     score label, or label score
A table    with the heading score, and label or model and test, in any order
"""

import csv
import math
import re
from array import array
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np

from locutor.arrays import Array
from locutor.errors import Refusal
from locutor.io.tables import HEAD_LINES, Row, column_name, lines, number, rows
from locutor.io.trial_lists import HEADINGS, LABELS, SHOWN_LINES

FORMS = [
    form.split()
    for form in (
        "score label",
        "label score",
        "model test score",
        "score model test",
        "model test score label",
        "model test label score",
        "label model test score",
        "score model test label",
        "sex model decision test score",
    )
]
SCORE_HEADINGS = HEADINGS | dict.fromkeys(("scores", "llr"), "score")
LARGE_BYTES = 5_000_000  # from here on, loading pandas' parser pays
PLAIN = re.compile(r'[^\s"#](.*\S)?')  # a cell with no quote, comment mark or padding
ROLES = ("model", "test", "label")

Coded = tuple[list[str], Array]  # a column's distinct cells, and each line's index into them
Columns = tuple[Array, dict[str, Coded]]  # the scores, and the other columns by role


@dataclass(frozen=True)
class ScoreFile:
    """One entry for each line."""

    path: Path
    scores: Array
    target: Array | None  # bool, or None where the file has no labels
    models: Coded | None  # None where the file has no ids
    tests: Coded | None


def read_score_file(path: Path) -> ScoreFile:
    body = (row for row in _rows(path) if row[1][0][:2] not in ("#", "# "))
    form, head = _recognise(path, list(islice(body, HEAD_LINES)))
    if not head:
        raise Refusal(f"{path}: the file holds no scores. Each line is `model test score` or `score label`.")
    quickly = _read_regular(path, form, head[0]) if path.stat().st_size >= LARGE_BYTES else None
    scores, columns = quickly or _read_lines(path, form, chain(head, body))
    target = None
    if "label" in columns:
        words, index = columns["label"]
        target = np.array([LABELS[word.lower()] == 1 for word in words])[index]
    return ScoreFile(path, scores, target, columns.get("model"), columns.get("test"))


def _rows(path: Path) -> Iterator[Row]:
    """Divided as the header is, where there is one, since its table may have other columns and empty cells."""
    if any(_headings(cells) for _, cells in islice(rows(path, lambda cells: bool(_headings(cells))), HEAD_LINES)):
        return rows(path, lambda cells: bool(_headings(cells)))
    return rows(path, lambda cells: any(_fits(form, cells) for form in FORMS))


def _score(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return number(cell)


def _headings(cells: list[str]) -> list[str] | None:
    names = [column_name(cell, SCORE_HEADINGS) for cell in cells]
    if "score" not in names:
        return None
    if {"model", "test"} <= set(names):
        return names
    return [name if name in ("score", "label") else "other" for name in names] if "label" in names else None


def _fits(form: Sequence[str], cells: list[str]) -> bool:
    if len(form) != len(cells):
        return False
    named = dict(zip(form, cells, strict=True))
    try:
        _score(named["score"])
    except ValueError:
        return False
    return all(named[role].lower() in LABELS for role in ("label", "decision") if role in named)


def _recognise(path: Path, head: list[Row]) -> tuple[list[str], list[Row]]:
    """Each column's role, and the first lines of data. Where ids or labels are numbers, scores have fractions."""
    for index, (_, cells) in enumerate(head):
        if names := _headings(cells):
            if twice := [role for role in ("score", *ROLES) if names.count(role) > 1]:
                raise Refusal(f"{path}: two columns both mean '{twice[0]}'. Rename or remove one.")
            return names, head[index + 1 :]

    def merit(form: list[str]) -> tuple[int, bool]:
        scores = [cells[form.index("score")] for _, cells in head if _fits(form, cells)]
        return len(scores), any(re.search(r"[.,]\d*[1-9]", score) for score in scores)

    best, second = sorted(FORMS, key=merit, reverse=True)[:2]
    if head and not merit(best)[0]:
        raise Refusal(
            f"{path}, line {head[0][0]}: cannot read '{' '.join(head[0][1]):.100}'. Each line is `model test score`, "
            "`score model test` or `score label`; or head the columns with model, test, label and score."
        )
    if head and merit(best) == merit(second):
        raise Refusal(f"{path}: lines could be `{' '.join(best)}` or `{' '.join(second)}`. Add one as a header line.")
    return best, head


def _read_lines(path: Path, form: list[str], body: Iterable[Row]) -> Columns:
    scores, faults = array("d"), list[str]()
    coded = {role: (form.index(role), dict[str, int](), array("i")) for role in ROLES if role in form}
    unusable = array("q")
    for line, cells, score in _readable(path, form, body, faults):
        scores.append(score)
        for column, codes, index in coded.values():
            index.append(codes.setdefault(cells[column], len(codes)))
        if not math.isfinite(score):
            unusable.append(line)
    if unusable:
        faults.append(
            f"{path}, line {unusable[0]}: {len(unusable):,} of {len(scores):,} scores are NaN or infinite, and this "
            "is the first. Score those trials again: leaving them out would change the test."
        )
    if faults:
        raise Refusal(*faults)
    return np.array(scores), {role: (list(codes), np.array(index)) for role, (_, codes, index) in coded.items()}


def _readable(
    path: Path, form: list[str], body: Iterable[Row], faults: list[str]
) -> Iterator[tuple[int, list[str], float]]:
    needed = [form.index(role) for role in ROLES if role in form]
    score, label = form.index("score"), form.index("label") if "label" in form else None
    for line, cells in body:
        try:
            complete = len(cells) <= len(form) and all(map(cells.__getitem__, needed))
            if complete and (label is None or cells[label].lower() in LABELS):
                yield line, cells, _score(cells[score])
                continue
        except (IndexError, ValueError):
            pass
        if _headings(cells) != form:  # files joined end to end repeat their header
            faults.append(f"{path}, line {line}: {_fault(form, cells)}. Each line is `{' '.join(form)}`.")
        if len(faults) == SHOWN_LINES:
            faults.append(f"{path}: reading stopped after {SHOWN_LINES} bad lines. Correct them, and run again.")
            return


def _fault(form: list[str], cells: list[str]) -> str:
    named = dict(zip(form, cells, strict=False))
    if len(cells) > len(form):
        return f"it has {len(cells)} cells, not {len(form)}"
    if absent := [role for role in (*ROLES, "score") if role in form and not named.get(role)]:
        return f"it has no {absent[0]}"
    if "label" in form and named["label"].lower() not in LABELS:
        return f"the label {named['label']!r:.60} is neither target nor nontarget"
    return f"the score {named['score']!r:.60} is not a number"


def _read_regular(path: Path, form: list[str], first: Row) -> Columns | None:
    """The same columns several times faster, or nothing if any line needs the care of `_read_lines`."""
    import pandas as pd

    line, cells = first
    text = next(islice(lines(path), line - 1, None)).rstrip("\n")
    separator = next((mark for mark in "\t;," if text.split(mark) == cells), r"\s+")
    if len(cells) != len(form) or re.split(separator, text.strip()) != cells:
        return None
    types: dict[Hashable, type] = {column: float if role == "score" else object for column, role in enumerate(form)}
    try:
        table = pd.read_csv(
            path, sep=separator, header=None, skiprows=line - 1, dtype=types, na_filter=False, quoting=csv.QUOTE_NONE
        )
    except ValueError:
        return None
    found = {role: pd.factorize(table[form.index(role)], use_na_sentinel=False) for role in ROLES if role in form}
    coded = {role: (words.tolist(), index) for role, (index, words) in found.items()}
    scores = table[form.index("score")].to_numpy()
    plain = all(isinstance(cell, str) and PLAIN.fullmatch(cell) for words, _ in coded.values() for cell in words)
    labelled = plain and ("label" not in coded or all(word.lower() in LABELS for word in coded["label"][0]))
    return (scores, coded) if labelled and np.isfinite(scores).all() else None
