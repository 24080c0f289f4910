"""Raw scores of one shard of tests, on a list of trials or against every model."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from locutor.arrays import Array, Arrays, concatenate, take
from locutor.engine.stage import Demand, Ref, Runtime, Stage, Store
from locutor.engine.views import FittedLinks, View
from locutor.errors import Refusal
from locutor.methods.facts import Observation, label_table, labels_of
from locutor.methods.registry import name_of
from locutor.pipeline.scoring import Enrolled, Scoring

TRIAL_COST = 0.1  # in seconds of audio through a front end


@dataclass(frozen=True)
class RawScores:
    scores: Array  # (trials,), or (models, tests) where every model met every test
    tests: Arrays  # labels


@dataclass(frozen=True)
class Score(Stage[RawScores]):
    scorer: FittedLinks
    models: Mapping[int, Ref[Enrolled]]  # shards, by the index of their first model
    tests: View
    pairs: Ref[Array] | None  # (2, trials) indices of models and of tests; None for all pairs
    count: int  # of scores

    @property
    def demand(self) -> Demand:
        step, cost = self.scorer.links[-1].step, self.tests.seconds + TRIAL_COST * self.count
        return Demand("score", name_of(step), cost, memory_mb=step.memory_mb, neighbours=self.tests.origin)

    def run(self, runtime: Runtime) -> RawScores:
        size, labels = len(runtime.store.load(self.tests.rows)), []
        pairs = runtime.store.load(self.pairs) if self.pairs else np.indices((self.count // size, size)).reshape(2, -1)

        def tests() -> Iterator[Observation]:
            for test in self.tests.read(runtime):
                labels.append(labels_of(test))
                yield test

        scoring = Scoring.prepare(self.scorer.links, self.scorer.arrays(runtime.store))
        scores = scoring.trials(partial(self._gather, runtime.store), tests(), *pairs)
        if len(failed := pairs[1, ~np.isfinite(scores)]):
            raise Refusal(f"{len(failed)} scores are not finite, the first for the test '{labels[failed[0]]['id']}'.")
        return RawScores(scores if self.pairs else scores.reshape(-1, size), label_table(labels))

    def _gather(self, store: Store, indices: Array) -> Arrays:
        """A shard is mapped anew for each call, or the models that were ever touched would all stay in memory."""
        firsts, order = np.array(list(self.models)), np.argsort(indices, kind="stable")
        groups = np.split(indices[order], np.searchsorted(indices[order], firsts[1:]))
        shards = zip(self.models.items(), groups, strict=True)
        parts = [take(store.load(ref).arrays, own - first) for (first, ref), own in shards if len(own)]
        return take(concatenate(parts), np.argsort(order))
