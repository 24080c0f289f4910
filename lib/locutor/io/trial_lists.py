"""Trial lists and enrolment lists, as other toolkits write them. Ids stay text; nothing here needs a corpus.

Kaldi      model test [target|nontarget]
VoxCeleb   1|0 model test
ALIZE NDX  test model model ...
A table    with the headings model, test and, optionally, label
"""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np

from locutor.arrays import Array
from locutor.errors import Refusal
from locutor.io.tables import HEAD_LINES, Row, column_name, rows

MAX_TRIALS = 20_000_000
LABELS = {
    **dict.fromkeys(("target", "tgt", "true", "yes", "genuine", "1", "1.0"), 1),
    **dict.fromkeys(("nontarget", "non-target", "non_target", "imp", "impostor", "false", "no", "0", "0.0", "-1"), 0),
}
UNLABELLED = 2
HEADINGS = {
    **dict.fromkeys(("modelid", "model_id", "enrol", "enroll", "enrolment", "enrollment", "enrol_id"), "model"),
    **dict.fromkeys(("segment", "segmentid", "segment_id", "test_id"), "test"),
    **dict.fromkeys(("targettype", "target_type", "key", "target"), "label"),
}
SHOWN_LINES = 20  # reading stops after this many bad lines

Trial = tuple[str, str, int]  # model, test, and 1, 0 or UNLABELLED


@dataclass(frozen=True)
class TrialList:
    """Distinct trials, sorted by model and test so that the order of the lines changes nothing."""

    models: list[str]
    tests: list[str]
    model_index: Array  # (trials,)
    test_index: Array  # (trials,)
    target: Array | None  # (trials,) bool, or None where the list has no labels


def read_trial_list(path: Path) -> TrialList:
    models: dict[str, int] = {}
    tests: dict[str, int] = {}
    coded, faults = array("i"), list[str]()
    for model, test, label in islice(_trials(path, faults), MAX_TRIALS + 1):
        coded.extend((models.setdefault(model, len(models)), tests.setdefault(test, len(tests)), label))
    if len(coded) > 3 * MAX_TRIALS:
        faults.append(f"{path}: it has over {MAX_TRIALS:,} trials, which is the limit. Divide the list.")
    if faults or not coded:
        raise Refusal(*faults or [f"{path}: the file holds no trials. Each line is `model test target|nontarget`."])
    model_codes, test_codes, labels = np.frombuffer(coded, np.intc).reshape(-1, 3).T
    keys = _ranks(models)[model_codes] * len(tests) + _ranks(tests)[test_codes]
    return _distinct(path, sorted(models), sorted(tests), keys * 4 + labels)


def read_enrolment(path: Path) -> dict[str, list[str]]:
    """Lines of `model utterance ...`, as in Kaldi's spk2utt and ALIZE's training NDX. A model may have many lines."""
    models: dict[str, set[str]] = {}
    faults = []
    for line, (model, *cells) in rows(path, lambda cells: len(cells) > 1 and not re.search(r"\s", cells[0])):
        if not models and _is_enrolment_header([model, *cells]):
            continue
        if not (model and any(cells)):
            faults.append(
                f"{path}, line {line}: it lacks a model or its utterances. Each line is `model utterance ...`."
            )
        models.setdefault(model, set()).update(filter(None, cells))
    if faults or not models:
        raise Refusal(*faults or [f"{path}: the file holds no models. Each line is `model utterance ...`."])
    return {model: sorted(models[model]) for model in sorted(models)}


def _is_enrolment_header(cells: list[str]) -> bool:
    names = [column_name(cell, HEADINGS) for cell in cells]
    return names[0] in ("model", "speaker") and names[1:] in (["utterance"], ["utterances"], ["test"], ["path"])


def _ranks(codes: dict[str, int]) -> Array:
    """For each code, the place of its id in sorted order."""
    return np.argsort([codes[name] for name in sorted(codes)]).astype(np.int64)


def _distinct(path: Path, models: list[str], tests: list[str], labelled_keys: Array) -> TrialList:
    labelled_keys.sort()
    keys, labels = np.divmod(labelled_keys[np.diff(labelled_keys, prepend=-1) != 0], 4)
    model_index, test_index = np.divmod(keys, len(tests))
    if len(conflicts := np.flatnonzero(np.diff(keys) == 0)):
        example = f"'{models[model_index[conflicts[0]]]}' against '{tests[test_index[conflicts[0]]]}'"
        raise Refusal(f"{path}: {len(conflicts):,} trials are both target and non-target, such as {example}. Keep one.")
    return TrialList(models, tests, model_index, test_index, None if labels[0] == UNLABELLED else labels == 1)


def _headings(cells: list[str]) -> list[str] | None:
    names = [column_name(cell, HEADINGS) for cell in cells]
    return names if {"model", "test"} <= set(names) else None


def _labelled_at(column: int, cells: list[str]) -> bool:
    return len(cells) == 3 and cells[column].lower() in LABELS


def _trials(path: Path, faults: list[str]) -> Iterator[Trial]:
    """Recognise the form from the first lines, then read every line in that form."""
    stream = rows(path, lambda cells: _labelled_at(0, cells) or _labelled_at(2, cells) or bool(_headings(cells)))
    body = (row for row in stream if row[1][0] != "#")
    head = list(islice(body, HEAD_LINES))
    for index, (_, cells) in enumerate(head):
        if names := _headings(cells):
            form = " ".join(names).replace("label", "target|nontarget")
            columns = [names.index(name) for name in ("model", "test", "label") if name in names]
            return _parsed(path, chain(head[index + 1 :], body), _in_columns(len(names), *columns), form, faults)
    return _parsed(path, chain(head, body), *_form(path, [cells for _, cells in head]), faults)


def _form(path: Path, head: list[list[str]]) -> tuple[Callable[[list[str]], Iterable[Trial]], str]:
    first, last = (sum(_labelled_at(column, cells) for cells in head) for column in (0, 2))
    ndx = path.suffix.lower() == ".ndx"
    if not ndx and 2 * max(first, last) > len(head):
        if first > last:
            return _in_columns(3, 1, 2, 0), "1|0 model test"
        if first == last and all(cells[-1].isdigit() for cells in head):
            raise Refusal(
                f"{path}: the first or the last column could be the label. Add the header `model test label`."
            )
        return _in_columns(3, 0, 1, 2), "model test target|nontarget"
    if not ndx and 2 * sum(len(cells) == 2 for cells in head) > len(head):
        return _in_columns(2, 0, 1), "model test"
    return _ndx, "test model ..."


def _in_columns(width: int, model: int, test: int, label: int | None = None) -> Callable[[list[str]], list[Trial]]:
    def parse(cells: list[str]) -> list[Trial]:
        if len(cells) > width or not (cells[model] and cells[test]):
            return []
        return [(cells[model], cells[test], UNLABELLED if label is None else LABELS[cells[label].lower()])]

    return parse


def _ndx(cells: list[str]) -> list[Trial]:
    return [(model, cells[0], UNLABELLED) for model in cells[1:] if model]


def _parsed(
    path: Path, body: Iterable[Row], parse: Callable[[list[str]], Iterable[Trial]], form: str, faults: list[str]
) -> Iterator[Trial]:
    for line, cells in body:
        try:
            trials = parse(cells)
        except LookupError:  # too few cells, or an unknown label
            trials = []
        yield from trials
        if not trials:
            faults.append(f"{path}, line {line}: cannot read '{' '.join(cells):.100}'. Each line is `{form}`.")
            if len(faults) == SHOWN_LINES:
                faults.append(f"{path}: reading stopped after {SHOWN_LINES} bad lines. Correct them, and run again.")
                return
