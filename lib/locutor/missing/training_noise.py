"""Noises of many colours and degrees of steadiness, so that a trained mask is not tied to one."""

import numpy as np
import scipy

from locutor.arrays import Array

STEEPEST_DB_PER_OCTAVE = 6
CORNER_HZ = 100  # the spectrum is flat below it
WIDEST_SWING_DB = 4  # standard deviation of the level
SWINGS_PER_SECOND = 5


def varied_noise(length: int, rate: int, rng: np.random.Generator) -> Array:
    """Unit-power Gaussian noise between white and brown. Half the time its level wanders at the pace of syllables."""
    size = scipy.fft.next_fast_len(length, real=True)
    octaves = np.log2(np.maximum(scipy.fft.rfftfreq(size, 1 / rate), CORNER_HZ) / CORNER_HZ)
    colour = 10 ** (-rng.uniform(0, STEEPEST_DB_PER_OCTAVE) * octaves / 20)
    noise = scipy.fft.irfft(scipy.fft.rfft(rng.standard_normal(size)) * colour, size)[:length]
    swing_db = max(rng.uniform(-WIDEST_SWING_DB, WIDEST_SWING_DB), 0)
    gains = 10 ** (rng.normal(0, swing_db, length * SWINGS_PER_SECOND // rate + 2) / 20)
    noise *= np.interp(np.arange(length) * SWINGS_PER_SECOND / rate, np.arange(len(gains)), gains)
    return (noise / np.sqrt(np.mean(noise**2))).astype(np.float32)
