"""A Bayesian classifier of cells as reliable or not, after Seltzer, Raj and Stern (2004).

As there, each band has a prior and a Gaussian mixture for each class. The cues differ: they need no pitch tracker, and
some of them use an estimate of the noise.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy

from locutor.arrays import Array, Arrays
from locutor.features.cepstra import log_energies
from locutor.gmm.mixture import Mixture
from locutor.gmm.training import train_mixture

CELLS_PER_GAUSSIAN = 20  # a class with fewer is modelled by all the band's cells, so that only its prior speaks
HIGHEST_LOG_SNR = 6  # 26 dB. A cell above it is plainly reliable, and a Gaussian's tail would be a poor guide there
JITTER = 0.1  # added to the training cues, so that no Gaussian collapses where they are clipped or collinear
BLOCK = 4096


def cues(noisy: Array, noise: Array) -> Array:
    """(frames, bands, 7) log ratios of band powers, the cell's own SNR first. None depends on the signal's level."""
    heard = log_energies(noisy)
    snr = np.clip(heard - log_energies(noise), -HIGHEST_LOG_SNR, HIGHEST_LOG_SNR)
    local = [_local_mean(snr, *size) for size in ((3, 1), (1, 3), (9, 5))]  # frames by bands
    frame_snr = np.broadcast_to(snr.mean(axis=1, keepdims=True), snr.shape)
    above_quiet = np.minimum(heard - np.quantile(heard, 0.2, axis=0), HIGHEST_LOG_SNR)  # needs no noise estimate
    share_of_frame = heard - log_energies(noisy.mean(axis=1, keepdims=True))
    return np.stack([snr, *local, frame_snr, above_quiet, share_of_frame], axis=2, dtype=np.float32)


@dataclass(frozen=True)
class Classifier:
    """For each band, a whitening of the cues, then a mixture for each class whose weights include the class's prior."""

    whitenings: Array  # (bands, cues, cues)
    weights: Array  # (bands, 2, gaussians): the unreliable class, then the reliable one
    means: Array  # (bands, 2, gaussians, cues)
    variances: Array

    @classmethod
    def train(cls, cues: Array, reliable: Array, gaussians: int, rng: np.random.Generator) -> Self:
        """From (frames, bands, cues) and the (frames, bands) oracle mask."""
        bands = [_train_band(cues[:, d], reliable[:, d], gaussians, rng) for d in range(cues.shape[1])]
        return cls(*map(np.array, zip(*bands, strict=True)))

    def arrays(self) -> Arrays:
        return {
            "whitenings": self.whitenings,
            "weights": self.weights,
            "means": self.means,
            "variances": self.variances,
        }

    def posteriors(self, cues: Array) -> Array:
        """(frames, bands) probability that each cell is reliable."""
        posteriors = np.empty(cues.shape[:2], np.float32)
        for d, mixture in enumerate(self._mixtures):
            for start in range(0, len(cues), BLOCK):
                joint = mixture.log_densities(cues[start : start + BLOCK, d] @ self.whitenings[d])
                unreliable, reliable = np.exp(joint - joint.max(axis=0)).reshape(2, -1, joint.shape[1]).sum(axis=1)
                posteriors[start : start + BLOCK, d] = reliable / (reliable + unreliable)
        posteriors[cues[..., 0] >= HIGHEST_LOG_SNR] = 1
        return posteriors

    @cached_property
    def _mixtures(self) -> list[Mixture]:
        """Both classes of each band as one mixture."""
        bands = zip(self.weights, self.means, self.variances, strict=True)
        return [Mixture(*map(np.concatenate, band)) for band in bands]


def _train_band(cues: Array, reliable: Array, gaussians: int, rng: np.random.Generator) -> tuple[Array, ...]:
    cues = cues + JITTER * rng.standard_normal(cues.shape, np.float32)
    spreads, axes = np.linalg.eigh(np.cov(cues.T, bias=True))
    whitening = (axes / np.sqrt(spreads)).astype(np.float32)
    whitened, classes = cues @ whitening, []
    for members in ~reliable, reliable:
        enough = members.sum() >= gaussians * CELLS_PER_GAUSSIAN
        mixture = train_mixture(whitened[members] if enough else whitened, gaussians, rng)
        prior = (members.sum() + 1) / (len(members) + 2)
        classes.append((prior * mixture.weights, mixture.means, mixture.variances))
    return whitening, *map(np.array, zip(*classes, strict=True))


def _local_mean(cells: Array, frames: int, bands: int) -> Array:
    return scipy.ndimage.uniform_filter(cells, (frames, bands), mode="nearest")
