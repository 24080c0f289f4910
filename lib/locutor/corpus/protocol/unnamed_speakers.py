"""Recordings whose speaker the corpus does not name. Kaldi's SRE recipes make each test its own "speaker"."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from locutor.corpus.protocol.split import Models
from locutor.io.utterance import Utterance
from locutor.metrics.speakers import components, first_members, infer_speakers, links
from locutor.metrics.trials import Trials


def placeholders(utterances: Collection[Utterance]) -> set[str]:
    """The speakers who are no more than the id of their only utterance."""
    sizes = Counter(utterance.speaker for utterance in utterances)
    return {u.speaker for u in utterances if u.speaker == u.id and sizes[u.speaker] == 1}


def lacks_speakers(trials: Trials, same_speaker: np.ndarray, unnamed: Collection[str]) -> bool:
    """Whether target trials join recordings that the corpus keeps apart only for want of their speakers' names."""
    disputed = trials.target & ~same_speaker
    sides = trials.model_speakers[np.unique(trials.model_index[disputed])].tolist()
    sides += trials.test_speakers[np.unique(trials.test_index[disputed])].tolist()
    unrelated = set(trials.model_speakers.tolist()).isdisjoint(trials.test_speakers.tolist())
    return unrelated or any(speaker in unnamed for speaker in sides)


def identify(
    models: Models, tests: Sequence[Utterance], trials: Trials, everyone: Collection[Utterance]
) -> tuple[Trials, dict[str, str], str]:
    """The trials with the speakers that `locutor eval` finds in them, joined where the corpus knows two to be one.

    Also returns the new name of each of the corpus's speakers who proves to be another, and how they were found.
    """
    ids, count = [*models, *(test.id for test in tests)], len(models)
    found = infer_speakers(ids[:count], ids[count:], trials.model_index, trials.test_index, trials.target)
    same_unit = links([*found.models.tolist(), *found.tests.tolist()])
    recordings = [*models.values(), *([test] for test in tests)]
    owners = np.repeat(np.arange(len(ids)), [len(own) for own in recordings])
    speakers = [utterance.speaker for own in recordings for utterance in own]
    own_groups = components(len(ids), same_unit)
    groups = components(len(ids), np.hstack([same_unit, owners[links(speakers)]]))
    units, names = np.r_[found.models, found.tests], dict[str, str]()
    if _merged(groups, trials) == _merged(own_groups, trials):  # else the corpus's "speakers" are folders or calls
        names = _common_names(speakers, groups[owners].tolist(), everyone)
        units = first_members(groups, ids, count) if groups.max() < own_groups.max() else units
    return replace(trials, model_speakers=units[:count], test_speakers=units[count:]), names, found.method


def _merged(groups: np.ndarray, trials: Trials) -> int:
    """How many trials have one group on both sides."""
    return int(np.count_nonzero(groups[trials.model_index] == groups[len(trials.models) + trials.test_index]))


def renamed(utterances: Iterable[Utterance], names: Mapping[str, str]) -> list[Utterance]:
    return [replace(u, speaker=names[u.speaker]) if u.speaker in names else u for u in utterances]


def _common_names(speakers: Sequence[str], groups: Sequence[int], everyone: Collection[Utterance]) -> dict[str, str]:
    """One name for each group: a background speaker's, so that a leak is reported by it, or else the first real one."""
    trained, unnamed = {u.speaker for u in everyone if u.role == "background"}, placeholders(everyone)
    members = list(zip(speakers, groups, strict=True))
    chosen: dict[int, str] = {}
    for speaker, group in sorted(members, key=lambda member: (member[0] not in trained, member[0] in unnamed)):
        chosen.setdefault(group, speaker)
    return {speaker: chosen[group] for speaker, group in members if speaker != chosen[group]}
