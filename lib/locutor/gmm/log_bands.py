"""Speech and noise as Gaussians over log band energies, where adding them is simple: y = log(exp(s) + exp(n))."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from locutor.arrays import Array
from locutor.gmm.mixture import Mixture
from locutor.gmm.scoring import select_gaussians

TOP = 3  # Gaussians among which a training frame is shared
PRIOR_FRAMES = 10  # of the pooled covariance in each Gaussian's own
VARIANCE_FLOOR = 1e-3


@dataclass(frozen=True)
class BandMixture:
    """Clean speech."""

    weights: Array  # (gaussians,)
    means: Array  # (gaussians, bands)
    covariances: Array  # (gaussians, bands, bands)


@dataclass(frozen=True)
class Noise:
    """One recording's noise."""

    mean: Array  # (bands,)
    covariance: Array  # (bands, bands)
    log_gain: float = 0  # of the speech in it, against speech whose level was equalised without noise


def band_mixture(mixture: Mixture, frames: Array, log_bands: Array) -> BandMixture:
    """The moments of the log bands behind each Gaussian's frames (single-pass retraining, Gales 1995).

    Inverting the features would lose whatever they leave out, such as the level that c0 carries.
    """
    best = select_gaussians(mixture, frames, TOP)
    cells = np.argsort(best.gaussians, axis=None, kind="stable")
    members = np.split(cells, np.cumsum(np.bincount(best.gaussians.ravel(), minlength=len(mixture.weights)))[:-1])
    posteriors, overall = np.exp(best.log_posteriors).ravel(), log_bands.mean(axis=0, dtype=np.float64)
    moments = [_moments(log_bands[own % len(frames)], posteriors[own], overall) for own in members]
    counts, means, scatters = (np.array(column) for column in zip(*moments, strict=True))
    pooled = scatters.sum(axis=0) / counts.sum() + VARIANCE_FLOOR * np.eye(len(overall))
    covariances = (scatters + PRIOR_FRAMES * pooled) / (counts + PRIOR_FRAMES)[:, None, None]
    return BandMixture(*(each.astype(np.float32) for each in (mixture.weights, means, covariances)))


def _moments(values: Array, weights: Array, otherwise: Array) -> tuple[float, Array, Array]:
    count = weights.sum(dtype=np.float64)
    mean = weights @ values / count if count > 1e-6 else otherwise
    return count, mean, (weights * (values - mean).T) @ (values - mean)


def speech_share(log_speech: Array, log_noise: Array) -> Array:
    """S / (S + N), which is also the slope of the noisy log energy against the clean one."""
    return 0.5 + 0.5 * np.tanh(0.5 * (log_speech - log_noise))


def weigh(covariances: Array, shares: Array) -> Array:
    """The covariances of vectors that were multiplied by (gaussians, bands) `shares`."""
    return shares[:, :, None] * shares[:, None, :] * covariances


@dataclass(frozen=True)
class BandUbm:
    """A UBM over [static, deltas, ...] features, with the log bands behind its static part."""

    ubm: Mixture
    bands: BandMixture
    basis: Array  # (bands, coefficients)

    @cached_property
    def inverse(self) -> Array:
        """(coefficients, bands): the smallest change of log bands that gives a change of features."""
        return np.linalg.pinv(self.basis.astype(np.float64), rcond=1e-6).astype(np.float32)

    def by_order(self, features: Array) -> Array:
        """(..., dimensions) as (..., orders, coefficients), the static part first."""
        return features.reshape(*features.shape[:-1], -1, self.basis.shape[1]).astype(np.float32, copy=False)

    def variances(self, covariances: Array) -> Array:
        """The (..., coefficients) variances of the features of log bands with (..., bands, bands) `covariances`."""
        return covariances.reshape(*covariances.shape[:-2], len(self._pairs)) @ self._pairs

    @cached_property
    def _pairs(self) -> Array:
        return (self.basis[:, None] * self.basis).reshape(-1, self.basis.shape[1])
