"""Maximum-likelihood linear regression: one affine transform that moves every mean of a mixture."""

import numpy as np

from locutor.arrays import Array
from locutor.gmm.mixture import Mixture


def mllr_transform(ubm: Mixture, counts: Array, sums: Array, prior: float) -> Array:
    """The (dimensions, dimensions + 1) transform [A b] under which means A m + b best explain the statistics.

    With diagonal covariances each row is a weighted regression of its own (Leggetter and Woodland 1995). It is shrunk
    towards the identity by `prior` frames' worth of the UBM's own speech, each mapped to itself, so any `prior` above
    zero gives an answer however few the frames or the Gaussians.
    """
    dimensions = ubm.means.shape[1]
    extended = _extended(ubm.means)
    precisions = 1 / ubm.variances.T  # (dimensions, gaussians)
    weighted = (precisions * (counts + prior * ubm.weights))[:, None, :] * extended.T
    grams = weighted @ extended  # (dimensions, dimensions + 1, dimensions + 1)
    diagonal = np.arange(dimensions)
    grams[:, diagonal, diagonal] += prior * (precisions * ubm.weights) @ ubm.variances
    residuals = (precisions * (sums - counts[:, None] * ubm.means).T) @ extended
    return np.eye(dimensions, dimensions + 1) + np.linalg.solve(grams, residuals[..., None])[..., 0]


def transform_means(ubm: Mixture, transform: Array) -> Array:
    """The (gaussians, dimensions) means under a transform [A b]."""
    return _extended(ubm.means) @ transform.T


def _extended(means: Array) -> Array:
    return np.hstack([means, np.ones((len(means), 1))])
