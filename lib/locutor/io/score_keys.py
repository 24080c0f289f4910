"""Join a score file to its key by id, and find who is speaking in each trial."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from locutor.arrays import Array
from locutor.errors import Refusal
from locutor.io.ids import IdIndex
from locutor.io.score_files import read_score_file
from locutor.io.tables import rows
from locutor.io.trial_columns import SPOOF, TARGET, Coded
from locutor.io.trial_lists import TrialList, in_order, key_pairs, pair_keys, read_trial_list, spoof_note
from locutor.metrics.detection import checked
from locutor.metrics.speakers import InferredSpeakers, infer_speakers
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
    notes = file.notes
    if file.labels is None and key is None:
        raise Refusal(f"{path}: it has no labels. Give a key too, with lines of `model test target|nontarget`.")
    if file.labels is not None and (spoof := file.labels == SPOOF).any():
        if spoof.all():
            raise Refusal(f"{path}: every trial is a spoof. Error rates need target and non-target trials.")
        file, notes = file.subset(~spoof), notes if key else (*notes, spoof_note(path, int(spoof.sum())))
    assert file.scores is not None
    target = np.zeros(len(file), bool) if file.labels is None else file.labels == TARGET
    if file.models and file.tests:
        scored = distinct_trials(path, file.scores, target, in_order(file.models), in_order(file.tests))
        scored = scored if key is None else _joined(path, scored, key, labelled=file.labels is not None)
    elif key is None:
        scored = Scored(file.scores, target, None)
    else:
        raise Refusal(f"{path}: it has no ids to join with {key}. Leave the key out, or write `model test score`.")
    try:
        checked(*scored.classes())
    except Refusal as refusal:
        raise Refusal(*(f"{key or path}: {fault}" for fault in refusal.faults)) from None
    return replace(scored, notes=notes + scored.notes)


def locate(wanted: TrialList, among: TrialList) -> Array:
    """Where each wanted trial is in another list, or -1."""
    if wanted.has_trials_of(among):
        return np.arange(len(among.model_index))
    models, tests = _places(wanted.models, among.models), _places(wanted.tests, among.tests)
    models, tests = models[wanted.model_index], tests[wanted.test_index]
    keys = pair_keys(models, tests, len(among.tests))
    known = pair_keys(among.model_index, among.test_index, len(among.tests))
    found = np.minimum(np.searchsorted(known, keys), len(known) - 1)
    return np.where((models >= 0) & (tests >= 0) & (known[found] == keys), found, -1)


def example(listed: TrialList, trial: int | np.integer) -> str:
    return f"'{listed.models[listed.model_index[trial]]}' against '{listed.tests[listed.test_index[trial]]}'"


def with_speakers(listed: TrialList, target: Array, utt2spk: Path | None = None) -> tuple[Trials, str]:
    """The trials with their speakers, from `utt2spk` or else from the ids and labels, and a sentence on which."""
    if utt2spk:
        found = InferredSpeakers(*_named_speakers(listed, utt2spk), f"Speakers were read from {utt2spk}.")
    else:
        found = infer_speakers(listed.models, listed.tests, listed.model_index, listed.test_index, target)
    ids = np.array(listed.models, object), np.array(listed.tests, object)
    return Trials(*ids, found.models, found.tests, listed.model_index, listed.test_index, target), found.method


def _places(ids: Sequence[str], among: Sequence[str]) -> Array:
    """Where each id is, or -1. If none is there as written, other spellings count, where they pair one to one."""
    place = {name: index for index, name in enumerate(among)}
    if not place.keys().isdisjoint(ids):
        return np.array([place.get(name, -1) for name in ids], np.int64)
    matches = map(IdIndex(among).matches, ids)
    places = np.array([place[found[0]] if len(found) == 1 else -1 for found in matches], np.int64)
    return np.where(np.bincount(places + 1)[places + 1] > 1, -1, places)


def distinct_trials(path: Path, scores: Array, target: Array, models: Coded, tests: Coded) -> Scored:
    keys, order = _sorted(pair_keys(models[1], tests[1], len(tests[0])))
    scores, target, first = scores[order], target[order], np.r_[True, keys[1:] != keys[:-1]]
    if first.all():
        return Scored(scores, target, TrialList(models[0], tests[0], *key_pairs(keys, len(tests[0])), target))
    listed = TrialList(models[0], tests[0], *key_pairs(keys[first], len(tests[0])), target[first])
    if len(conflicts := np.flatnonzero(~first[1:] & ((scores[1:] != scores[:-1]) | (target[1:] != target[:-1])))):
        raise Refusal(
            f"{path}: {len(conflicts):,} trials come again with another score or label, such as "
            f"{example(listed, first[: conflicts[0] + 1].sum() - 1)}. Keep one line for each."
        )
    notes = (f"{np.count_nonzero(~first):,} repeated lines of {path} were counted once.",)
    return Scored(scores[first], target[first], listed, notes)


def _sorted(keys: Array) -> tuple[Array, Array]:
    """The keys in order, written over them, and where each was. Numbers that carry their places sort quickest."""
    bits = len(keys).bit_length()
    if int(keys.max()).bit_length() + bits > 63:
        return keys[order := np.argsort(keys)], order
    keys <<= bits
    keys |= (order := np.arange(len(keys)))
    keys.sort()
    np.bitwise_and(keys, (1 << bits) - 1, out=order)
    keys >>= bits
    return keys, order


def _joined(path: Path, scored: Scored, key: Path, labelled: bool) -> Scored:
    wanted = read_trial_list(key)
    if wanted.target is None or scored.listed is None:
        raise Refusal(f"{key}: it has no labels. Each line of a key is `model test target|nontarget`.")
    found = locate(wanted, scored.listed)
    used = np.r_[found, locate(wanted.spoofed, scored.listed)] if wanted.spoofed else found
    spare = np.flatnonzero(np.bincount(used[used >= 0], minlength=len(scored.scores)) == 0)
    if len(missing := np.flatnonzero(found < 0)):
        instance = spare[0] if len(spare) else 0
        theirs = f"{len(spare):,} scored trials are not in the key" if len(spare) else "Every score is in the key"
        raise Refusal(
            f"{path}: {len(missing):,} of the {len(found):,} trials in {key} have no score, such as "
            f"{example(wanted, missing[0])}. {theirs}, such as {example(scored.listed, instance)}. "
            "Score every trial, and spell ids the same way in both files."
        )
    if labelled and len(differing := np.flatnonzero(scored.target[found] != wanted.target)):
        raise Refusal(
            f"{path}: {len(differing):,} labels differ from those in {key}, such as that of "
            f"{example(wanted, differing[0])}. Correct one of the files."
        )
    notes = (f"{len(spare):,} scores of {path} are not in the key and were not used.",) * bool(len(spare))
    if (ours := example(scored.listed, found[0])) != example(wanted, 0):
        notes += (f"Ids were joined across spellings: {ours} is the key's {example(wanted, 0)}.",)
    return Scored(scored.scores[found], wanted.target, wanted, scored.notes + wanted.notes + notes)


def _named_speakers(listed: TrialList, path: Path) -> tuple[Array, Array]:
    entries = list(rows(path, lambda cells: len(cells) == 2))
    if odd := [line for line, cells in entries if len(cells) != 2]:
        raise Refusal(f"{path}, line {odd[0]}: this is the first of {len(odd):,} lines that are not `id speaker`.")
    speaker_of = {cells[1]: cells[1] for _, cells in entries} | {cells[0]: cells[1] for _, cells in entries}
    index = IdIndex(speaker_of)
    found = {name: {speaker_of[each] for each in index.matches(name)} for name in (*listed.models, *listed.tests)}
    if absent := [name for name, speakers in found.items() if len(speakers) != 1]:
        raise Refusal(f"{path}: {len(absent):,} models and tests have no speaker, such as '{absent[0]}'. Add them.")
    models, tests = (np.array([min(found[name]) for name in names]) for names in (listed.models, listed.tests))
    return models, tests
