"""Bounded and soft marginalisation: likelihood ratios of mean-adapted models, given evidence about each cell.

The bound makes a model's likelihood non-linear in its means, so no matrix product gives it. The best Gaussians are
still chosen once per frame, and each cell is then evaluated for many models at once, on the vector axis.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from locutor.arrays import Array
from locutor.gmm.mixture import Mixture
from locutor.gmm.scoring import select_best
from locutor.kernels import fast_exp, kernel
from locutor.missing.evidence import Evidence, Gaussians, cell_log_likelihood

LANES = 64  # models evaluated together; a fixed count lets the compiler unroll, and keeps scores independent of it


@dataclass(frozen=True)
class Models:
    """A UBM and the means of speakers adapted from it."""

    ubm: Gaussians
    means: Array  # (groups, gaussians, bands, LANES)
    count: int

    @classmethod
    def of(cls, ubm: Mixture, means: Array) -> Self:
        """From (models, gaussians, bands) means."""
        padded = np.pad(means, ((0, -len(means) % LANES), (0, 0), (0, 0)))
        groups = padded.reshape(-1, LANES, *means.shape[1:]).transpose(0, 2, 3, 1)
        return cls(Gaussians.of(ubm), np.ascontiguousarray(groups, np.float32), len(means))

    def log_ratios(self, evidence: Evidence, top: int) -> Array:
        """(models,) mean log-likelihood ratio per frame against the UBM, over each frame's `top` Gaussians."""
        total = sum(self._summed_log_ratios(block, top) for block in evidence.blocks())
        return np.asarray(total)[: self.count] / len(evidence.values)

    def _summed_log_ratios(self, evidence: Evidence, top: int) -> Array:
        ubm, likelihoods = self.ubm, self.ubm.log_likelihoods(evidence)
        best = select_best(likelihoods, top)
        log_evidence = np.take_along_axis(likelihoods, best.gaussians, axis=0) - best.log_posteriors
        starts = ubm.log_weights[best.gaussians] - log_evidence
        order = np.argsort(best.gaussians.astype(np.int16), axis=None, kind="stable")  # each mean is fetched once
        pairs = best.gaussians.ravel()[order], order % len(evidence.values), starts.ravel()[order]
        cells = evidence.values, evidence.bounds, evidence.log_odds
        ratios = [_likelihood_ratios(group, ubm.scales, ubm.log_peaks, pairs, *cells) for group in self.means]
        return np.log(np.hstack(ratios)).sum(axis=0, dtype=np.float64)


@kernel
def _likelihood_ratios(
    means: Array, scales: Array, log_peaks: Array, pairs: tuple[Array, ...], values: Array, bounds: Array, odds: Array
) -> Array:
    """(frames, LANES) likelihood ratios. A pair is a Gaussian, a frame, and the log of weight over UBM likelihood."""
    ratios = np.zeros((len(values), LANES), np.float32)
    total = np.empty(LANES, np.float32)
    gaussians, frames, starts = pairs
    for i in range(len(frames)):
        g, t = np.uint32(gaussians[i]), np.uint32(frames[i])
        for m in range(LANES):
            total[m] = 0
        for d in range(len(scales)):
            scale, log_peak, value, bound, cell_odds = (
                scales[d, g],
                log_peaks[d, g],
                values[t, d],
                bounds[t, d],
                odds[t, d],
            )
            for m in range(LANES):
                total[m] += cell_log_likelihood(means[g, d, m], scale, log_peak, value, bound, cell_odds)
        start = starts[i]
        for m in range(LANES):
            ratios[t, m] += fast_exp(start + total[m])
    return ratios
