"""Speakers as adapted Gaussian mixtures, scored frame by frame."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from locutor.arrays import Array, Arrays
from locutor.gmm.adaptation import adapt_means
from locutor.gmm.mixture import Mixture
from locutor.gmm.scoring import corrections, log_ratio_table
from locutor.methods.facts import Observation
from locutor.methods.registry import register
from locutor.methods.step import Scorer, Shared


def pooled(speakers: Sequence[Sequence[Observation]], fact: str) -> Array:
    """A statistic summed over each speaker's utterances."""
    return np.array([sum(utterance[fact] for utterance in utterances) for utterances in speakers])


@register("scorer", "map")
class Map(Scorer):
    """GMM-UBM: MAP-adapted means, and the likelihood ratio against the UBM over each frame's best Gaussians."""

    relevance: PositiveFloat = 10
    top: PositiveInt = Field(10, description="Gaussians scored in each frame")

    needs: ClassVar[tuple[str, ...]] = ("frames", "ubm")
    enrols_from = ("counts", "sums", "ubm")

    def prepare(self, arrays: Arrays, shared: Shared) -> Mixture:
        return shared["ubm"]

    def enrol(self, speakers: Sequence[Sequence[Observation]], ubm: Mixture) -> Arrays:
        means = adapt_means(ubm, pooled(speakers, "counts"), pooled(speakers, "sums"), self.relevance)
        return {"means": means.astype(np.float32)}

    def score(self, enrolled: Arrays, tests: Sequence[Observation], ubm: Mixture) -> Array:
        return log_ratio_table(ubm, corrections(ubm, enrolled["means"]), [test["frames"] for test in tests], self.top)
