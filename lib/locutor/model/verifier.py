"""One trained chain in memory: it enrols speakers and scores recordings, as the recipe's jobs do on disk."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from locutor.arrays import Array, Arrays
from locutor.methods.facts import Observation, label_table, labels_of
from locutor.pipeline.chain import Chain
from locutor.pipeline.cohort import Cohort
from locutor.pipeline.routes import Pipeline
from locutor.pipeline.scoring import TEST_BATCH, batches, concatenate, enrol_all, score_matrix


@dataclass(frozen=True)
class Impostors:
    """The cohort, as far as the system's normalisation reads it."""

    models: Arrays = field(default_factory=dict)  # as the scorer enrolled them
    model_labels: Arrays = field(default_factory=dict)
    tests: Callable[[], Sequence[Observation]] = list  # as the scorer reads them; fetched only for an enrolment
    test_labels: Arrays = field(default_factory=dict)
    zt: Array | None = None  # (models, tests) scores


@dataclass(frozen=True)
class Models:
    """Speakers' models: the scorer's arrays, and their scores on the cohort's utterances if Z-norm needs them."""

    arrays: Arrays
    z: Array | None = None

    def take(self, indices: Sequence[int] | Array) -> "Models":
        return Models(
            {name: x[indices] for name, x in self.arrays.items()}, None if self.z is None else self.z[indices]
        )

    def joined(self, other: "Models") -> "Models":
        z = None if self.z is None or other.z is None else np.vstack([self.z, other.z])
        return Models(concatenate([self.arrays, other.arrays]), z)


@dataclass(frozen=True)
class Verifier:
    pipeline: Pipeline
    fitted: Mapping[str, Arrays]  # by place
    impostors: Impostors = field(default_factory=Impostors)

    def enrolments(self, speakers: Iterable[Sequence[Observation]], role: str = "enrol") -> Iterator[list[Observation]]:
        chains = [Chain.prepare(route, self.fitted) for route in self.pipeline.enrolment(role)]
        wanted = self.pipeline.enrolment_facts()
        return ([seen for chain in chains for seen in chain.run(recordings, wanted)] for recordings in speakers)

    def tests(self, recordings: Sequence[Observation], role: str = "test") -> list[Observation]:
        """The recordings as the scorer reads them, in each of the role's copies in turn."""
        chains = (Chain.prepare(route, self.fitted) for route in self.pipeline.test(role))
        return [seen for chain in chains for seen in chain.run(recordings, self.pipeline.test_facts())]

    def models(self, enrolments: Iterable[Sequence[Observation]]) -> Arrays:
        return enrol_all(self.pipeline.system.scorer, self._scorer_model, enrolments)

    def enrol(self, speakers: Iterable[Sequence[Observation]]) -> Models:
        """Models of speakers, each given as a list of recordings."""
        models, cohort = self.models(self.enrolments(speakers)), self.impostors.tests()
        return Models(models, self.raw_scores(models, cohort) if cohort else None)

    def raw_scores(self, models: Arrays, tests: Sequence[Observation]) -> Array:
        scorer, everyone = self.pipeline.system.scorer, np.arange(len(next(iter(models.values()))))

        def fetch(indices: Array) -> Arrays:
            return {name: array[indices] for name, array in models.items()}

        blocks = batches(tests, TEST_BATCH)
        return np.hstack([score_matrix(scorer, self._scorer_model, fetch, everyone, block) for block in blocks])

    def score(self, speakers: Models, recordings: Sequence[Observation]) -> tuple[Array, Arrays]:
        """(speakers, recordings) scores, normalised if the system says so, and the recordings' labels."""
        tests, system, impostors = self.tests(recordings), self.pipeline.system, self.impostors
        raw, labels = self.raw_scores(speakers.arrays, tests), label_table(map(labels_of, tests))
        if not system.chosen("norm"):
            return raw, labels
        t = self.raw_scores(impostors.models, tests) if impostors.models else None
        blocks = {name: x for name, x in (("z", speakers.z), ("t", t), ("zt", impostors.zt)) if x is not None}
        cohort = Cohort(system.chosen("norm"), system.slots["cohort"], impostors.test_labels, impostors.model_labels)
        model_index, test_index = np.indices(raw.shape).reshape(2, -1)
        return cohort.normalise(raw.ravel(), model_index, test_index, blocks, labels).reshape(raw.shape), labels

    @cached_property
    def _scorer_model(self) -> object:
        return Chain.prepare([*self.pipeline.shared(), self.pipeline.scorer], self.fitted).models[-1]
