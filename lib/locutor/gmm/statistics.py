"""The E-step: how much of some frames each Gaussian accounts for."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from threadpoolctl import threadpool_info

from locutor.arrays import Array
from locutor.gmm.mixture import Mixture
from locutor.gmm.shortlist import SHORTLIST_BLOCK, Shortlisted
from locutor.kernels import compiled, fast_exp, kernel, largest

BLOCK = 256  # frames whose posteriors stay in cache
AVX512_KERNELS = ("SkylakeX", "Cooperlake", "SapphireRapids")
LEAST_COUNT = 1e-13  # about what a negligible Gaussian gets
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
    counts, sums, rest, log_likelihood = _moments(mixture, frames, 2)
    counts, sums, rest = (each.astype(np.float64, copy=False) for each in (counts, sums, rest))
    uncentred = sums + counts[:, None] * mixture.centre
    return Statistics(counts, uncentred, rest + (sums + uncentred) * mixture.centre, log_likelihood)


def counts_and_sums(mixture: Mixture, frames: Array) -> tuple[Array, Array]:
    """The statistics without the squares, which adapting means does not need, in float32. No count is 0."""
    counts, sums, _, _ = _moments(mixture, frames, 1)
    counts, sums = counts.astype(np.float32), _uncentred(counts, sums, mixture.centre)
    unmet = np.flatnonzero(counts == 0)  # by any shortlist
    counts[unmet], sums[unmet] = LEAST_COUNT, LEAST_COUNT * mixture.means[unmet]
    return counts, sums


def _moments(mixture: Mixture, frames: Array, order: int) -> tuple[Array, Array, Array, float]:
    """Counts, sums, and for `order` 2 squares, about the mixture's centre; then the log-likelihood."""
    dimensions = frames.shape[1]
    if isinstance(mixture, Shortlisted) and mixture.has_families:
        totals, log_likelihood = _shortlisted_terms(mixture, frames, order * dimensions)
    else:
        terms, natural = mixture.expand(frames), mixture.natural_transposed
        totals, log_likelihood = _weighted_terms(terms, natural, order * dimensions, _block(natural.size))
    return totals[-1], totals[:dimensions].T, totals[dimensions:-1].T, log_likelihood


def _shortlisted_terms(mixture: Shortlisted, frames: Array, kept: int) -> tuple[Array, float]:
    """As `_weighted_terms`, but in float32."""
    wanted, log_likelihood = np.append(np.arange(kept), 2 * frames.shape[1]), 0.0
    totals = np.zeros((len(mixture.weights), kept + 1), np.float32)
    for start in range(0, len(frames), SHORTLIST_BLOCK):
        terms = mixture.expand(frames[start : start + SHORTLIST_BLOCK])
        posteriors = mixture.member_densities(terms, chosen := mixture.choose(terms))
        log_likelihood += _normalise(posteriors)
        mixture.add_terms(terms, chosen, posteriors, wanted, totals)
    return totals.T, log_likelihood


@cache
def _block(parameters: int) -> int:
    """Frames per product. With AVX-512, OpenBLAS is a sixth faster on products of up to a million operations."""
    has_avx512 = any(library.get("architecture") in AVX512_KERNELS for library in threadpool_info())
    small = 1_000_000 // parameters // 12 * 12
    return min(small, BLOCK) if has_avx512 and small >= 24 else BLOCK


@kernel
def _weighted_terms(terms: Array, natural: Array, kept: int, step: int) -> tuple[Array, float]:
    """(kept + 1, gaussians) sums of each frame's first terms and of 1 under its posteriors, and the log-likelihood."""
    gaussians = natural.shape[1]
    totals, partial = np.zeros((kept + 1) * gaussians), np.empty((kept + 1, gaussians), np.float32)
    posteriors, scaled = np.empty((step, gaussians), np.float32), np.empty((step, kept + 1), np.float32)
    log_likelihood, flat = 0.0, partial.ravel()
    for start in range(0, len(terms), step):
        block = terms[start : start + step]
        size = len(block)
        np.dot(block, natural, posteriors[:size])
        for t in range(size):
            best, total = _exponentiate(posteriors[t])
            log_likelihood += best + np.log(total)
            scaled[t, kept] = share = np.float32(1) / total  # scaling the terms is cheaper than scaling the posteriors
            for k in range(kept):
                scaled[t, k] = block[t, k] * share
        np.dot(scaled[:size].T, posteriors[:size], partial)
        for i in range(len(flat)):
            totals[i] += flat[i]
    return totals.reshape(partial.shape), log_likelihood


@compiled()
def _uncentred(counts: Array, sums: Array, centre: Array) -> Array:
    found = np.empty(sums.shape, np.float32)
    for g in range(len(counts)):
        for d in range(len(centre)):
            found[g, d] = sums[g, d] + counts[g] * centre[d]
    return found


@kernel
def _normalise(densities: Array) -> float:
    """Replace (frames, any) log densities by posteriors. Returns the log-likelihood."""
    log_likelihood = 0.0
    for t in range(len(densities)):
        row = densities[t]
        best, total = _exponentiate(row)
        log_likelihood += best + np.log(total)
        share = np.float32(1) / total
        for g in range(len(row)):
            row[g] *= share
    return log_likelihood


@kernel
def _exponentiate(row: Array) -> tuple[np.float32, np.float32]:
    """Replace log densities by densities relative to the largest. Returns that largest, and their sum."""
    best, total = largest(row), np.float32(0)
    for g in range(len(row)):
        row[g] = fast_exp(max(row[g] - best, NEGLIGIBLE))
        total += row[g]
    return best, total
