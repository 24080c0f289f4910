"""A mixture of Gaussians with diagonal covariances."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from locutor.arrays import Array
from locutor.kernels import kernel


@dataclass(frozen=True)
class Mixture:
    weights: Array  # (gaussians,)
    means: Array  # (gaussians, dimensions)
    variances: Array  # (gaussians, dimensions)

    def arrays(self) -> Mapping[str, Array]:
        return {"weights": self.weights, "means": self.means, "variances": self.variances}

    @cached_property
    def deviations(self) -> Array:
        return np.sqrt(self.variances)

    @cached_property
    def centre(self) -> Array:
        """The overall mean. Frames are measured from it, which keeps their squares accurate in float32."""
        return (self.weights @ self.means).astype(np.float32)

    @cached_property
    def natural_by_dimension(self) -> Array:
        """(gaussians, 3 * dimensions + 1): the coefficients of x, x^2 and 1 in each dimension, then the log weight."""
        means = self.means - self.centre
        constants = -0.5 * (means**2 / self.variances + np.log(2 * np.pi * self.variances))
        parts = [means / self.variances, -0.5 / self.variances, constants, np.log(self.weights)[:, None]]
        return np.hstack(parts).astype(np.float32)

    @cached_property
    def natural(self) -> Array:
        """(gaussians, 2 * dimensions + 1): the coefficients of [x, x^2, 1] in each weighted log density."""
        varying, constants = np.hsplit(self.natural_by_dimension, [2 * self.means.shape[1]])
        return np.hstack([varying, constants.sum(axis=1, keepdims=True)])

    @cached_property
    def natural_transposed(self) -> Array:
        return np.ascontiguousarray(self.natural.T)

    def expand(self, frames: Array) -> Array:
        """[x, x^2, 1] of each frame, measured from the centre."""
        return _expand(np.ascontiguousarray(frames, np.float32), self.centre)

    def log_densities(self, frames: Array, mask: Array | None = None) -> Array:
        """(gaussians, frames) log of weight times density. Components whose `mask` is 0 are marginalised out."""
        terms = self.expand(frames)
        if mask is None:
            return self.natural @ terms.T
        masked = np.hstack([terms[:, :-1] * np.tile(mask, 2), mask, terms[:, -1:]], dtype=np.float32)
        return self.natural_by_dimension @ masked.T


@kernel
def _expand(frames: Array, centre: Array) -> Array:
    dimensions = len(centre)
    terms = np.empty((len(frames), 2 * dimensions + 1), np.float32)
    for t in range(len(frames)):
        linear, squares = terms[t, :dimensions], terms[t, dimensions:]
        for d in range(dimensions):
            linear[d] = frames[t, d] - centre[d]
            squares[d] = linear[d] * linear[d]
        squares[dimensions] = 1
    return terms
