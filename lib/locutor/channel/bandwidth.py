"""The band that really carries a recording, whatever its header says."""

import numpy as np
import scipy

from locutor.arrays import Array
from locutor.channel.level import block_powers, to_db

BIN_HZ = 25  # frames last 40 ms
BAND_BINS = 8
BAND_HZ = BIN_HZ * BAND_BINS
MOST_FRAMES = 1500
RANGE_DB = 60
DROP_DB = 30
MASKED_DB = 15
MOVING_DB = 9
MIRRORS_HZ = (4000, 8000)
MIRRORED = 0.35


def bandwidth_hz(samples: Array, rate: int) -> float:
    """The top of the highest band that carries speech, or in which noise is loud enough to hide it."""
    power = _spectra(samples, rate)
    if len(power) < 4 or rate < 7000:
        return rate / 2
    top = next((hz for hz in MIRRORS_HZ if rate > 2.5 * hz and _mirroring(power, hz) > MIRRORED), rate / 2)
    loud, quiet = _band_levels(power[:, : int(top / BIN_HZ)])
    reference = np.median(loud[2000 // BAND_HZ : 3200 // BAND_HZ])
    carries = (loud > loud.max() - RANGE_DB) & (
        loud > reference - np.where(loud - quiet > MOVING_DB, DROP_DB, MASKED_DB)
    )
    runs = np.flatnonzero(np.convolve(carries, np.ones(3), "valid") == 3)
    return float((runs[-1] + 3) * BAND_HZ) if len(runs) else 0.0


def _spectra(samples: Array, rate: int) -> Array:
    """(frames, bins) of the loudest frames, digital silence apart."""
    size = round(rate / BIN_HZ)
    if len(samples) < size:
        return np.empty((0, 0))
    powers = block_powers(samples, size)
    chosen = np.sort(np.argsort(-powers, kind="stable")[: min(MOST_FRAMES, np.count_nonzero(powers))])
    frames = samples[: len(powers) * size].reshape(-1, size)[chosen].astype(np.float32)
    return np.square(np.abs(scipy.fft.rfft(frames * np.blackman(size).astype(np.float32))))


def _band_levels(power: Array) -> tuple[Array, Array]:
    """The level in dB of each band in its loudest frames, and in its quiet ones."""
    count = power.shape[1] // BAND_BINS
    bands = np.sort(power[:, : count * BAND_BINS].reshape(len(power), count, BAND_BINS).mean(axis=2), axis=0)
    return to_db(bands[-max(len(bands) // 20, 2) :].mean(axis=0)), to_db(bands[len(bands) // 3])


def _mirroring(power: Array, hz: int) -> float:
    """The correlation of the fine structure on the two sides of `hz`, which a poor resampler makes the same."""
    offsets = np.arange(hz // 10 // BIN_HZ, min(hz // 2 // BIN_HZ, power.shape[1] - hz // BIN_HZ))
    loud = power[np.argsort(-power[:, hz // BIN_HZ - offsets].sum(axis=1))[: max(len(power) // 4, 4)]]
    sides = [np.diff(to_db(loud[:, hz // BIN_HZ + side * offsets]), axis=1) for side in (-1, 1)]
    below, above = (each - each.mean(axis=0) for each in sides)
    return float(np.vdot(below, above) / (np.linalg.norm(below) * np.linalg.norm(above) + 1e-9))
