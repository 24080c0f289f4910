"""The utterance that a name in a trial or enrolment list means."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from locutor.errors import Refusal
from locutor.io.enrolment_lists import read_enrolment
from locutor.io.ids import IdIndex, bare, split_side
from locutor.io.trial_lists import read_trial_list
from locutor.io.utterance import Utterance

CHANNELS = {"a": 0, "b": 1}


class Directory:
    """Finds an utterance by its id or, as VoxCeleb's and ALIZE's lists do, by the end of its path."""

    def __init__(
        self, utterances: Iterable[Utterance], dropped: Collection[str] = (), aliases: Mapping[str, str] | None = None
    ) -> None:
        self.by_id = {utterance.id: utterance for utterance in utterances}
        self.dropped = dropped
        self.aliases = aliases or {}

    @cached_property
    def by_ending(self) -> Mapping[str, Sequence[Utterance]]:
        endings: dict[str, list[Utterance]] = {}
        for utterance in self.by_id.values():
            parts = bare(utterance.path).split("/")
            for ending in {"/".join(parts[-depth:]) for depth in (1, 2, 3, 4, len(parts))}:
                endings.setdefault(ending, []).append(utterance)
        return endings

    @cached_property
    def ids(self) -> IdIndex:
        return IdIndex(self.by_id)

    def find(self, name: str) -> Utterance | None:
        """A name that fits two utterances finds neither."""
        if exact := self.by_id.get(self.aliases.get(name, name)):
            return exact
        written, side = split_side(name)
        if side:
            return self._side(written, side)
        stem = bare(name)
        return self.by_id.get(stem) or self.by_id.get(stem.replace("/", "-")) or _only(self.by_ending.get(stem, ()))

    def has(self, name: str) -> bool:
        return self.find(name) is not None

    def unmatched(self, path: Path, what: str, names: Sequence[str]) -> list[str]:
        """One fault for all the names that match nothing, with an example from each side."""
        if not names:
            return []
        hint = " Some may be among the recordings dropped as bad audio." if self.dropped else ""
        return [
            f"{path}: {len(names):,} {what} match nothing in the corpus, such as '{names[0]}'. The corpus has ids such "
            f"as '{min(self.by_id, default='')}'.{hint} A list is never shortened, so correct it or the corpus."
        ]

    def _side(self, written: str, side: str) -> Utterance | None:
        """That channel of the file, an id such as Kaldi's `call_A`, or else a recording that has no channels."""
        stems = [bare(written)]
        if written.lower().endswith(".sph"):  # NIST's file names are unique, and its folders are those of its own disks
            stems.append(stems[0].rpartition("/")[2])
        for stem in stems:
            named = [self.by_id[name] for name in self.ids.matches(f"{stem}:{side}", shorten=False)]
            marked = [u for u in named if u.id[-2:].lower() in (f"_{side}", f"-{side}", f":{side}")]
            files = self.by_ending.get(stem, ())
            groups = [
                [u for u in group if u.channel == channel]
                for channel in (CHANNELS[side], None)
                for group in (named, files)
            ]
            for candidates in (marked, *groups):
                if candidates:
                    return _only(candidates)
        return None


def _only(utterances: Sequence[Utterance]) -> Utterance | None:
    return utterances[0] if len(utterances) == 1 else None


def with_listed_sides(
    utterances: Sequence[Utterance], unread: Collection[str], trials: Path | None, enrolment: Path | None
) -> list[Utterance]:
    """Where a file could not be read whole, read the channels that the lists name.

    A call with both sides named becomes two utterances. Each is its own speaker until the labels say who it is.
    """
    directory, sides = Directory(utterances), dict[str, set[str]]()
    for name in _listed_names(trials, enrolment):
        side = split_side(name)[1]
        if side and (found := directory.find(name)) and found.id in unread and found.channel is None:
            sides.setdefault(found.id, set()).add(side)
    return [each for utterance in utterances for each in _sides(utterance, sorted(sides.get(utterance.id, ())))]


def _listed_names(trials: Path | None, enrolment: Path | None) -> list[str]:
    names: list[str] = []
    with suppress(Refusal):  # a list's own faults are reported when it is joined
        if enrolment:
            names += [name for own in read_enrolment(enrolment).values() for name in own]
        if trials:
            listed = read_trial_list(trials)
            names += listed.models + listed.tests
    return names


def _sides(utterance: Utterance, sides: Sequence[str]) -> list[Utterance]:
    if len(sides) < 2:
        return [replace(utterance, channel=CHANNELS[sides[0]]) if sides else utterance]
    names = {f"{utterance.id}_{side.upper()}": CHANNELS[side] for side in sides}
    return [replace(utterance, id=name, speaker=name, sex="", channel=channel) for name, channel in names.items()]
