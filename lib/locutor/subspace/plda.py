"""Two-covariance PLDA: a vector is its speaker's, from N(mean, B), plus its session's, from N(0, W) (Ioffe 2006)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from locutor.arrays import Array, Arrays, slices
from locutor.subspace.covariance import Covariance
from locutor.subspace.projections import between_covariance, paired_products, speaker_means, wccn

BLOCK = 256  # vectors that stay in cache
REPAYING = 8  # vectors for each dimension, from which one matrix for all the steps is the quicker way


@dataclass(frozen=True)
class Plda:
    mean: Array
    whitening: Covariance  # W^-1/2
    between: Covariance  # B, once W is the identity

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Plda":
        parts = (Covariance(arrays[f"{name}_axes"], arrays[f"{name}_values"]) for name in ("whitening", "between"))
        return cls(arrays["mean"], *parts)

    def arrays(self) -> Arrays:
        return {"mean": self.mean, **self.whitening.arrays("whitening_"), **self.between.arrays("between_")}

    def log_ratios(
        self,
        means: Array,
        counts: Array,
        tests: Array,
        test_index: Array | None = None,
        model_index: Array | None = None,
    ) -> Array:
        """(speakers, tests) log-likelihood ratios, for speakers given by the mean of `counts` vectors.

        With `test_index`, the result has a ratio for each of its entries, against the speaker that `model_index` names,
        or else against each speaker in turn. Once whitened, a ratio is log N(test; the speaker's posterior mean,
        I + its covariance) - log N(test; 0, I + B), and all these matrices are diagonal on the axes of B.
        """
        sizes, kinds = np.unique(counts, return_inverse=True)
        between, directions = self._variances
        posterior = between / (sizes[:, None] * between + 1)  # (sizes, coordinates)
        same, different = 1 / (1 + posterior), 1 / (1 + between)  # the two precisions
        gains = sizes[:, None] * posterior  # from a speaker's mean to their posterior mean
        slopes, of_speaker = self._coordinates(means, same * gains**2)
        tests, of_test = self._coordinates(tests, different - same)
        of_speaker = (np.log(same / different) @ directions)[kinds] - of_speaker[kinds, np.arange(len(kinds))]
        slopes *= (same * gains).astype(slopes.dtype)[0 if len(sizes) == 1 else kinds]
        if test_index is None:
            return slopes @ tests.T + (of_speaker[:, None] + of_test[kinds]) / 2
        models = np.arange(len(means)) if model_index is None else model_index
        products = paired_products(slopes, tests, models, test_index)
        return products + (of_speaker[models] + of_test[kinds[models], test_index]) / 2

    @cached_property
    def _variances(self) -> tuple[Array, Array]:
        """Of B in each coordinate, and how many directions each stands for."""
        (kept, size), values = self.between.axes.shape, self.between.values
        rest = size if kept < size else 0
        return np.r_[values[:-1], [values[-1]] * rest], np.r_[np.ones(kept), np.full(rest, 1 - kept / size)]

    def _coordinates(self, vectors: Array, weights: Array) -> tuple[Array, Array]:
        """Whitened vectors along the axes of B, and sums of their squares under each row of `weights`."""
        size = vectors.shape[1]
        many = len(vectors) > REPAYING * size
        precision = np.result_type(vectors, np.float32) if many else np.float64
        matrix, weights = self._on_axes(np.eye(size)).astype(precision) if many else None, weights.astype(precision)
        found, squares = np.empty((len(vectors), weights.shape[1]), precision), np.empty((len(weights), len(vectors)))
        for block in slices(len(vectors), BLOCK):
            centred = np.subtract(vectors[block], self.mean, dtype=precision)
            found[block] = self._on_axes(centred) if matrix is None else centred @ matrix
            squares[:, block] = weights @ np.square(found[block]).T
        return found, squares

    def _on_axes(self, centred: Array) -> Array:
        """Where the axes are fewer than the dimensions, what they leave of each vector follows whole."""
        white, axes = self.whitening.times(centred), self.between.axes
        along = white @ axes.T
        return along if len(axes) == axes.shape[1] else np.hstack([along, white - along @ axes])


def train_plda(vectors: Array, speakers: Array, within_shrinkage: float, between_shrinkage: float) -> Plda:
    """Estimates by moments: the spread of the speakers' means, less the share of it that their sessions explain."""
    means, owners = speaker_means(vectors, speakers)
    whitening, explained = wccn(vectors, speakers, within_shrinkage), np.mean(1 / np.bincount(owners))
    spread = between_covariance(whitening.times(vectors), speakers)
    between = spread.mapped(lambda variance: np.maximum(variance - explained, 0))
    return Plda(means.mean(axis=0), whitening, between.shrunk(between_shrinkage))
