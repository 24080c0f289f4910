"""The one shape of every method: typed options that can be fitted to background speech and applied to an utterance."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, Self

import numpy as np

from locutor.arrays import Array, Arrays
from locutor.io.utterance import Utterance
from locutor.methods.facts import Facts, Observation
from locutor.options import Options

Shared = Mapping[str, Any]


class Unavailable(Exception):
    """A step needs files or speakers that this run does not have. The recipe skips its rows, with this as the note."""


@dataclass(frozen=True)
class Resources:
    """What is known while planning, before any audio is processed."""

    rate: int
    background: Sequence[Utterance] | None = None  # None where the library is called without a corpus
    noises: str | None = None  # a file or folder
    impulse_responses: str | None = None


@dataclass(frozen=True)
class Background:
    """The training utterances as they reach a step. Each iteration streams them afresh."""

    stream: Callable[[], Iterator[Observation]]
    shared: Shared = field(default_factory=dict)
    threads: int = 1

    def __iter__(self) -> Iterator[Observation]:
        return self.stream()

    def stack(self, *facts: str) -> list[Array]:
        """Each fact with a leading axis of utterances, in one pass: `stack("vector", "label:speaker")`."""
        columns = zip(*([observation[fact] for fact in facts] for observation in self), strict=True)
        return [np.array(column) for column in columns]


class Step(Options):
    """A method. Its fields are its options, and the first line of its docstring is what `locutor methods` shows.

    The planner sets a field named `seed` from the run's seed, and one named `draw` from an experiment's `draws`.
    """

    needs: ClassVar[tuple[str, ...]] = ()
    gives: ClassVar[tuple[str, ...]] = ()
    alters: ClassVar[tuple[str, ...]] = ()  # changed where present, but not required
    invalidates: ClassVar[tuple[str, ...]] = ()  # no longer true afterwards
    learns_from: ClassVar[tuple[str, ...]] = ()  # what `fit` reads; a step that names nothing is not fitted

    def inputs(self) -> set[str]:
        """What `apply` reads. Override this where it depends on the options."""
        return set(self.needs)

    def training_inputs(self) -> set[str]:
        return set(self.learns_from)

    def training_copies(self) -> Sequence[Sequence["Corruption"]] | None:
        """Corruptions under which `fit` sees the background, one copy each, in place of the system's `augment`."""
        return None

    def runs_on(self, side: str) -> bool:
        return True

    def plan(self, resources: Resources) -> Self:
        """Settle options that depend on the corpus or on outside files. May raise `Refusal` or `Unavailable`."""
        return self

    def fit(self, background: Background) -> Arrays:
        raise NotImplementedError

    def prepare(self, arrays: Arrays, shared: Shared) -> Any:
        """Turn the fitted arrays, once per job, into the `model` that `apply` receives."""
        return arrays

    def apply(self, observation: Observation, model: Any) -> Facts:
        """The facts that this step gives or alters."""
        raise NotImplementedError

    def stream(self, observations: Iterator[Observation], model: Any) -> Iterator[Facts]:
        """Each observation with this step's facts added. Override this to work in batches."""
        return ({**observation, **self.apply(observation, model)} for observation in observations)


class Compensation(Step):
    """A remedy for noise. By default it treats only the tests, and models are trained on speech as it is."""

    applies_to: Literal["test", "all"] = "test"

    def runs_on(self, side: str) -> bool:
        return self.applies_to in (side, "all")


class Corruption(Step):
    """Something that happens to the signal before the system hears it."""

    seed: int = 0

    needs = ("samples", "rate")
    gives: ClassVar[tuple[str, ...]] = ("samples",)

    def output_rate(self, rate: int) -> int:
        return rate


class Scorer(Step):
    """The last step: it makes speakers' models, and scores tests against them. `needs` is what it reads of a test."""

    enrols_from: ClassVar[tuple[str, ...]] = ()

    def enrolment_inputs(self) -> set[str]:
        return set(self.enrols_from)

    def enrol(self, speakers: Sequence[Sequence[Observation]], model: Any) -> Arrays:
        """Arrays whose leading axis runs over `speakers`, each given as its enrolment utterances."""
        raise NotImplementedError

    def score(self, enrolled: Arrays, tests: Sequence[Observation], model: Any) -> Array:
        """(speakers, tests) scores. A score must not depend on the other speakers and tests of the call."""
        raise NotImplementedError
