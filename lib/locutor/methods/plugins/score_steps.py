"""Plain functions and classes as cohort selectors, score normalisations and calibrations."""

from collections.abc import Sequence

import numpy as np

from locutor.arrays import Array, Arrays
from locutor.methods.plugins.checks import marks, numbers
from locutor.methods.plugins.plain import Plain
from locutor.methods.plugins.user_code import MODEL, RANDOM
from locutor.methods.score_step import ScoredTrials
from locutor.scores.normalisation import CohortScores

OF_TESTS = "test_"  # a selector's parameter `snr_db` is the impostors' label, and `test_snr_db` the tests'
NORM_INPUTS = ("scores", "model_index", "test_index", "z", "t", "zt")


class PlainSelector(Plain):
    def inputs(self) -> set[str]:
        return {f"label:{name.removeprefix(OF_TESTS)}" for name in self.user_code.inputs("apply") if name != RANDOM}

    def choose(self, members: Arrays, tests: Arrays) -> Array:
        values = {**members, **{OF_TESTS + name: x for name, x in tests.items()}, RANDOM: self._generator()}
        chosen = self._instance().call("apply", values)
        shape = (len(tests["id"]), len(members["id"])) if np.ndim(chosen) == 2 else (len(members["id"]),)
        return np.atleast_2d(marks(self.user_code, chosen, "the impostors to keep", shape))


class PlainNorm(Plain):
    def apply(self, scores: CohortScores) -> Array:
        normalised = self._instance().call("apply", vars(scores) | {"scores": scores.raw})
        return numbers(self.user_code, normalised, "the scores", scores.raw.shape)


class PlainCalibrator(Plain):
    """Its parameters are `scores`, labels of the tests, and in `fit` also `target`. Each has a row for each trial."""

    def inputs(self) -> set[str]:
        return {f"label:{name}" for name in self._labels()}

    def fit(self, trials: Sequence[ScoredTrials], target: Array) -> Arrays:
        if "fit" not in self.user_code.functions:
            return {}
        parts = list(map(self._values, trials))
        values = {name: np.concatenate([each[name] for each in parts]) for name in parts[0]}
        return self._instance().learn({**values, "target": target, RANDOM: self._generator()})

    def apply(self, trials: ScoredTrials, model: Arrays) -> Array:
        ratios = self._instance(model).call("apply", {**self._values(trials), RANDOM: self._generator()})
        return numbers(self.user_code, ratios, "the ratios", trials.test_index.shape)

    def _labels(self) -> set[str]:
        names = {*self.user_code.inputs("apply"), *set(self.user_code.inputs("fit")) - {"target"}}
        return names - {"scores", MODEL, RANDOM}

    def _values(self, trials: ScoredTrials) -> Arrays:
        labels = {name: trials.tests[name][trials.test_index] for name in self._labels()}
        return {"scores": trials.scores.mean(axis=1), **labels}
