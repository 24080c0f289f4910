"""How loud the speech in a recording is, and how far it stands above the noise."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from locutor.arrays import Array

SILENCE = 1e-20  # a power that keeps ratios and logarithms of digital silence finite
INAUDIBLE = 1e-9  # of the loudest power: anything less is digital silence
MARGIN_DB = 15.9  # ITU-T P.56: speech is active while its envelope is within this of the active level
HANGOVER_BLOCKS = 20  # and for 200 ms afterwards


def to_db(power: Array | float) -> Array:
    return 10 * np.log10(np.maximum(power, SILENCE))


def from_db(db: float) -> float:
    """The power ratio of `db` decibels."""
    return 10 ** (db / 10)


def block_powers(samples: Array, size: int) -> Array:
    """The mean square of each whole block of `size` samples."""
    size = min(size, len(samples))
    blocks = samples[: len(samples) // size * size].reshape(-1, size)
    return np.einsum("ij,ij->i", blocks, blocks).astype(np.float64) / size


def active_power(samples: Array, rate: int) -> float:
    """The power of speech while it is active, so that pauses do not lower it.

    This is method B of ITU-T P.56, with the envelope taken over 10 ms blocks and the threshold found by iteration.
    """
    powers = block_powers(samples, rate // 100)
    envelope = np.convolve(powers, np.full(3, 1 / 3))[: len(powers)]
    padded = np.concatenate([np.zeros(HANGOVER_BLOCKS), envelope])
    held, total = sliding_window_view(padded, len(envelope)).max(axis=0), powers.sum()
    level = total / len(powers)
    for _ in range(8):
        level = total / max(np.count_nonzero(held > level / from_db(MARGIN_DB)), 1)
    return max(float(level), SILENCE)


def noise_floor(powers: Array) -> float:
    """The power in the pauses: the fifth percentile of short-time powers, digital silence apart."""
    audible = powers[powers > powers.max() * INAUDIBLE]
    return float(np.quantile(audible, 0.05)) if len(audible) else SILENCE


def snr_from_powers(powers: Array) -> float:
    """A blind SNR in dB from short-time powers: their mean above the noise floor, against that floor."""
    floor = noise_floor(powers)
    return float(to_db(max(powers.mean() / floor - 1, 0.01)))


def estimate_snr_db(samples: Array, rate: int) -> float:
    """A blind SNR. It takes the quietest stretches for the noise, so it overrates a recording whose noise varies."""
    return snr_from_powers(block_powers(samples - samples.mean(), rate // 40))
