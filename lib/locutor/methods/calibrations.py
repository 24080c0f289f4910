"""Calibration and fusion, trained on development trials."""

from typing import Any, Literal

import numpy as np
from pydantic import Field

from locutor.arrays import Array, Arrays
from locutor.options import Options
from locutor.scores.calibration import Calibration, fit_logistic, with_qualities

# Each measure is bounded, so that a recording unlike any in training cannot push the ratio without limit.
QUALITIES = {
    "estimated_snr_db": lambda snr_db: np.clip(snr_db, 0, 35),
    "speech_seconds": lambda seconds: np.log(np.clip(seconds, 1, 15)),
}


class Logistic(Options):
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
    seed: int = Field(0, description="added to the seeds of those corruptions")

    def inputs(self) -> set[str]:
        return {f"label:{label}" for label in self.quality}

    def terms(self, scores: Array, tests: Arrays, test_index: Array) -> Array:
        """The regression's inputs, from (trials, members) scores and the labels of the tests."""
        combined = scores if self.weights == "learnt" else scores.mean(axis=1, keepdims=True)
        return with_qualities(combined, [QUALITIES[label](tests[label][test_index]) for label in self.quality])

    def fit(self, terms: Array, target: Array) -> Calibration:
        return fit_logistic(terms, target, self.prior)


CALIBRATIONS = {"logistic": Logistic}
