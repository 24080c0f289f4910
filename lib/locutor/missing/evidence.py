"""What each cell of a noisy spectrogram says about the clean speech, and its likelihood under diagonal Gaussians.

Either the speech is heard in a cell, at `value`, or it lies hidden somewhere below `bound`. Up to a factor that is
the same for every Gaussian, the cell's likelihood is

    odds * N(value; mean, variance) + Phi((bound - mean) / deviation).

Odds of zero and infinity give bounded marginalisation (RT_012 eq. 18 and 20). Finite ones give soft marginalisation
and the integrated speech-background model.
"""

from dataclasses import dataclass
from typing import Self

import numba
import numpy as np

from locutor.arrays import Array, slices
from locutor.gmm.mixture import Mixture
from locutor.gmm.scoring import SELECTION_BLOCK, Selection, select_best
from locutor.kernels import kernel

CERTAIN = np.float32(1e30)  # stands for infinite log odds, since the kernels assume finite numbers
LOG_SQRT_2PI = np.float32(0.5 * np.log(2 * np.pi))

# Minimax rational fits, lowest power first. The tests hold each to its stated error.
CDF_NUMERATOR = tuple(np.array([0.002814784, -0.002128867, 0.000870355], np.float32))
CDF_DENOMINATOR = tuple(np.array([1, 0.06468341, 0.045476052, 0.009447036, 0.001741685], np.float32))
SUM_NUMERATOR = tuple(np.array([0.001626108, -0.000758598, 0.000190353], np.float32))
SUM_DENOMINATOR = tuple(np.array([1, -0.201758931, 0.010991512], np.float32))


@dataclass(frozen=True)
class Evidence:
    """(frames, bands) float32 arrays, in the domain of log energies."""

    values: Array
    bounds: Array
    log_odds: Array

    @classmethod
    def of(cls, values: Array, bounds: Array, log_odds: Array) -> Self:
        parts = values, bounds, np.clip(log_odds, -CERTAIN, CERTAIN)
        return cls(*(np.ascontiguousarray(part, np.float32) for part in parts))

    @classmethod
    def hard(cls, values: Array, bounds: Array, reliable: Array) -> Self:
        return cls.of(values, bounds, np.where(reliable, CERTAIN, -CERTAIN))

    @classmethod
    def soft(cls, values: Array, bounds: Array, mask: Array, floor: float) -> Self:
        """`mask` weighs the density at the value against its mean between floor and bound (Barker et al. 2000)."""
        with np.errstate(divide="ignore"):
            return cls.of(values, bounds, np.log(mask * np.maximum(bounds - floor, 1)) - np.log1p(-mask))

    def blocks(self) -> list["Evidence"]:
        """Runs of frames short enough for their densities to stay in cache."""
        runs = slices(len(self.values), SELECTION_BLOCK)
        return [Evidence(self.values[run], self.bounds[run], self.log_odds[run]) for run in runs]


@dataclass(frozen=True)
class Gaussians:
    """A mixture laid out for `log_likelihoods`, with its Gaussians on the vector axis."""

    log_weights: Array  # (gaussians,)
    means: Array  # (bands, gaussians)
    scales: Array  # (bands, gaussians): 1 / deviation
    log_peaks: Array  # (bands, gaussians): the log density at the mean

    @classmethod
    def of(cls, mixture: Mixture) -> Self:
        deviations = mixture.deviations.T
        parts = np.log(mixture.weights), mixture.means.T, 1 / deviations, -np.log(deviations) - LOG_SQRT_2PI
        return cls(*(np.ascontiguousarray(part, np.float32) for part in parts))

    def log_likelihoods(self, evidence: Evidence) -> Array:
        """(gaussians, frames) log of weight times likelihood."""
        cells = evidence.values, evidence.bounds, evidence.log_odds
        return _log_likelihoods(self.log_weights, self.means, self.scales, self.log_peaks, *cells).T

    def best(self, evidence: Evidence, top: int) -> Selection:
        """Each frame's likeliest Gaussians, and their posteriors (RT_012 eq. 19)."""
        return select_best(self.log_likelihoods(evidence), top)


@kernel
def log_cdf(z: np.float32) -> np.float32:
    """log Phi(z), to 3e-4 (relative, once it is below -1), with no exponential or logarithm, so that it vectorises."""
    u = max(np.float32(4) - z, np.float32(0))
    p, q = CDF_NUMERATOR, CDF_DENOMINATOR
    ratio = (p[0] + u * (p[1] + u * p[2])) / (q[0] + u * (q[1] + u * (q[2] + u * (q[3] + u * q[4]))))
    return -(u * u) * (u * u) * ratio


@kernel
def log_sum(a: np.float32, b: np.float32) -> np.float32:
    """log(exp(a) + exp(b)), to 5e-4."""
    u = max(np.float32(8) - abs(a - b), np.float32(0))
    p, q = SUM_NUMERATOR, SUM_DENOMINATOR
    return max(a, b) + u * (p[0] + u * (p[1] + u * p[2])) / (q[0] + u * (q[1] + u * q[2]))


@numba.njit(inline="always")
def cell_log_likelihood(
    mean: np.float32, scale: np.float32, log_peak: np.float32, value: np.float32, bound: np.float32, odds: np.float32
) -> np.float32:
    """The formula above, given log `odds`. Once it is inlined, the compiler lifts its branches out of the loop."""
    if odds <= -CERTAIN:
        return log_cdf((bound - mean) * scale)
    z = (value - mean) * scale
    heard = log_peak - np.float32(0.5) * z * z
    if odds >= CERTAIN:
        return heard
    return log_sum(odds + heard, log_cdf((bound - mean) * scale))


@kernel
def _log_likelihoods(
    log_weights: Array, means: Array, scales: Array, log_peaks: Array, values: Array, bounds: Array, log_odds: Array
) -> Array:
    totals = np.empty((len(values), len(log_weights)), np.float32)
    for t in range(len(values)):
        for g in range(len(log_weights)):
            totals[t, g] = log_weights[g]
        for d in range(len(means)):
            value, bound, odds = values[t, d], bounds[t, d], log_odds[t, d]
            for g in range(len(log_weights)):
                totals[t, g] += cell_log_likelihood(means[d, g], scales[d, g], log_peaks[d, g], value, bound, odds)
    return totals
