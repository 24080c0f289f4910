"""The band that really carries a recording, whatever its header says."""

import numpy as np
import scipy

from locutor.arrays import Array
from locutor.channel.level import block_powers, to_db

BIN_HZ = 25  # so that a frame lasts 40 ms, and 4 kHz falls on a bin at every usual rate
BAND_BINS = 8
BAND_HZ = BIN_HZ * BAND_BINS
STRETCH, MOST_STRETCHES = 25, 40  # a long recording is measured in its 40 loudest seconds
REFERENCE_BANDS = slice(2000 // BAND_HZ, 3200 // BAND_HZ)  # the top of what even a telephone passes
MOVING_DB = 8  # a band moves with the speech if its loud frames are this far above its quiet ones
MOVING_DROP_DB, MOVING_RANGE_DB = 30, 66  # how far it may then lie below the reference, and below the strongest band
STEADY_DROP_DB, STEADY_RANGE_DB = 16, 48  # the same for a steady band, whose noise could be hiding speech
MIRRORS_HZ = (4000, 8000)
MIRRORED = 0.35
TELEPHONE_TOP_HZ = 4500  # a recording that measures less lacks the band of a system at 16 kHz
MUFFLED_TOP_HZ = 2500  # and one that measures less than this lacks that of a system at 8 kHz


def bandwidth_hz(samples: Array, rate: int) -> float:
    """The top of the highest band that carries speech, or whose noise is loud enough to hide it, in steps of 200 Hz.

    The images that a poor resampler leaves do not count. A recording too short or silent to tell gives half its rate.
    """
    power = _spectra(samples, rate)
    if len(power) < 4 or rate / 2 < REFERENCE_BANDS.stop * BAND_HZ:
        return rate / 2
    top = next((hz for hz in MIRRORS_HZ if rate > 2.5 * hz and _mirroring(power, hz) > MIRRORED), rate / 2)
    loud, quiet = _band_levels(power[:, : int(top / BIN_HZ)])
    reference, strongest = np.median(loud[REFERENCE_BANDS]), loud[1:].max()
    moving = max(reference - MOVING_DROP_DB, strongest - MOVING_RANGE_DB)
    steady = max(reference - STEADY_DROP_DB, strongest - STEADY_RANGE_DB)
    carries = loud > np.where(loud - quiet > MOVING_DB, moving, steady)
    runs = np.flatnonzero(np.convolve(carries, np.ones(3), "valid") == 3)  # a whistle fills fewer bands than three
    return float((runs[-1] + 3 if len(runs) else loud.argmax() + 1) * BAND_HZ)


def _spectra(samples: Array, rate: int) -> Array:
    """(frames, bins), without digital silence. Clipping fills every band, so clipped frames are left out too."""
    size = round(rate / BIN_HZ)
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    if not len(frames):
        return frames
    powers = block_powers(samples, size)
    loudest = np.argsort(-np.add.reduceat(powers, np.arange(0, len(powers), STRETCH)), kind="stable")[:MOST_STRETCHES]
    frames = frames[np.isin(np.arange(len(powers)) // STRETCH, loudest) & (powers > 0)].astype(np.float32)
    peaks = np.abs(frames).max(axis=1)
    unclipped = peaks < 0.99 * peaks.max(initial=0)
    if len(frames) / 2 < unclipped.sum() < len(frames) - 1:
        frames = frames[unclipped]
    return np.square(np.abs(scipy.fft.rfft(frames * np.blackman(size).astype(np.float32))))


def _band_levels(power: Array) -> tuple[Array, Array]:
    """The level in dB of each band in its loud frames, and in its quiet ones. The very loudest may be a click."""
    count = power.shape[1] // BAND_BINS
    bands = to_db(power[:, : count * BAND_BINS].reshape(len(power), count, BAND_BINS).mean(axis=2))
    levels = bands[:, 1 : REFERENCE_BANDS.stop].max(axis=1)
    sounding = np.count_nonzero(levels > (levels.max() + levels.min()) / 2)
    bands.sort(axis=0)
    return bands[-2 - sounding // 40], bands[len(bands) // 3]


def _mirroring(power: Array, hz: int) -> float:
    """The correlation of the fine structure on the two sides of `hz`, which a poor resampler makes the same."""
    offsets = np.arange(hz // 10 // BIN_HZ, min(hz // 2 // BIN_HZ, power.shape[1] - hz // BIN_HZ))
    loud = power[np.argsort(-power[:, hz // BIN_HZ - offsets].sum(axis=1))[: max(len(power) // 4, 4)]]
    sides = [np.diff(to_db(loud[:, hz // BIN_HZ + side * offsets]), axis=1) for side in (-1, 1)]
    below, above = (each - each.mean(axis=0) for each in sides)
    return float(np.vdot(below, above) / (np.linalg.norm(below) * np.linalg.norm(above) + 1e-9))
