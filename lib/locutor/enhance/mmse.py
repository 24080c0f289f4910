"""Gains that minimise a mean square error, from the a-priori SNR (RT_012 eq. 12-15). Arrays are (frames, bins)."""

from functools import cache

import numpy as np
import scipy

from locutor.arrays import Array
from locutor.channel.level import SILENCE
from locutor.enhance.smoothing import smooth
from locutor.kernels import kernel

HIGHEST_SNR = 1e12  # where there is no noise
STEPS = 512  # in the table of Bessel functions, which are too slow to evaluate in every cell


def posterior_snr(power: Array, noise: Array) -> Array:
    return power / np.maximum(noise, power / HIGHEST_SNR + SILENCE)


def prior_snr(power: Array, noise: Array, memory: float = 0.725, over_estimation: float = 2.0) -> Array:
    """The maximum-likelihood a-priori SNR (RT_012 eq. 15), which is exactly 0 where the noise dominates.

    `memory` and `over_estimation` are the report's alpha and beta. The arrays may hold bins or bands.
    """
    return np.maximum(smooth(posterior_snr(power, noise) / over_estimation, memory) - 1, 0)


def wiener_gain(prior: Array) -> Array:
    return prior / (1 + prior)


def amplitude_gain(prior: Array, posterior: Array) -> Array:
    """The gain that gives the expected amplitude of the speech (RT_012 eq. 13-14; Ephraim and Malah 1984)."""
    share, posterior = wiener_gain(prior), np.maximum(posterior, 1 / HIGHEST_SNR)
    x = share * posterior
    return np.sqrt(np.pi / 4 * share / posterior) * _bessel(np.ravel(x), _bessel_table()).reshape(x.shape)


@cache
def _bessel_table() -> Array:
    """The Bessel terms of eq. 14, squared and divided by 1 + x, at even steps of x / (1 + x). That is nearly flat."""
    steps = np.arange(STEPS) / STEPS
    x = steps / (1 - steps)
    bessel = (1 + x) * scipy.special.i0e(x / 2) + x * scipy.special.i1e(x / 2)  # these include exp(-x / 2)
    return np.r_[bessel**2 / (1 + x), 4 / np.pi, 4 / np.pi].astype(np.float32)


@kernel
def _bessel(x: Array, table: Array) -> Array:
    """By interpolation, to a relative 1e-6."""
    found = np.empty_like(x)
    for i in range(len(x)):
        position = x[i] / (np.float32(1) + x[i]) * np.float32(STEPS)
        below = min(np.uint32(position), np.uint32(STEPS))
        flat = table[below] + (position - np.float32(below)) * (table[below + 1] - table[below])
        found[i] = np.sqrt(flat * (np.float32(1) + x[i]))
    return found
