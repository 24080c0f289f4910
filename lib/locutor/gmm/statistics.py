"""The E-step: how much of some frames each Gaussian accounts for."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from locutor.arrays import Array
from locutor.gmm.mixture import Mixture
from locutor.kernels import fast_exp, kernel, largest

BLOCK = 256  # frames whose posteriors stay in cache
NEGLIGIBLE = np.float32(-30)  # nats below the best Gaussian; smaller posteriors would become slow denormal numbers


@dataclass(frozen=True)
class Statistics:
    """Baum-Welch statistics (RT_051 eq. 17-18). They add, so those of a set are the sum of those of its parts."""

    counts: Array  # (gaussians,)
    sums: Array  # (gaussians, dimensions)
    squares: Array  # (gaussians, dimensions)
    log_likelihood: float

    def __add__(self, other: Self) -> "Statistics":
        return Statistics(
            self.counts + other.counts,
            self.sums + other.sums,
            self.squares + other.squares,
            self.log_likelihood + other.log_likelihood,
        )


def accumulate(mixture: Mixture, frames: Array) -> Statistics:
    totals, log_likelihood = _weighted_terms(mixture.expand(frames), np.ascontiguousarray(mixture.natural.T))
    dimensions = frames.shape[1]
    sums, squares, counts = totals[:dimensions].T, totals[dimensions:-1].T, totals[-1]
    uncentred = sums + counts[:, None] * mixture.centre
    return Statistics(counts, uncentred, squares + (sums + uncentred) * mixture.centre, log_likelihood)


@kernel
def _weighted_terms(terms: Array, natural: Array) -> tuple[Array, float]:
    """(terms, gaussians) sums of each frame's terms under its posteriors, and the total log-likelihood."""
    totals = np.zeros(natural.shape, np.float64)
    partial = np.empty_like(natural)
    posteriors = np.empty((BLOCK, natural.shape[1]), np.float32)
    scaled = np.empty((BLOCK, terms.shape[1]), np.float32)
    log_likelihood = 0.0
    for start in range(0, len(terms), BLOCK):
        block = terms[start : start + BLOCK]
        size = len(block)
        np.dot(block, natural, posteriors[:size])
        for t in range(size):
            best, total = _exponentiate(posteriors[t])
            log_likelihood += best + np.log(total)
            for k in range(block.shape[1]):  # dividing the terms is cheaper than dividing the posteriors
                scaled[t, k] = block[t, k] / total
        np.dot(scaled[:size].T, posteriors[:size], partial)
        for k in range(len(totals)):
            for g in range(natural.shape[1]):
                totals[k, g] += partial[k, g]
    return totals, log_likelihood


@kernel
def _exponentiate(row: Array) -> tuple[np.float32, np.float32]:
    """Replace log densities by densities relative to the largest. Returns that largest, and their sum."""
    best, total = largest(row), np.float32(0)
    for g in range(len(row)):
        row[g] = fast_exp(max(row[g] - best, NEGLIGIBLE))
        total += row[g]
    return best, total
