"""Score files, as other toolkits write them. The form is recognised from the first lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from locutor.errors import Refusal
from locutor.io.cells import Row
from locutor.io.tables import HEAD_LINES, NUMBER, rows
from locutor.io.trial_columns import (
    LABELS,
    Columns,
    Form,
    first_rows,
    headed_form,
    heading_roles,
    is_marked,
    read_columns,
    read_score,
    telling,
)

# Where several forms fit a file equally well, one of a lower rank wins. Two of one rank make it ambiguous.
RANKED_FORMS = {
    "source label score": 0,  # ASVspoof 2019
    "speaker source label score": 0,
    "model test source label score": 0,  # ASVspoof's keys, with a score added
    "score label": 1,
    "label score": 1,
    "model test score": 1,  # Kaldi
    "score model test": 1,  # VoxCeleb and VoxSRC
    "model test score label": 1,  # WeSpeaker
    "model test label score": 1,
    "label model test score": 1,
    "score model test label": 1,
    "sex model decision test score": 1,  # ALIZE
    "model test score label number number number number": 1,  # WeSpeaker, normalised
    "model test side score": 2,  # NIST SRE12
    "training segment sex model test side decision score": 2,  # NIST SRE10
    "training adaptation segment sex model test side decision score": 2,  # NIST SRE08
}
FORMS = [form.split() for form in RANKED_FORMS]
CHOICES = {"label": LABELS.keys(), "decision": {*LABELS, "t", "f"}, "side": {"a", "b"}}
TANDEM_SCORES = ("asv_score", "sasv_score")  # ASVspoof 5 has both, with dashes under one that a system lacks


def read_score_file(path: Path) -> Columns:
    stream = _rows(path)
    form, head, notes = _recognise(path, first_rows(stream))
    columns = read_columns(path, form, head, stream)
    if not len(columns):
        raise _empty(path)
    return replace(columns, notes=columns.notes + notes)


def _empty(path: Path) -> Refusal:
    return Refusal(f"{path}: the file holds no scores. Each line is `model test score` or `score label`.")


def _rows(path: Path) -> Iterator[Row]:
    """Divided as the header is, where there is one, since its table may have other columns and empty cells."""
    if any(_headings(cells) for _, cells in islice(rows(path, lambda cells: bool(_headings(cells))), HEAD_LINES)):
        return rows(path, lambda cells: bool(_headings(cells)))
    return rows(path, lambda cells: any(_fits(form, cells) for form in FORMS))


def _headings(cells: list[str]) -> list[str] | None:
    names = heading_roles(cells)
    if is_marked(cells) or {"score", *TANDEM_SCORES}.isdisjoint(names):
        return None
    if {"model", "test"} <= set(names):
        return names
    kept = ("score", "label", *TANDEM_SCORES)
    return [name if name in kept else "other" for name in names] if "label" in names else None


def _fits(form: Sequence[str], cells: list[str]) -> bool:
    if len(form) != len(cells):
        return False
    named = dict(zip(form, cells, strict=True))
    try:
        read_score(named["score"])
    except ValueError:
        return False
    if "source" in named and named["source"].lower() != "bonafide" and named["label"].lower() != "spoof":
        return False
    if "source" in named and not re.fullmatch(r"bonafide|spoof|a\d\d|[a-c]{2}", named["source"].lower()):
        return False
    return all(named[role].lower() in words for role, words in CHOICES.items() if role in named)


def _recognise(path: Path, head: list[Row]) -> tuple[Form, list[Row], tuple[str, ...]]:
    """The form, the first lines of data, and a note if one of several scores was chosen."""
    for index, (_, cells) in enumerate(head):
        if names := _headings(cells):
            below, notes = telling(head[index + 1 :]), tuple[str, ...]()
            if "score" not in names:
                columns = [names.index(name) for name in TANDEM_SCORES if name in names]
                filled = (at for at in columns if any(NUMBER.fullmatch(cell) for row in below for cell in row[at:][:1]))
                names[chosen := next(filled, columns[0])] = "score"
                notes = (f"The scores are those under '{cells[chosen]}' in {path}.",)
            return headed_form(path, names, cells, below), head[index + 1 :], notes
    return Form(_best_form(path, head)), head, ()


def _best_form(path: Path, head: list[Row]) -> list[str]:
    """Where ids or labels are numbers, scores have fractions."""
    shown = telling(head)

    def merit(form: list[str]) -> tuple[int, bool, int]:
        scores = [cells[form.index("score")] for cells in shown if _fits(form, cells)]
        return len(scores), any(re.search(r"[.,]\d*[1-9]", score) for score in scores), -RANKED_FORMS[" ".join(form)]

    best, second = sorted(FORMS, key=merit, reverse=True)[:2]
    if not merit(best)[0]:
        if not (row := next((row for row in head if not is_marked(row[1])), None)):
            raise _empty(path)
        raise Refusal(
            f"{path}, line {row[0]}: cannot read '{' '.join(row[1]):.100}'. Each line is `model test score`, "
            "`score model test` or `score label`; or head the columns with model, test, label and score."
        )
    if merit(best) == merit(second):
        raise Refusal(f"{path}: lines could be `{' '.join(best)}` or `{' '.join(second)}`. Add one as a header line.")
    return best
