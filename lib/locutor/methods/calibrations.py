"""Calibration and fusion, trained on development trials."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from pydantic import Field

from locutor.arrays import Array, Arrays
from locutor.methods.registry import register
from locutor.methods.score_step import Calibrator, DevelopmentCopy, ScoredTrials
from locutor.scores.calibration import Calibration, fit_logistic, with_qualities

# Each measure is bounded, so that a recording unlike any in training cannot push the ratio without limit.
QUALITIES = {
    "estimated_snr_db": lambda snr_db: np.clip(snr_db, 0, 35),
    "speech_seconds": lambda seconds: np.log(np.clip(seconds, 1, 15)),
}


@register("calibration", "logistic")
class Logistic(Calibrator):
    """Linear logistic regression on the scores of the system, or of a fusion's members (Brummer et al. 2007)."""

    prior: float = Field(0.5, gt=0, lt=1, description="the weight of target trials in training")
    weights: Literal["learnt", "equal"] = Field("learnt", description="of a fusion's members")
    quality: tuple[Literal["estimated_snr_db", "speech_seconds"], ...] = Field(
        (), description="measures of each test that may move the offset and the weights"
    )
    tests: tuple[Any, ...] | None = Field(
        None,
        min_length=1,
        description="corruptions of the development tests, one copy each, in place of the condition's",
    )

    def inputs(self) -> set[str]:
        return {f"label:{label}" for label in self.quality}

    def development_copies(self, same_session: bool) -> Sequence[DevelopmentCopy]:
        return [DevelopmentCopy(test=corruptions or "none") for corruptions in self.tests or ()]

    def fit(self, trials: Sequence[ScoredTrials], target: Array) -> Arrays:
        return vars(fit_logistic(np.vstack(list(map(self._terms, trials))), target, self.prior))

    def apply(self, trials: ScoredTrials, model: Arrays) -> Array:
        return Calibration(**model)(self._terms(trials))

    def _terms(self, trials: ScoredTrials) -> Array:
        scores = trials.scores if self.weights == "learnt" else trials.scores.mean(axis=1, keepdims=True)
        return with_qualities(scores, [QUALITIES[x](trials.tests[x][trials.test_index]) for x in self.quality])
