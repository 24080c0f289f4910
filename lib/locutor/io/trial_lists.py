"""Trial lists and keys, as other toolkits write them. Ids stay text; nothing here needs a corpus.

Kaldi, CN-Celeb  model test [label]
VoxCeleb         1|0 model test
NIST             model test side [label ...], or model sex test:side
ASVspoof         model test ... label ...
ALIZE NDX        test model model ...
A table          with the headings model, test and, optionally, side and label
"""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np

from locutor.arrays import Array
from locutor.errors import Refusal
from locutor.io.cells import Row
from locutor.io.ids import split_side
from locutor.io.tables import rows
from locutor.io.trial_columns import (
    LABELS,
    ROLES,
    SHOWN_LINES,
    SPOOF,
    TARGET,
    UNLABELLED,
    WORD_LABELS,
    Coded,
    Columns,
    Form,
    first_rows,
    headed_form,
    heading_roles,
    holds,
    is_marked,
    read_columns,
    telling,
)

MAX_TRIALS = 20_000_000


@dataclass(frozen=True)
class TrialList:
    """Distinct trials, sorted by model and test so that the order of the lines changes nothing."""

    models: list[str]
    tests: list[str]  # with `:a` or `:b` where the list has a column of sides
    model_index: Array  # (trials,)
    test_index: Array  # (trials,)
    target: Array | None  # (trials,) bool, or None where the list has no labels
    spoofed: "TrialList | None" = None  # the trials labelled `spoof`, which are of neither kind and so are set apart
    notes: tuple[str, ...] = ()

    def has_trials_of(self, other: "TrialList") -> bool:
        """Whether both lists have the very same trials, whatever their labels."""
        ids = (self.models, self.tests) == (other.models, other.tests)
        return ids and all(
            map(np.array_equal, (self.model_index, self.test_index), (other.model_index, other.test_index))
        )


def read_trial_list(path: Path) -> TrialList:
    stream = rows(path, _fits)
    form, head = _recognise(path, first_rows(stream))
    columns = read_columns(path, form, head, stream, MAX_TRIALS + 1) if form else _read_ndx(path, chain(head, stream))
    if len(columns) > MAX_TRIALS:
        raise Refusal(f"{path}: it has over {MAX_TRIALS:,} trials, which is the limit. Divide the list.")
    notes, spoofed = list(columns.notes), None
    if columns.labels is not None and (spoof := columns.labels == SPOOF).any():
        spoofed, columns = _distinct(path, columns.subset(spoof)), columns.subset(~spoof)
        notes.append(spoof_note(path, len(spoofed.model_index)))
    if form and "label" in form.roles and form.roles[-1] not in (*ROLES, "score"):
        notes.append(f"The last columns of {path} were not used: trials of every condition and subset are pooled.")
    return replace(_distinct(path, columns), spoofed=spoofed, notes=tuple(notes))


def check_length(path: Path) -> None:
    """Refuse a list that is past the limit. Only one that is long enough for that is parsed."""
    if path.is_file() and path.stat().st_size > 2 * MAX_TRIALS:
        with path.open("rb") as file:
            breaks = sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 20), b""))
        if breaks >= MAX_TRIALS or path.suffix.lower() == ".ndx":
            read_trial_list(path)


def spoof_note(path: Path, count: int) -> str:
    return f"{count:,} spoof trials of {path} were left out, as they are neither target nor non-target."


def in_order(column: Coded) -> Coded:
    """The same column with its distinct cells sorted."""
    ids, index = column
    order = sorted(range(len(ids)), key=ids.__getitem__)
    return [ids[place] for place in order], np.argsort(order).astype(np.int32)[index]


def pair_keys(model_index: Array, test_index: Array, tests: int) -> Array:
    """One number for each trial, which sorts by model and then by test."""
    keys = np.left_shift(model_index, tests.bit_length(), dtype=np.int64)
    keys |= test_index  # in place, here and below, since a list may have millions
    return keys


def key_pairs(keys: Array, tests: int) -> tuple[Array, Array]:
    return keys >> tests.bit_length(), keys & ((1 << tests.bit_length()) - 1)


def _distinct(path: Path, columns: Columns) -> TrialList:
    if not (columns.models and columns.tests and len(columns)):
        raise Refusal(f"{path}: the file holds no trials. Each line is `model test target|nontarget`.")
    (models, keys), (tests, test_index) = in_order(columns.models), in_order(columns.tests)
    keys = pair_keys(keys, test_index, len(tests))
    keys <<= 2
    keys |= UNLABELLED if columns.labels is None else columns.labels
    keys.sort()
    if (repeated := keys[1:] == keys[:-1]).any():
        keys = keys[np.r_[True, ~repeated]]
    labels = keys.astype(np.int8) & 3
    keys >>= 2
    model_index, test_index = key_pairs(keys, len(tests))
    if len(conflicts := np.flatnonzero(keys[1:] == keys[:-1])):
        example = f"'{models[model_index[conflicts[0]]]}' against '{tests[test_index[conflicts[0]]]}'"
        raise Refusal(f"{path}: {len(conflicts):,} trials are both target and non-target, such as {example}. Keep one.")
    return TrialList(models, tests, model_index, test_index, None if columns.labels is None else labels == TARGET)


def _is_header(cells: list[str]) -> bool:
    return not is_marked(cells) and {"model", "test"} <= set(heading_roles(cells))


def _labelled_at(column: int, cells: list[str]) -> bool:
    return len(cells) == 3 and cells[column].lower() in LABELS


def _fits(cells: list[str]) -> bool:
    worded = any(cell.lower() in WORD_LABELS for cell in cells[3:])
    return worded or _labelled_at(0, cells) or _labelled_at(2, cells) or _is_header(cells)


def _recognise(path: Path, head: list[Row]) -> tuple[Form | None, list[Row]]:
    """The form, which is None for ALIZE's, and the first lines of data."""
    for index, (_, cells) in enumerate(head):
        if _is_header(cells):
            return headed_form(path, heading_roles(cells), cells, telling(head[index + 1 :])), head[index + 1 :]
    shown = telling(head)
    if not (roles := _nist_or_asvspoof(path, shown) or _plain(path, shown)):
        return None, head
    if roles[2:4] == ["side", "label"] and len(first := head[0][1]) > 3 and len(first[2]) > 1 and not _fits(first):
        return Form(roles, first), head[1:]  # SRE12's key has a header in words of its own
    return Form(roles), head


def _nist_or_asvspoof(path: Path, head: Sequence[list[str]]) -> list[str] | None:
    width = Counter(map(len, head)).most_common(1)[0][0] if head else 0
    if labelled := [column for column in range(3, width) if holds(head, column, WORD_LABELS)]:
        roles = ["model", "test", "side" if holds(head, 2, ("a", "b")) else "other"]
        return roles + ["label" if at == labelled[-1] else "other" for at in range(3, max(map(len, head)))]
    if width > 3 and any(cell == "bonafide" for cells in head for cell in cells[3:]):
        raise Refusal(
            f"{path}: this is a countermeasure's key, of bonafide and spoof. Give the speaker verification (ASV) key, "
            "which has target and nontarget."
        )
    sided = holds(head, width - 1, ("a", "b")) and not holds(head, 1, ("a", "b"))
    if holds(head, 1, ("m", "f")):
        if width == 3 and all(split_side(cells[-1])[1] for cells in head):
            return ["model", "sex", "test"]
        if width == 4 and sided:
            return ["model", "sex", "test", "side"]
    return ["model", "test", "side"] if width == 3 and sided else None


def _plain(path: Path, head: Sequence[list[str]]) -> list[str] | None:
    if path.suffix.lower() == ".ndx":
        return None
    first, last = (sum(_labelled_at(column, cells) for cells in head) for column in (0, 2))
    if 2 * max(first, last) <= len(head):
        return ["model", "test"] if 2 * sum(len(cells) == 2 for cells in head) > len(head) else None
    if first == last and all(cells[-1].isdigit() for cells in head):
        raise Refusal(f"{path}: the first or the last column could be the label. Add the header `model test label`.")
    return ["label", "model", "test"] if first > last else ["model", "test", "label"]


def _read_ndx(path: Path, body: Iterable[Row]) -> Columns:
    models: dict[str, int] = {}
    tests: dict[str, int] = {}
    model_index, test_index, faults = array("i"), array("i"), []
    for line, (test, *names) in body:
        if test == "#" or (is_marked([test]) and not names):
            continue
        if not (test and names):
            faults.append(f"{path}, line {line}: cannot read '{test or names[0]:.100}'. Each line is `test model ...`.")
        for name in filter(None, names):
            model_index.append(models.setdefault(name, len(models)))
            test_index.append(tests.setdefault(test, len(tests)))
        if len(faults) == SHOWN_LINES or len(model_index) > MAX_TRIALS:
            break
    if faults:
        raise Refusal(*faults)
    return Columns((list(models), np.array(model_index)), (list(tests), np.array(test_index)), None, None)
