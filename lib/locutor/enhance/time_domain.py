"""Short filters designed in the time domain from covariance matrices (RT_012 section 3.3).

A design takes each frame's (taps, taps) covariances of the noisy signal and of the noise, and returns the filter's
taps with the lag of the first.
"""

from collections.abc import Callable

import numpy as np
import scipy

from locutor.arrays import Array
from locutor.channel.level import SILENCE
from locutor.enhance.minimum_statistics import minimum_statistics
from locutor.enhance.resynthesis import refilter
from locutor.enhance.smoothing import smooth
from locutor.features.spectrum import BLOCK, Framing

MEMORY = 0.5  # of the noisy signal's covariance, from one frame to the next
LOADING = 1e-9  # white power added to both covariances, as a share of the frame's, to keep them invertible

Design = Callable[[Array, Array], tuple[Array, int]]


def wiener_taps(noisy: Array, noise: Array, strength: float = 1.0) -> tuple[Array, int]:
    """The causal filter `h1 - strength * inv(Ry) r_vv` (RT_012 eq. 4).

    A strength below 1 gives the suboptimal filter, which distorts the speech less (Chen et al. 2006).
    """
    taps = -strength * np.linalg.solve(noisy, noise[..., :1])[..., 0]
    taps[:, 0] += 1
    return taps, 0


def subspace_taps(noisy: Array, noise: Array, multiplier: float = 1.0) -> tuple[Array, int]:
    """The estimator of least distortion under a bound on the noise left (Ephraim and Van Trees 1995).

    It diagonalises both covariances together, so the noise need not be white (Hu and Loizou 2003), and drops the
    directions that hold no speech. Averaging its estimates of a sample over all the vectors that hold it is a filter.
    """
    size, colour = noisy.shape[-1], np.linalg.cholesky(noise)
    whiten = np.linalg.inv(colour)
    values, vectors = np.linalg.eigh(whiten @ noisy @ whiten.mT)
    snr = np.maximum(values - 1, 0)
    estimator = (colour @ vectors * (snr / (snr + multiplier))[:, None]) @ (vectors.mT @ whiten)
    return np.stack([estimator.trace(-lag, 1, 2) for lag in range(1 - size, size)], axis=1) / size, 1 - size


def filter_in_time(samples: Array, rate: int, design: Design, taps: int) -> Array:
    """The signal through a filter that is designed afresh for each frame, and applied by fast convolution."""

    def gains(power: Array, framing: Framing) -> Array:
        noise = minimum_statistics(power, framing.shift / rate)
        noisy = np.maximum(smooth(power, MEMORY), noise)  # so that the speech's covariance is never negative
        blocks = (slice(start, start + BLOCK) for start in range(0, len(power), BLOCK))
        return np.concatenate([_responses(noisy[block], noise[block], design, taps) for block in blocks])

    return refilter(samples, rate, gains)


def _responses(noisy: Array, noise: Array, design: Design, taps: int) -> Array:
    loading = LOADING * noisy.mean(axis=1, keepdims=True, dtype=np.float64) + SILENCE
    lags = np.abs(np.arange(taps)[:, None] - np.arange(taps))
    filters, first_lag = design(*(scipy.fft.irfft(power + loading)[:, lags] for power in (noisy, noise)))
    padded = np.zeros((len(noisy), 2 * (noisy.shape[1] - 1)), np.float32)
    padded[:, first_lag + np.arange(filters.shape[1])] = filters
    return scipy.fft.rfft(padded)
