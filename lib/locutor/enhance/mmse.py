"""Gains that minimise a mean square error, from the a-priori SNR (RT_012 eq. 12-15). Arrays are (frames, bins)."""

import numpy as np
import scipy

from locutor.arrays import Array
from locutor.channel.level import SILENCE
from locutor.enhance.smoothing import smooth

HIGHEST_SNR = 1e12  # where there is no noise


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
    bessel = (1 + x) * scipy.special.i0e(x / 2) + x * scipy.special.i1e(x / 2)  # (14): these include exp(-x / 2)
    return np.sqrt(np.pi / 4 * share / posterior) * bessel
