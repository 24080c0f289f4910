"""Running steps one after another over a stream of utterances."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from locutor.arrays import Arrays
from locutor.methods.facts import FRAME_FACTS, SHARED, Observation, is_label
from locutor.methods.step import Step

PIECE_SECONDS = 300  # a longer recording goes through the front end in equal pieces, which bounds its memory
END_OF_FRONT_END = "select"
SIGNALS = ("samples", "channels")


class Link(NamedTuple):
    """A step at its place in a system, such as `ubm` or `normalise.1`."""

    place: str
    step: Step

    @property
    def slot(self) -> str:
        return self.place.split(".")[0]


def wanted_before(step: Step, wanted: set[str]) -> set[str]:
    return (wanted - set(step.gives)) | step.inputs()


def prune(links: Sequence[Link], wanted: set[str]) -> tuple[Link, ...]:
    """The links without which the `wanted` facts would differ."""
    kept = []
    for link in reversed(links):
        if wanted.intersection(link.step.gives + link.step.alters):
            kept.append(link)
            wanted = wanted_before(link.step, wanted)
    return tuple(reversed(kept))


def source_facts(links: Sequence[Link], wanted: set[str]) -> set[str]:
    """What must enter the links for `wanted` to come out."""
    for link in reversed(links):
        wanted = wanted_before(link.step, wanted)
    return wanted


def split_after(links: Sequence[Link], place: str) -> tuple[tuple[Link, ...], tuple[Link, ...]]:
    """The links up to `place`, or none if it is absent, and the rest. Steps that share a model go with both parts."""
    cut = next((i + 1 for i, link in enumerate(links) if link.place == place), 0)
    return tuple(links[:cut]), (*filter(shares_a_model, links[:cut]), *links[cut:])


def shares_a_model(link: Link) -> bool:
    return any(fact in SHARED for fact in link.step.gives)


@dataclass(frozen=True)
class Chain:
    """Links with their fitted models, ready to run."""

    links: Sequence[Link]
    models: Sequence[Any]
    shared: Mapping[str, Any]

    @classmethod
    def prepare(cls, links: Sequence[Link], fitted: Mapping[str, Arrays]) -> "Chain":
        models, shared = [], dict[str, Any]()
        for place, step in links:
            models.append(step.prepare(fitted.get(place, {}), shared))
            shared |= {fact: models[-1] for fact in step.gives if fact in SHARED}
        return cls(links, models, shared)

    def ending(self) -> tuple[Any, Any]:
        """The last step and its model."""
        return self.links[-1].step, self.models[-1]

    def run(self, observations: Iterable[Observation], wanted: set[str]) -> Iterator[Observation]:
        """Yield the `wanted` facts and the labels of each observation, dropping the rest as soon as it has served."""
        places = [link.place for link in self.links]
        cut = places.index(END_OF_FRONT_END) + 1 if END_OF_FRONT_END in places else 0
        front, back = range(cut), range(cut, len(places))
        if front:
            handed_on = source_facts(self.links[cut:], wanted)
            observations = (_join(list(self._run(front, _pieces(each), handed_on))) for each in observations)
        return self._run(back, iter(observations), wanted)

    def _run(self, indices: Sequence[int], stream: Iterator[Observation], wanted: set[str]) -> Iterator[Observation]:
        if not indices:
            return _keep(stream, wanted)
        step, model = self.links[indices[-1]].step, self.models[indices[-1]]
        return _keep(step.stream(self._run(indices[:-1], stream, wanted_before(step, wanted)), model), wanted)


def _keep(stream: Iterator[Observation], wanted: set[str]) -> Iterator[Observation]:
    return ({fact: value for fact, value in each.items() if fact in wanted or is_label(fact)} for each in stream)


def _pieces(observation: Observation) -> Iterator[Observation]:
    count = int(np.ceil(len(observation["samples"]) / observation["rate"] / PIECE_SECONDS))
    signals = {fact: np.array_split(observation[fact], count or 1) for fact in SIGNALS if fact in observation}
    return ({**observation, **{fact: parts[i] for fact, parts in signals.items()}} for i in range(count or 1))


def _join(pieces: Sequence[Observation]) -> Observation:
    """The frames of all the pieces, with the first one's account of the utterance as a whole."""
    if len(pieces) == 1:
        return pieces[0]
    joined = {fact: np.concatenate([piece[fact] for piece in pieces]) for fact in pieces[0] if fact in FRAME_FACTS}
    return {**pieces[0], **joined, "label:speech_seconds": sum(piece["label:speech_seconds"] for piece in pieces)}
