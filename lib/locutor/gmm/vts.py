"""Vector Taylor series: clean log band energies, estimated through a mixture of clean speech (Moreno et al. 1996).

y = log(exp(s) + exp(n)) is made linear about each Gaussian's mean, so that s, n and y are jointly Gaussian there.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from locutor.arrays import Array
from locutor.gmm.log_bands import BandMixture, Noise, speech_share, weigh

BLOCK = 256  # frames


@dataclass(frozen=True)
class Expansion:
    """The mixture of noisy log bands, to first order."""

    shares: Array  # (gaussians, bands) dy/ds, and 1 - dy/dn
    means: Array  # (gaussians, bands)
    precisions: Array  # (gaussians, bands, bands)
    log_scales: Array  # (gaussians,) log weight, less half the log determinant

    @classmethod
    def about(cls, speech: BandMixture, noise: Noise) -> Self:
        log_speech = speech.means + noise.log_gain
        shares = speech_share(log_speech, noise.mean)
        covariances = weigh(speech.covariances, shares) + weigh(noise.covariance, 1 - shares)
        log_scales = np.log(speech.weights) - np.linalg.slogdet(covariances)[1] / 2
        return cls(shares, np.logaddexp(log_speech, noise.mean), np.linalg.inv(covariances), log_scales)

    def explain(self, log_bands: Array) -> Iterator[tuple[Array, Array]]:
        """For each block, (gaussians, frames) posteriors and (gaussians, frames, bands) precision times residual."""
        for start in range(0, len(log_bands), BLOCK):
            residuals = log_bands[start : start + BLOCK] - self.means[:, None]
            pulls = residuals @ self.precisions
            densities = self.log_scales[:, None] - np.einsum("gtb,gtb->gt", residuals, pulls) / 2
            posteriors = np.exp(np.maximum(densities - densities.max(axis=0), -30))
            yield posteriors / posteriors.sum(axis=0), pulls


def refine_noise(speech: BandMixture, noise: Noise, log_bands: Array, prior: float = 20) -> Noise:
    """One Gauss-Newton step of the noise's mean towards its maximum likelihood, held back by `prior` frames."""
    expansion = Expansion.about(speech, noise)
    slopes, gradient, curvature = 1 - expansion.shares, 0, prior * np.linalg.inv(noise.covariance)
    for posteriors, pulls in expansion.explain(log_bands):
        gradient += (slopes * (posteriors[:, None] @ pulls)[:, 0]).sum(axis=0)
        curvature += np.tensordot(posteriors.sum(axis=1), weigh(expansion.precisions, slopes), 1)
    return replace(noise, mean=noise.mean + np.linalg.solve(curvature, gradient))


def estimate_clean(speech: BandMixture, noise: Noise, log_bands: Array, order: int) -> Array:
    """The expected clean log bands, at the level of clean training speech.

    At `order` 0 each Gaussian subtracts the shift of its mean. At 1 it gives the conditional mean of s given y.
    """
    expansion = Expansion.about(speech, noise)
    if order == 0:
        shifts = expansion.means - speech.means
        return log_bands - np.vstack([posteriors.T @ shifts for posteriors, _ in expansion.explain(log_bands)])
    cross = expansion.shares[:, :, None] * speech.covariances  # of y with s
    blocks = expansion.explain(log_bands)
    return np.vstack([p.T @ speech.means + np.einsum("gt,gtb->tb", p, pulls @ cross) for p, pulls in blocks])
