"""The seeded rule that gives roles to a corpus that has none. It depends on ids alone, never on their order."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple, TypeVar

from locutor.corpus.protocol.selection import RoleSelection, matching
from locutor.io.utterance import Utterance, grouped

ENROLMENT_SECONDS = 60.0  # enrolment stops once it has this much
ENOUGH_SECONDS = 10.0  # a session with less enrols only where there is no better
MAX_TESTS = 20  # per speaker
MAX_TARGETS = 200
USUAL_TARGETS = 50  # as in both reports
FEW_TARGETS = 10  # fewer cross-session speakers than this are not worth giving up the others for

Item = TypeVar("Item")


class Division(NamedTuple):
    """One target speaker's utterances."""

    enrol: list[Utterance]
    test: list[Utterance]

    @property
    def crosses_sessions(self) -> bool:
        return {u.session for u in self.enrol}.isdisjoint(u.session for u in self.test)


def lot(name: str) -> bytes:
    """A fixed random rank. Adding a speaker to a corpus leaves the order of the others as it was."""
    return hashlib.blake2b(name.encode(), digest_size=8, person=b"protocol").digest()


def shuffled(utterances: Iterable[Utterance]) -> list[Utterance]:
    return sorted(utterances, key=lambda utterance: lot(utterance.id))


def interleaved(groups: Iterable[Sequence[Item]]) -> list[Item]:
    """The first of each group, then the second of each, and so on."""
    return [item for item in chain.from_iterable(zip_longest(*groups)) if item is not None]


def balanced(speakers: Mapping[str, Sequence[Utterance]]) -> list[str]:
    """The speakers in random order with the sexes alternating, so that any first few are balanced."""
    by_sex = grouped((utterances[0] for utterances in speakers.values()), "sex")
    return interleaved(sorted((u.speaker for u in group), key=lot) for group in by_sex.values())


def seconds(utterances: Iterable[Utterance]) -> float:
    return sum(utterance.seconds for utterance in utterances)


def enrolment(utterances: Iterable[Utterance]) -> list[Utterance]:
    chosen: list[Utterance] = []
    for utterance in shuffled(utterances):
        if seconds(chosen) >= ENROLMENT_SECONDS:
            break
        chosen.append(utterance)
    return chosen


def spread_over_sessions(utterances: Iterable[Utterance], count: int) -> list[Utterance]:
    sessions = grouped(shuffled(utterances), "session")
    return interleaved(sessions[name] for name in sorted(sessions, key=lot))[:count]


def halves(utterances: Iterable[Utterance]) -> Division:
    """Enrol on up to half of a speaker's utterances and test on the rest, whatever their sessions."""
    mixed = shuffled(utterances)
    enrol = enrolment(mixed[: (len(mixed) + 1) // 2])
    return Division(enrol, mixed[len(enrol) :][:MAX_TESTS])


def divide(utterances: Sequence[Utterance], selection: RoleSelection) -> Division:
    """Enrol one speaker on one session and test on the others, as far as the corpus and the selection allow."""
    to_enrol = matching(utterances, selection.enrol)
    to_test = matching(utterances, selection.test)
    enrol_ids = {utterance.id for utterance in to_enrol}
    if selection.enrol and (others := [u for u in to_test if u.id not in enrol_ids]):
        enrolled = {utterance.session for utterance in to_enrol}
        elsewhere = [utterance for utterance in others if utterance.session not in enrolled]
        return Division(to_enrol, others if selection.test else spread_over_sessions(elsewhere or others, MAX_TESTS))
    sessions = grouped(to_enrol, "session")
    rank = {name: (-min(seconds(own), ENOUGH_SECONDS), lot(own[0].speaker + name)) for name, own in sessions.items()}
    for session in sorted(sessions, key=rank.__getitem__):
        if elsewhere := [utterance for utterance in to_test if utterance.session != session]:
            return Division(enrolment(sessions[session]), spread_over_sessions(elsewhere, MAX_TESTS))
    test_ids = {utterance.id for utterance in to_test}
    if spare := [utterance for utterance in to_enrol if utterance.id not in test_ids]:
        return Division(enrolment(spare), spread_over_sessions(to_test, MAX_TESTS))
    return halves(to_enrol)


def choose_targets(
    utterances: Sequence[Utterance], selection: RoleSelection, has_background: bool
) -> dict[str, Division]:
    """Pick the target speakers. Without a background set, at least half of the speakers are left to form one."""
    speakers = grouped(utterances, "speaker")
    divisions = {speaker: divide(own, selection) for speaker, own in speakers.items()}
    able = {speaker: division for speaker, division in divisions.items() if division.enrol and division.test}
    share = min(max(2, len(speakers) // 2), max(USUAL_TARGETS, len(speakers) // 5))
    wanted = selection.targets or min(MAX_TARGETS, len(speakers) if has_background else share)
    crossing = {speaker: division for speaker, division in able.items() if division.crosses_sessions}
    if len(crossing) >= max(2, min(wanted // 2, FEW_TARGETS)):
        able = crossing
    return {speaker: able[speaker] for speaker in sorted(balanced({name: speakers[name] for name in able})[:wanted])}
