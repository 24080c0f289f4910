"""The lines of a key or score file, read into columns once the role of each column is known.

The roles are model, test, side, label and score. A column with any other is passed over.
"""

import math
import re
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from locutor.arrays import Array
from locutor.errors import Refusal
from locutor.io.cells import Row
from locutor.io.ids import SIDES, with_side
from locutor.io.tables import HEAD_LINES, column_name, lines, number

NONTARGET, TARGET, UNLABELLED, SPOOF = range(4)
WORD_LABELS = {
    **dict.fromkeys(("target", "tgt", "known_target"), TARGET),
    **dict.fromkeys(("nontarget", "non-target", "non_target", "imp", "impostor"), NONTARGET),
    **dict.fromkeys(("known_nontarget", "unknown_nontarget"), NONTARGET),
    "spoof": SPOOF,
}
LABELS = {
    **WORD_LABELS,
    **dict.fromkeys(("true", "yes", "genuine", "1", "1.0"), TARGET),
    **dict.fromkeys(("false", "no", "0", "0.0", "-1"), NONTARGET),
}
HEADINGS = {
    **dict.fromkeys(("modelid", "model_id", "enrol", "enroll", "enrolment", "enrollment", "enrol_id"), "model"),
    **dict.fromkeys(("segment", "segmentid", "segment_id", "test_id"), "test"),
    **dict.fromkeys(("targettype", "target_type", "key", "target"), "label"),
    **dict.fromkeys(("scores", "llr"), "score"),
}
SPARE_HEADINGS = {"spk": "model", "filename": "test", "asv_label": "label"}  # ASVspoof 5's, where no other serves
ROLES = ("model", "test", "side", "label")
WORDS: Mapping[str, Mapping[str, object]] = {"side": SIDES, "label": LABELS}  # all that these columns may hold
SHOWN_LINES = 20  # reading stops after this many bad lines
LARGE_BYTES = 5_000_000  # from here on, loading Arrow's reader pays
PLAIN = re.compile(r'[^\s"](.*\S)?')  # a cell with no quote or padding
SINGLE = re.compile(r'[^\s"]\S*')  # and with no white space inside

Coded = tuple[list[str], Array]  # a column's distinct cells, and each line's index into them


@dataclass(frozen=True)
class Form:
    roles: Sequence[str]
    header: Sequence[str] = ()

    def __str__(self) -> str:
        return " ".join(self.roles)


@dataclass(frozen=True)
class Columns:
    """One entry for each line, or None where the file lacks the column. A side is part of its test's id: `call:a`."""

    models: Coded | None
    tests: Coded | None
    labels: Array | None  # TARGET, NONTARGET or SPOOF
    scores: Array | None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.models[1]) if self.models else 0 if self.scores is None else len(self.scores)

    def subset(self, keep: Array) -> "Columns":
        models, tests = (column and _used(column[0], column[1][keep]) for column in (self.models, self.tests))
        labels, scores = (None if column is None else column[keep] for column in (self.labels, self.scores))
        return Columns(models, tests, labels, scores, self.notes)


def is_marked(cells: Sequence[str]) -> bool:
    """Whether a line starts as a comment does. It is one unless it also reads as a trial."""
    return cells[0][:2] in ("#", "# ")


def first_rows(stream: Iterator[Row]) -> list[Row]:
    """Enough rows to recognise a form by, however long a comment comes first."""
    head, plain = [], 0
    for row in stream:
        head.append(row)
        plain += not is_marked(row[1])
        if plain == HEAD_LINES or len(head) == 100 * HEAD_LINES:
            break
    return head


def telling(head: Sequence[Row]) -> list[list[str]]:
    """The cells of the rows that are surely no comments, if there are any."""
    return [cells for _, cells in head if not is_marked(cells)] or [cells for _, cells in head if len(cells) > 1]


def heading_roles(cells: Sequence[str]) -> list[str]:
    names = [column_name(cell, HEADINGS) for cell in cells]
    spare = [SPARE_HEADINGS.get(name, name) for name in names]
    return [name if other in names else other for name, other in zip(names, spare, strict=True)]


def headed_form(path: Path, roles: list[str], header: list[str], below: Sequence[list[str]]) -> Form:
    """A header's roles. A `channel` of A and B is the side, and a column of `target` and `nontarget` is the label."""
    roles = list(roles)
    if "side" not in roles and "channel" in roles and holds(below, roles.index("channel"), SIDES):
        roles[roles.index("channel")] = "side"
    labelled = [at for at, role in enumerate(roles) if role not in ROLES and holds(below, at, WORD_LABELS)]
    if "label" not in roles and len(labelled) == 1 and roles[labelled[0]] not in ("decision", "cm_label"):
        roles[labelled[0]] = "label"
    if twice := [role for role in ("score", *ROLES) if roles.count(role) > 1]:
        raise Refusal(f"{path}: two columns both mean '{twice[0]}'. Rename or remove one.")
    return Form(roles, header)


def holds(head: Sequence[list[str]], column: int, words: Iterable[str]) -> bool:
    """Whether most of the rows have one of the words in a column."""
    return 2 * sum(len(cells) > column and cells[column].lower() in words for cells in head) > len(head)


def read_score(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return number(cell)


def read_columns(path: Path, form: Form, head: list[Row], rest: Iterable[Row], limit: int | None = None) -> Columns:
    """Up to `limit` lines, from the first of `head` on. Faulty lines are refused together."""
    first = next((row for row in head if not _is_comment(form, row[1])), None)
    large = path.stat().st_size >= LARGE_BYTES
    quickly = _read_regular(path, form, first, limit) if first and large else None
    scores, coded = quickly or _read_lines(path, form, chain(head, rest), limit)
    labels = None
    if "label" in coded:
        labels = np.array([LABELS[word.lower()] for word in coded["label"][0]], np.int8)[coded["label"][1]]
    tests = _sided(coded["test"], coded["side"]) if "side" in coded and "test" in coded else coded.get("test")
    columns = Columns(coded.get("model"), tests, labels, scores)
    return columns if form.header or form.roles[0] != "model" else _without_commented(path, columns)


def _used(words: list[str], index: Array) -> Coded:
    used = np.bincount(index, minlength=len(words)) > 0
    return [word for word, is_used in zip(words, used, strict=True) if is_used], (np.cumsum(used) - 1)[index]


def _sided(tests: Coded, sides: Coded) -> Coded:
    second = np.array([SIDES[word.lower()] == "b" for word in sides[0]], bool)[sides[1]]
    return _used([with_side(test, side) for test in tests[0] for side in "ab"], 2 * tests[1] + second)


def _without_commented(path: Path, columns: Columns) -> Columns:
    """With no header, `# x` is a trial of `x` that was commented out if other lines have `x`, and otherwise an id."""
    models, index = columns.models or ([], np.zeros(0, int))
    if not (marked := [name for name in models if is_marked([name])]):
        return columns
    known = set(models)
    commented = np.array([is_marked([name]) and name[1:].strip() in known for name in models])[index]
    notes = [f"{commented.sum():,} trials of {path} are commented out, and were not used."] * bool(commented.any())
    if ids := [name for name in marked if name[1:].strip() not in known]:
        notes.append(f"'{ids[0]}' in {path} was taken for an id, not a comment, as its lines read as trials.")
    return replace(columns.subset(~commented), notes=tuple(notes))


def _is_comment(form: Form, cells: list[str]) -> bool:
    """Under a header, a marked line of several cells is a row, and so a fault if it cannot be read."""
    if not is_marked(cells):
        return False
    if form.header and cells[0] != "#" and len(cells) > 1:
        return False
    proves_nothing = cells[0] == "#" and not form.header and {"label", "score"}.isdisjoint(form.roles)
    return proves_nothing or bool(_fault(form, cells))


def _fault(form: Form, cells: list[str]) -> str:
    named = dict(zip(form.roles, cells, strict=False))
    if len(cells) > len(form.roles):
        return f"it has {len(cells)} cells, not {len(form.roles)}"
    if absent := [role for role in (*ROLES, "score") if role in form.roles and not named.get(role)]:
        return f"it has no {absent[0]}"
    if named.get("label", "1").lower() not in LABELS:
        return f"the label {named['label']!r:.60} is neither target nor nontarget"
    if named.get("side", "a").lower() not in SIDES:
        return f"the side {named['side']!r:.60} is neither A nor B"
    try:
        read_score(named.get("score", "0"))
    except ValueError:
        return f"the score {named['score']!r:.60} is not a number"
    return ""


def _read_lines(
    path: Path, form: Form, body: Iterable[Row], limit: int | None
) -> tuple[Array | None, dict[str, Coded]]:
    scores, faults, unusable = array("d"), list[str](), array("q")
    coded = {role: (form.roles.index(role), dict[str, int](), array("i")) for role in ROLES if role in form.roles}
    columns = list(coded.values())
    for line, cells, score in islice(_readable(path, form, body, faults), limit):
        scores.append(score)
        for column, codes, index in columns:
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
    found = {role: (list(codes), np.array(index)) for role, (_, codes, index) in coded.items()}
    return np.array(scores) if "score" in form.roles else None, found


def _readable(path: Path, form: Form, body: Iterable[Row], faults: list[str]) -> Iterator[tuple[int, list[str], float]]:
    """The sound lines. Only one that fails the quick checks, or starts with `#`, is looked at closely."""
    width, header = len(form.roles), heading_roles(form.header)
    model, test, side, label, score = (form.roles.index(r) if r in form.roles else None for r in (*ROLES, "score"))
    for line, cells in body:
        if cells[0][:1] == "#" and _is_comment(form, cells):
            continue
        try:
            if (
                len(cells) <= width
                and (model is None or cells[model])
                and (test is None or cells[test])
                and (label is None or cells[label].lower() in LABELS)
                and (side is None or cells[side].lower() in SIDES)
                and cells != form.header
            ):
                yield line, cells, 0.0 if score is None else read_score(cells[score])
                continue
        except (IndexError, ValueError):
            pass
        if heading_roles(cells) != header:  # files joined end to end repeat their header
            faults.append(f"{path}, line {line}: {_fault(form, cells)}. Each line is `{form}`.")
        if len(faults) == SHOWN_LINES:
            faults.append(f"{path}: reading stopped after {SHOWN_LINES} bad lines. Correct them, and run again.")
            return


def _read_regular(
    path: Path, form: Form, first: Row, limit: int | None
) -> tuple[Array | None, dict[str, Coded]] | None:
    """The same columns several times faster, or nothing if any line needs the care of `_read_lines`."""
    from locutor.io.regular_lines import CODED, NUMBERS, read_regular

    (line, cells), roles = first, form.roles
    text = next(islice(lines(path), line - 1, None)).rstrip("\n")
    if len(cells) != len(roles):
        return None
    kinds = {at: NUMBERS if role == "score" else CODED for at, role in enumerate(roles) if role in (*ROLES, "score")}
    for separator in (mark for mark in ("\t", ";", ",", " ", None) if text.split(mark) == cells):
        with suppress(ValueError):
            found = read_regular(path, line - 1, separator, len(roles), kinds, limit)
            break
    else:
        return None
    coded = {roles[at]: column for at, column in found.items()}
    scores, plain = coded.pop("score", None), SINGLE if separator == " " else PLAIN
    headings = dict(zip(roles, form.header, strict=False))
    for role, (words, _) in coded.items():
        if not all(map(plain.fullmatch, words)):
            return None
        if "#" in words or headings.get(role) in words:
            return None
        if role in WORDS and not all(word.lower() in WORDS[role] for word in words):
            return None
    return (scores, coded) if scores is None or np.isfinite(scores).all() else None
