"""Linear maps that play down how one speaker's vectors vary: NAP, WCCN and LDA."""

import numpy as np

from locutor.arrays import Array, slices
from locutor.subspace.covariance import MOST_AXES, Covariance

GATHERED = 30_000  # numbers that are copied at a time, so that they stay in cache


def unit_length(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.finfo(np.float32).tiny)


def speaker_means(vectors: Array, speakers: Array) -> tuple[Array, Array]:
    """Each speaker's mean, and the row of those means that belongs to each vector."""
    _, owners, counts = np.unique(speakers, return_inverse=True, return_counts=True)
    groups = np.split(np.argsort(owners, kind="stable"), np.cumsum(counts)[:-1])
    return np.array([vectors[group].mean(axis=0) for group in groups]), owners


def within_covariance(vectors: Array, speakers: Array, most_axes: int = MOST_AXES) -> Covariance:
    means, owners = speaker_means(vectors, speakers)
    return Covariance.of(vectors - means[owners], len(vectors) - len(means), most_axes)


def between_covariance(vectors: Array, speakers: Array) -> Covariance:
    """The covariance of the speakers' means, in which every speaker counts the same."""
    means, _ = speaker_means(vectors, speakers)
    return Covariance.of(means - means.mean(axis=0), len(means) - 1)


def nap(vectors: Array, speakers: Array, rank: int) -> Covariance:
    """I - EE', where E holds the `rank` directions in which speakers differ most from themselves (RT_051 eq. 15)."""
    axes = within_covariance(vectors, speakers, rank).axes
    return Covariance(axes, np.append(np.zeros(len(axes)), 1))


def wccn(vectors: Array, speakers: Array, shrinkage: float) -> Covariance:
    """W^-1/2, after which an inner product is the kernel a' W^-1 b (Hatch et al. 2006)."""
    return within_covariance(vectors, speakers).shrunk(shrinkage).mapped(lambda variance: variance**-0.5)


def lda(vectors: Array, speakers: Array, dimensions: int, shrinkage: float) -> Array:
    """At most `dimensions` rows that maximise between- over within-speaker variance, and whiten the latter."""
    whitening = wccn(vectors, speakers, shrinkage)
    return whitening.times(between_covariance(whitening.times(vectors), speakers).axes[:dimensions])


def paired_products(left: Array, right: Array, left_index: Array, right_index: Array) -> Array:
    """The inner product of each pair of rows."""
    blocks = slices(len(left_index) or 1, max(GATHERED // left.shape[1], 1))
    return np.concatenate([np.vecdot(left[left_index[block]], right[right_index[block]]) for block in blocks])
