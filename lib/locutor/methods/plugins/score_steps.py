"""Plain functions and classes as cohort selectors, score normalisations and calibrations."""

from collections.abc import Sequence

import numpy as np

from locutor.arrays import Array, Arrays
from locutor.methods.plugins.plain import Plain
from locutor.methods.score_step import ScoredTrials
from locutor.scores.normalisation import CohortScores
from locutor.seeds import generator

OF_TESTS = "test_"  # a selector's parameter `snr_db` is the impostors' label, and `test_snr_db` the tests'


class PlainSelector(Plain):
    def inputs(self) -> set[str]:
        return {f"label:{name.removeprefix(OF_TESTS)}" for name in self.parameters("apply") if name != "rng"}

    def choose(self, members: Arrays, tests: Arrays) -> Array:
        values = {**members, **{OF_TESTS + name: x for name, x in tests.items()}}
        marks = self.call(self.instance(), "apply", values | {"rng": generator(vars(self).get("seed"), "cohort")})
        rows = len(tests["id"]) if np.ndim(marks) == 2 else 1
        return self.checked(np.atleast_2d(marks), "marks", (rows, len(members["id"]))).astype(bool)


class PlainNorm(Plain):
    """Its parameters are fields of `CohortScores`."""

    def apply(self, scores: CohortScores) -> Array:
        return self.checked(self.call(self.instance(), "apply", vars(scores)), "scores", scores.raw.shape)


class PlainCalibrator(Plain):
    """Its parameters are `scores`, labels of the tests, and in `fit` also `target`. Each has a row for each trial."""

    def inputs(self) -> set[str]:
        return {f"label:{name}" for name in self._labels()}

    def fit(self, trials: Sequence[ScoredTrials], target: Array) -> Arrays:
        if not self.parameters("fit"):
            return {}
        parts = list(map(self._values, trials))
        return self.learn(
            {name: np.concatenate([each[name] for each in parts]) for name in parts[0]} | {"target": target}
        )

    def apply(self, trials: ScoredTrials, model: Arrays) -> Array:
        ratios = self.call(self.instance(model), "apply", self._values(trials))
        return self.checked(ratios, "ratios", trials.test_index.shape)

    def _labels(self) -> set[str]:
        return {*self.parameters("apply"), *self.parameters("fit")} - {"scores", "target"}

    def _values(self, trials: ScoredTrials) -> Arrays:
        labels = {name: trials.tests[name][trials.test_index] for name in self._labels()}
        return {"scores": trials.scores.mean(axis=1), **labels}
