"""Linear transforms of frames that keep the directions in which their classes differ."""

from dataclasses import dataclass

import numpy as np
import scipy

from locutor.arrays import Array

RIDGE = 1e-6  # of the mean variance: features may be constant, or depend linearly on one another


@dataclass(frozen=True)
class Scatter:
    """The spread of some frames within each class, and overall."""

    shares: Array  # (classes,), summing to one
    covariances: Array  # (classes, dimensions, dimensions)
    total: Array  # (dimensions, dimensions)

    @property
    def within(self) -> Array:
        return np.tensordot(self.shares, self.covariances, 1)


def class_scatter(frames: Array, classes: Array, smoothing: float = 0) -> Scatter:
    """Each class's covariance is drawn towards the pooled one, which counts as `smoothing` frames."""
    names, counts = np.unique(classes, return_counts=True)
    own = Scatter(
        counts / len(frames), np.array([_covariance(frames[classes == c]) for c in names]), _covariance(frames)
    )
    trust = (counts / (counts + smoothing))[:, None, None]
    ridge = RIDGE * (own.total.diagonal().mean() or 1) * np.eye(frames.shape[1])
    return Scatter(own.shares, trust * own.covariances + (1 - trust) * own.within + ridge, own.total + ridge)


def lda(scatter: Scatter) -> Array:
    """Fisher's directions as columns, the most discriminant first, each with unit variance within the classes."""
    return scipy.linalg.eigh(scatter.total, scatter.within)[1][:, ::-1]


def hlda(scatter: Scatter, kept: int, start: Array, iterations: int = 20) -> Array:
    """The square transform under which the frames are likeliest (Kumar and Andreou 1998).

    In its first `kept` columns each class is a diagonal Gaussian, and in the rest all classes are the same one. With
    every column kept this is the semi-tied transform. Columns are updated in turn, as in Gales 1999.
    """
    transform = start
    for _ in range(iterations):
        transform = _most_useful_first(scatter, transform)
        for i in range(len(transform)):
            column = transform[:, i]
            shares, covariances = (scatter.shares, scatter.covariances) if i < kept else (1, scatter.total[None])
            gram = np.tensordot(shares / (covariances @ column @ column), covariances, 1)
            cofactors = np.linalg.inv(transform)[i]
            direction = np.linalg.solve(gram, cofactors)
            transform[:, i] = direction / np.sqrt(direction @ cofactors)
    return transform


def _most_useful_first(scatter: Scatter, transform: Array) -> Array:
    """Sort the columns by the likelihood that classes add. Without this, HLDA stays with the start's choice of them."""
    within = np.einsum("cdk,dk->ck", scatter.covariances @ transform, transform)
    total = np.einsum("dk,dk->k", scatter.total @ transform, transform)
    return transform[:, np.argsort(scatter.shares @ np.log(within / total), kind="stable")]


def _covariance(frames: Array) -> Array:
    centred = frames - frames.mean(axis=0, dtype=np.float64)
    return centred.T @ centred / len(frames)
