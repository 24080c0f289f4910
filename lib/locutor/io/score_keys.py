"""Join a score file to its key by id, and find who is speaking in each trial."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import scipy

from locutor.arrays import Array
from locutor.errors import Refusal
from locutor.io.score_files import Coded, ScoreFile, read_score_file
from locutor.io.tables import rows
from locutor.io.trial_lists import TrialList, read_trial_list
from locutor.metrics.detection import checked
from locutor.metrics.trials import Trials


@dataclass(frozen=True)
class Scored:
    """Labelled scores. Where the file has ids, trials are distinct and sorted by model and test."""

    scores: Array
    target: Array
    listed: TrialList | None
    notes: tuple[str, ...] = ()

    def classes(self) -> tuple[Array, Array]:
        return self.scores[self.target], self.scores[~self.target]


def read_scored(path: Path, key: Path | None = None) -> Scored:
    """The scores of every trial in `key`, or of every trial in a file that has its own labels."""
    file = read_score_file(path)
    if file.target is None and key is None:
        raise Refusal(f"{path}: it has no labels. Give a key too, with lines of `model test target|nontarget`.")
    target = np.zeros(len(file.scores), bool) if file.target is None else file.target
    if file.models and file.tests:
        scored = _distinct(path, file.scores, target, _sorted(file.models), _sorted(file.tests))
        scored = scored if key is None else _joined(file, scored, key)
    elif key is None:
        scored = Scored(file.scores, target, None)
    else:
        raise Refusal(f"{path}: it has no ids to join with {key}. Leave the key out, or write `model test score`.")
    try:
        checked(*scored.classes())
    except Refusal as refusal:
        raise Refusal(*(f"{key or path}: {fault}" for fault in refusal.faults)) from None
    return scored


def locate(wanted: TrialList, among: TrialList) -> Array:
    """Where each wanted trial is in another list, or -1."""
    models, tests = _places(wanted.models, among.models), _places(wanted.tests, among.tests)
    models, tests = models[wanted.model_index], tests[wanted.test_index]
    keys, known = models * len(among.tests) + tests, among.model_index * len(among.tests) + among.test_index
    found = np.minimum(np.searchsorted(known, keys), len(known) - 1)
    return np.where((models >= 0) & (tests >= 0) & (known[found] == keys), found, -1)


def example(listed: TrialList, trial: int | np.integer) -> str:
    return f"'{listed.models[listed.model_index[trial]]}' against '{listed.tests[listed.test_index[trial]]}'"


def with_speakers(listed: TrialList, target: Array, utt2spk: Path | None = None) -> Trials:
    """Speakers come from `utt2spk`, or else are the sets of models and tests that target trials connect."""
    if utt2spk:
        speakers = _named_speakers(listed, utt2spk)
    else:
        speakers = _connected(listed, target, same_ids=True)
        if np.any((speakers[0][listed.model_index] == speakers[1][listed.test_index]) & ~target):
            speakers = _connected(listed, target, same_ids=False)  # model 1 and test 1 are unrelated after all
    ids = np.array(listed.models, object), np.array(listed.tests, object)
    return Trials(*ids, *speakers, listed.model_index, listed.test_index, target)


def _sorted(column: Coded) -> Coded:
    ids, index = column
    ordered = sorted(ids)
    return ordered, _places(ids, ordered)[index]


def _places(ids: Sequence[str], among: Sequence[str]) -> Array:
    place = {name: index for index, name in enumerate(among)}
    return np.array([place.get(name, -1) for name in ids], np.int64)


def _distinct(path: Path, scores: Array, target: Array, models: Coded, tests: Coded) -> Scored:
    keys = models[1] * len(tests[0]) + tests[1]
    order = np.argsort(keys)
    keys, scores, target = keys[order], scores[order], target[order]
    first = np.r_[True, keys[1:] != keys[:-1]]
    model_index, test_index = np.divmod(keys[first], len(tests[0]))
    listed = TrialList(models[0], tests[0], model_index, test_index, target[first])
    if len(conflicts := np.flatnonzero(~first[1:] & ((scores[1:] != scores[:-1]) | (target[1:] != target[:-1])))):
        raise Refusal(
            f"{path}: {len(conflicts):,} trials come again with another score or label, such as "
            f"{example(listed, first[: conflicts[0] + 1].sum() - 1)}. Keep one line for each."
        )
    notes = () if first.all() else (f"{np.count_nonzero(~first):,} repeated lines of {path} were counted once.",)
    return Scored(scores[first], target[first], listed, notes)


def _joined(file: ScoreFile, scored: Scored, key: Path) -> Scored:
    wanted = read_trial_list(key)
    if wanted.target is None or scored.listed is None:
        raise Refusal(f"{key}: it has no labels. Each line of a key is `model test target|nontarget`.")
    found = locate(wanted, scored.listed)
    spare = np.flatnonzero(np.bincount(found[found >= 0], minlength=len(scored.scores)) == 0)
    if len(missing := np.flatnonzero(found < 0)):
        instance = spare[0] if len(spare) else 0
        theirs = f"{len(spare):,} scored trials are not in the key" if len(spare) else "Every score is in the key"
        raise Refusal(
            f"{file.path}: {len(missing):,} of the {len(found):,} trials in {key} have no score, such as "
            f"{example(wanted, missing[0])}. {theirs}, such as {example(scored.listed, instance)}. "
            "Score every trial, and spell ids the same way in both files."
        )
    if file.target is not None and len(differing := np.flatnonzero(scored.target[found] != wanted.target)):
        raise Refusal(
            f"{file.path}: {len(differing):,} labels differ from those in {key}, such as that of "
            f"{example(wanted, differing[0])}. Correct one of the files."
        )
    notes = (f"{len(spare):,} scores of {file.path} are not in the key and were not used.",) * bool(len(spare))
    return replace(scored, scores=scored.scores[found], target=wanted.target, listed=wanted, notes=scored.notes + notes)


def _connected(listed: TrialList, target: Array, same_ids: bool) -> tuple[Array, Array]:
    """With `same_ids`, a model and a test of the same name are one recording."""
    models, size = len(listed.models), len(listed.models) + len(listed.tests)
    edges = np.stack([listed.model_index[target], models + listed.test_index[target]])
    if same_ids:
        twins = _places(listed.tests, listed.models)
        edges = np.hstack([edges, np.stack([twins, np.arange(models, size)])[:, twins >= 0]])
    graph = scipy.sparse.coo_array((np.ones(edges.shape[1], bool), tuple(edges)), shape=(size, size))
    _, speakers = scipy.sparse.csgraph.connected_components(graph, directed=False)
    return speakers[:models], speakers[models:]


def _named_speakers(listed: TrialList, path: Path) -> tuple[Array, Array]:
    entries = list(rows(path, lambda cells: len(cells) == 2))
    if odd := [line for line, cells in entries if len(cells) != 2]:
        raise Refusal(f"{path}, line {odd[0]}: this is the first of {len(odd):,} lines that are not `id speaker`.")
    speaker_of = {cells[1]: cells[1] for _, cells in entries} | {cells[0]: cells[1] for _, cells in entries}
    if absent := [name for name in (*listed.models, *listed.tests) if name not in speaker_of]:
        raise Refusal(f"{path}: {len(absent):,} models and tests have no speaker, such as '{absent[0]}'. Add them.")
    return np.array([speaker_of[name] for name in listed.models]), np.array([speaker_of[name] for name in listed.tests])
