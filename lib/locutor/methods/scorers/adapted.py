"""Other ways to adapt the UBM to a speaker. The models are scored as MAP's are."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from locutor.arrays import Array, Arrays
from locutor.errors import Caveat
from locutor.gmm.adaptation import adapt_means
from locutor.gmm.extended_map import correlated_directions, extended_means
from locutor.gmm.mixture import Mixture
from locutor.gmm.mllr import mllr_transform, transform_means
from locutor.methods.facts import Observation
from locutor.methods.registry import register
from locutor.methods.scorers.gmm import Map, pooled
from locutor.methods.step import Background, Shared


@register("scorer", "mllr")
class Mllr(Map):
    """MLLR: one affine transform of all the UBM's means for each speaker (Leggetter and Woodland 1995)."""

    prior: PositiveFloat = Field(100, description="frames' worth of pull towards the identity")
    then_map: bool = Field(False, description="follow with MAP from the transformed means, at `relevance`")

    def enrol(self, speakers: Sequence[Sequence[Observation]], ubm: Mixture) -> Arrays:
        statistics = zip(pooled(speakers, "counts"), pooled(speakers, "sums"), strict=True)
        return {"means": np.array([self._means(ubm, *each) for each in statistics], np.float32)}

    def _means(self, ubm: Mixture, counts: Array, sums: Array) -> Array:
        means = transform_means(ubm, mllr_transform(ubm, counts, sums, self.prior))
        return adapt_means(replace(ubm, means=means), counts, sums, self.relevance) if self.then_map else means


@dataclass(frozen=True)
class CorrelatedUbm(Mixture):
    directions: Array  # (rank, gaussians, dimensions)


@register("scorer", "extended-map")
class ExtendedMap(Map):
    """Extended MAP: means that are correlated as they are among the background speakers (Lasry and Stern 1984)."""

    rank: PositiveInt = Field(40, description="of the correlated part of the prior")

    learns_from = ("counts", "sums", "ubm", "label:speaker")

    def fit(self, background: Background) -> Arrays:
        counts, sums = dict[str, Array](), dict[str, Array]()
        for each in background:
            speaker = each["label:speaker"]
            counts[speaker] = counts.get(speaker, 0) + each["counts"]
            sums[speaker] = sums.get(speaker, 0) + each["sums"]
        if len(counts) < self.rank:
            caveat = f"Extended MAP has rank {len(counts)}, not {self.rank}: there are no more background speakers."
            warnings.warn(caveat, Caveat, stacklevel=1)
        occupied, summed = (np.array([column[speaker] for speaker in sorted(column)]) for column in (counts, sums))
        directions = correlated_directions(background.shared["ubm"], occupied, summed, self.relevance, self.rank)
        return {"directions": directions.astype(np.float32)}

    def prepare(self, arrays: Arrays, shared: Shared) -> CorrelatedUbm:
        return CorrelatedUbm(**shared["ubm"].arrays(), directions=arrays["directions"])

    def enrol(self, speakers: Sequence[Sequence[Observation]], ubm: CorrelatedUbm) -> Arrays:  # type: ignore[override]
        statistics = zip(pooled(speakers, "counts"), pooled(speakers, "sums"), strict=True)
        means = [extended_means(ubm, ubm.directions, *each, self.relevance) for each in statistics]
        return {"means": np.array(means, np.float32)}
