"""Factor analysis of mean supervectors, M = m + Tw with w ~ N(0, I) (RT_051 eq. 16; Kenny et al. 2005).

Eigenchannels, eigenvoices and i-vectors are this one model, trained on different statistics. Supervectors and loadings
are measured from the UBM's means in units of its deviations, which removes the covariances from every formula.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from locutor.arrays import Array
from locutor.gmm.mixture import Mixture
from locutor.subspace import packed

BATCH = 256  # utterances in one matrix product
INITIAL_DEVIATION = 0.1  # of a supervector's components under the random loadings from which EM starts
RIDGE = 1e-3  # in frames: it keeps the loadings of a Gaussian that saw no speech at zero


@dataclass(frozen=True)
class Centred:
    """Baum-Welch statistics about the UBM's means (RT_051 eq. 17, 19), in units of its deviations."""

    counts: Array  # (utterances, gaussians) float32
    sums: Array  # (utterances, gaussians, dimensions) float32

    @classmethod
    def about(cls, ubm: Mixture, counts: Array, sums: Array) -> "Centred":
        counts = np.asarray(counts, np.float32)
        centred = counts[..., None] * -ubm.means.astype(np.float32)
        centred += sums
        centred /= ubm.deviations.astype(np.float32)
        return cls(counts, centred)

    def __getitem__(self, rows: slice | Array) -> "Centred":
        return Centred(self.counts[rows], self.sums[rows])

    def batches(self) -> list["Centred"]:
        return [self[start : start + BATCH] for start in range(0, len(self.counts), BATCH)]

    def without(self, offsets: Array) -> "Centred":
        """The statistics about means that have moved by `offsets`."""
        return Centred(self.counts, self.sums - self.counts[..., None] * offsets)

    def map_offsets(self, relevance: float | Array) -> Array:
        """The posterior mean of an offset Dz, where D^2 = 1 / relevance: this is relevance MAP."""
        return self.sums / (self.counts + relevance)[..., None]

    def discounted(self, relevance: float | Array) -> "Centred":
        """What the statistics still say about other factors once an unknown offset Dz is integrated out."""
        share = relevance / (self.counts + relevance)
        return Centred(self.counts * share, self.sums * share[..., None])


@dataclass(frozen=True)
class Subspace:
    loadings: Array  # (gaussians, dimensions, rank) float32

    @property
    def rank(self) -> int:
        return self.loadings.shape[2]

    @property
    def matrix(self) -> Array:
        """T, as (gaussians * dimensions, rank)."""
        return self.loadings.reshape(-1, self.rank)

    @cached_property
    def grams(self) -> Array:
        """Each Gaussian's T'T, packed."""
        grams = np.empty((len(self.loadings), self.rank * (self.rank + 1) // 2), np.float32)
        for gram, block in zip(grams, self.loadings, strict=True):
            gram[:] = packed.pack(block.T @ block)
        return grams

    def evidence(self, stats: Centred) -> tuple[Array, Array]:
        """Each utterance's packed posterior precision I + T'NT, and its T'F."""
        precisions = stats.counts @ self.grams
        precisions += packed.identity(self.rank)
        return precisions, stats.sums.reshape(len(precisions), -1) @ self.matrix

    def factors(self, stats: Centred) -> Array:
        """(utterances, rank) posterior means (RT_051 eq. 20)."""
        pairs = (pair for batch in stats.batches() for pair in zip(*self.evidence(batch), strict=True))
        return np.array([packed.solve(packed.factorise(precision, self.rank), linear) for precision, linear in pairs])

    def offsets(self, factors: Array) -> Array:
        """(utterances, gaussians, dimensions) Tw."""
        return (factors @ self.matrix.T).reshape(len(factors), *self.loadings.shape[:2])


def train_subspace(
    batches: Callable[[], Iterable[Centred]], rank: int, iterations: int, rng: np.random.Generator
) -> Subspace:
    """EM from random loadings. `batches` streams the statistics afresh for each iteration."""
    shape = next(iter(batches())).sums.shape[1:]
    subspace = Subspace(rng.standard_normal((*shape, rank), np.float32) * (INITIAL_DEVIATION / rank**0.5))
    for _ in range(iterations):
        subspace = improve(subspace, batches())
    return subspace


def improve(subspace: Subspace, batches: Iterable[Centred]) -> Subspace:
    """One iteration of EM, then the minimum-divergence step, which rescales T so that the prior fits the factors."""
    rank, utterances = subspace.rank, 0
    weighted = np.zeros_like(subspace.grams)  # for each Gaussian, the sum of N E[ww']
    crossed = np.zeros_like(subspace.matrix)  # the sum of F E[w]'
    spread = np.zeros(weighted.shape[1])  # the sum of E[ww']
    for batch in batches:
        means, moments = _posterior_moments(subspace, batch)
        weighted += batch.counts.T @ moments
        crossed += batch.sums.reshape(len(means), -1).T @ means
        spread += moments.sum(axis=0)
        utterances += len(means)
    weighted += RIDGE * packed.identity(rank)
    for moment, block in zip(weighted, crossed.reshape(subspace.loadings.shape), strict=True):
        block[:] = packed.solve(packed.factorise(moment, rank), block.T).T
    root = np.linalg.cholesky(packed.unpack(spread / utterances, rank)).astype(np.float32)
    return Subspace((crossed @ root).reshape(subspace.loadings.shape))


def _posterior_moments(subspace: Subspace, stats: Centred) -> tuple[Array, Array]:
    """E[w] and packed E[ww'] of each utterance, written over its evidence."""
    moments, means = subspace.evidence(stats)
    for moment, mean in zip(moments, means, strict=True):
        factor = packed.factorise(moment, subspace.rank)
        mean[:] = packed.solve(factor, mean)
        moment[:] = packed.add_outer(packed.invert(factor, subspace.rank), mean)
    return means, moments
