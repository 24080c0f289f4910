"""Parallel model combination: the model of noisy speech, from models of clean speech and of the noise (Gales 1995).

The UBM is combined with the noise, and speakers keep its noisy variances. Their means are combined too, or else follow
the UBM's through the slope of the noisy mean against the clean one. Deltas use the continuous-time approximation: the
slope of a noisy log energy is those of speech and noise, weighed by their shares of the energy (Gopinath et al. 1995).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from locutor.arrays import Array, slices
from locutor.gmm.log_bands import BandUbm, Noise, speech_share, weigh
from locutor.gmm.mixture import Mixture

BLOCK = 32  # Gaussians whose bands stay in cache
LARGEST_VARIANCE = 30  # of a log energy, whose exponential must fit in float32


@dataclass(frozen=True)
class Combined:
    ubm: Mixture
    shares: Array  # (gaussians, bands) the slope of each noisy log band mean against the clean one


def rebase(ubm: Mixture, clean: Mixture, noisy: Mixture) -> Mixture:
    """Change the UBM as `clean` changed into `noisy`, so that an error of approximation common to both cancels."""
    weights = ubm.weights * noisy.weights / clean.weights
    variances = ubm.variances * noisy.variances / clean.variances
    return Mixture(weights / weights.sum(), ubm.means + noisy.means - clean.means, variances)


def speaker_offsets(model: BandUbm, means: Array) -> Array:
    """(gaussians, orders, coefficients, models) differences of (models, ...) `means` from the UBM's."""
    return np.ascontiguousarray(np.moveaxis(model.by_order(means - model.ubm.means), 0, -1))


def speaker_means(model: BandUbm, combined: Combined, offsets: Array) -> Array:
    """(models, gaussians, dimensions) noisy means: each offset shrinks in the bands that the noise covers."""
    jacobians = (model.basis.T * combined.shares[:, None, :]) @ model.inverse.T
    shrunk = (jacobians[:, None] @ offsets).reshape(len(offsets), -1, offsets.shape[-1])
    shrunk += combined.ubm.means.astype(np.float32)[:, :, None]
    return np.moveaxis(shrunk, -1, 0)


@dataclass(frozen=True)
class LogNormal:
    """Add the means and covariances of the energies, and take the sum to be log-normal too (Gales and Young 1993)."""

    model: BandUbm

    def combine(self, noise: Noise, dynamics: Array) -> Combined:
        """`dynamics` are the variances of the noise's deltas of each order, as fractions of its static variance."""
        means, covariances, shares = self.add(noise)
        speech, added = weigh(self._delta_covariances, shares), weigh(noise.covariance, 1 - shares)
        delta_covariances = speech + dynamics[:, None, None, None] * added
        noisy = self._features(means, covariances, self._delta_means * shares, delta_covariances)
        return Combined(rebase(self.model.ubm, self._clean, noisy), shares)

    def add(self, noise: Noise) -> tuple[Array, Array, Array]:
        """The noisy log bands' means and covariances, and the speech's share of each band's mean energy."""
        speech = self.model.bands
        log_speech = speech.means + noise.log_gain + _diagonals(speech.covariances) / 2
        log_noise = noise.mean + _diagonals(noise.covariance) / 2
        shares = speech_share(log_speech, log_noise)
        relative = weigh(self._relative, shares) + weigh(_relative(noise.covariance), 1 - shares)
        covariances = np.log(np.maximum(1 + relative, 1e-6))
        return np.logaddexp(log_speech, log_noise) - _diagonals(covariances) / 2, covariances, shares

    def _features(self, means: Array, covariances: Array, delta_means: Array, delta_covariances: Array) -> Mixture:
        model = self.model
        variances = np.hstack([model.variances(covariances), *model.variances(delta_covariances)])
        floor = 0.01 * model.ubm.variances  # the approximation can give a matrix that is no covariance
        features = np.hstack([means @ model.basis, *delta_means @ model.basis])
        return Mixture(model.ubm.weights, features, np.maximum(variances, floor))

    @cached_property
    def _clean(self) -> Mixture:
        speech = self.model.bands
        return self._features(speech.means, speech.covariances, self._delta_means, self._delta_covariances)

    @cached_property
    def _relative(self) -> Array:
        return _relative(self.model.bands.covariances)

    @cached_property
    def _delta_means(self) -> Array:
        """(orders, gaussians, bands)"""
        return self.model.by_order(self.model.ubm.means).swapaxes(0, 1)[1:] @ self.model.inverse

    @cached_property
    def _delta_covariances(self) -> Array:
        """(orders, gaussians, bands, bands)"""
        variances = self.model.by_order(self.model.ubm.variances).swapaxes(0, 1)[1:]
        return (self.model.inverse.T * variances[:, :, None, :]) @ self.model.inverse


@dataclass(frozen=True)
class LogNormalSpeakers:
    """The means that `LogNormal` gives each speaker's own model, for many at once. They need no covariances."""

    model: BandUbm
    means: Array  # (gaussians, orders, coefficients, models)
    bands: Array  # (gaussians, orders, bands, models): 1 / the mean energies, then the slopes of the log energies

    @classmethod
    def of(cls, model: BandUbm, means: Array) -> Self:
        """From (models, gaussians, dimensions) means."""
        offsets, speech = speaker_offsets(model, means), model.bands
        bands = model.inverse.T @ (own := offsets + model.by_order(model.ubm.means)[..., None])
        log_energies = speech.means + _diagonals(speech.covariances) / 2
        bands[:, 0] = np.exp(-log_energies[..., None] - model.inverse.T @ offsets[:, 0])
        return cls(model, own, bands)

    def noisy_means(self, noise: Noise) -> Array:
        """(models, gaussians, dimensions)"""
        variances = _diagonals(self.model.bands.covariances)[..., None]
        noise_variances = _diagonals(noise.covariance)[:, None].astype(np.float32)
        energies = np.exp(noise.mean[:, None] + noise_variances / 2 - noise.log_gain, dtype=np.float32)
        noisy, relative = self.means.copy(), _relative(variances)
        for part in slices(len(noisy), BLOCK):
            ratios = energies * self.bands[part, 0]  # of the noise to the speech
            shares = 1 / (1 + ratios)
            spread = 1 + shares**2 * relative[part] + (1 - shares) ** 2 * _relative(noise_variances)
            shifts = noise.log_gain + variances[part] / 2 - np.log(shares * np.sqrt(spread))
            noisy[part, 0] += self.model.basis.T @ shifts
            noisy[part, 1:] += self.model.basis.T @ ((shares - 1)[:, None] * self.bands[part, 1:])
        return np.moveaxis(noisy.reshape(len(noisy), -1, noisy.shape[-1]), -1, 0)


def _relative(covariances: Array) -> Array:
    """The covariances of log-normal energies, over the products of their means."""
    return np.expm1(np.minimum(covariances, LARGEST_VARIANCE))


def _diagonals(covariances: Array) -> Array:
    return np.diagonal(covariances, axis1=-2, axis2=-1)
