"""Masks from an estimate of the noise (RT_012 section 3.6.1).

Each criterion takes powers, (frames, bins) or (frames, bands), and says which cells are reliable. `noise` is the
estimate N, `noisy` is Y, and the speech is estimated by subtraction as Y - over_subtraction * N.
"""

import numpy as np
import scipy

from locutor.arrays import Array
from locutor.channel.level import to_db
from locutor.enhance.mmse import posterior_snr, prior_snr
from locutor.enhance.subtraction import subtract


def negative_energy(noisy: Array, noise: Array, over_subtraction: float = 1.0) -> Array:
    """Subtraction leaves some energy (eq. 8), or there is no noise to subtract."""
    return noisy >= over_subtraction * noise


def speech_over_noise(noisy: Array, noise: Array, over_subtraction: float = 1.0) -> Array:
    """The estimated speech is as strong as the noise (eq. 10): Y >= (over_subtraction + 1) N."""
    return subtract(noisy, noise, over_subtraction) >= noise


def speech_over_half(noisy: Array, noise: Array, over_subtraction: float = 1.0) -> Array:
    """The estimated speech is at least half of what was heard (eq. 11): Y >= 2 over_subtraction N."""
    return subtract(noisy, noise, over_subtraction) >= noisy / 2


def mmse(noisy: Array, noise: Array, memory: float, over_estimation: float) -> Array:
    """The MMSE gain (eq. 13) is not zero, which is where the a-priori SNR (eq. 15) is not."""
    return prior_snr(noisy, noise, memory, over_estimation) > 0


def sigmoid(noisy: Array, noise: Array, slope: float, centre_db: float, over_subtraction: float = 1.0) -> Array:
    """A soft mask (eq. 16): the logistic function of the estimated SNR in dB. `slope` is per dB."""
    snr = posterior_snr(noisy, noise) - over_subtraction
    return np.where(snr > 0, scipy.special.expit(slope * (to_db(np.maximum(snr, 0)) - centre_db)), 0)


def by_majority(reliable_bins: Array, filters: Array) -> Array:
    """A band is reliable if most of its filter's weight, which sums to one, lies on reliable bins."""
    return hardened(reliable_bins.astype(np.float32) @ filters)


def hardened(mask: Array) -> Array:
    """Which cells are at least as likely reliable as not."""
    return mask >= 0.5


def shuffled(mask: Array, speech: Array, rng: np.random.Generator) -> Array:
    """The mask with the cells of its `speech` frames dealt out at random, which keeps their density exactly."""
    dealt = mask.copy()
    dealt[speech] = rng.permuted(mask[speech], axis=None)
    return dealt
