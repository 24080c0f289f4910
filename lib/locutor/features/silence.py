"""Cutting the silence out of a recording, so that padding of any length and place changes nothing."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from locutor.arrays import Array
from locutor.channel.level import active_power, from_db, noise_floor

BLOCKS_PER_SECOND = 100
FLAT_S = 0.025  # equal samples for this long are digital silence
FAINT_DB, FAINT_S = 55, 1.0  # a stretch this far below the speech, such as dither, is silence too
PAUSE_DB, FLOOR_DB = 30, 3  # a pause is this far below the speech, or this near the noise floor
PAUSE_S, MARGIN_S = 2.0, 0.5  # a longer pause keeps only its ends, for the noise trackers
SMOOTHING = 10  # blocks

Spans = Array  # (spans, 2) first samples and ends


def without_silence(signal: Array, rate: int) -> Array:
    """(samples,) or (samples, channels), judged by the first channel. An ordinary utterance comes back untouched."""
    for find in (_flat, _faint, _long_pauses):
        if len(spans := find(signal if signal.ndim == 1 else signal[:, 0], rate)):
            edges = np.concatenate([[0], spans.ravel(), [len(signal)]]).reshape(-1, 2)
            if np.diff(edges).sum() >= FLAT_S * rate:  # a recording of nothing else is left for the checks to refuse
                signal = np.concatenate([signal[first:end] for first, end in edges])
    return signal


def _flat(samples: Array, rate: int) -> Spans:
    same, size = samples[1:] == samples[:-1], max(int(FLAT_S * rate / 2) - 1, 1)
    if not same[: len(same) // size * size].reshape(-1, size).all(axis=1).any():  # quick, and nearly always so
        return np.empty((0, 2), int)
    return _runs(same, FLAT_S * rate - 1) + np.array([0, 1])


def _faint(samples: Array, rate: int) -> Spans:
    size, powers = _variances(samples, rate)
    if not len(_runs(powers < powers.max(initial=0) / from_db(FAINT_DB), FAINT_S * BLOCKS_PER_SECOND)):
        return np.empty((0, 2), int)
    faint = powers < active_power(samples - samples.mean(), rate) / from_db(FAINT_DB)
    return _runs(faint, FAINT_S * BLOCKS_PER_SECOND) * size


def _long_pauses(samples: Array, rate: int) -> Spans:
    """Whatever a speech detector would drop anyway, had so much of it not misled its estimates of the levels."""
    size, powers = _variances(samples, rate)
    if len(powers) <= PAUSE_S * BLOCKS_PER_SECOND:
        return np.empty((0, 2), int)
    smooth = sliding_window_view(np.pad(powers, (SMOOTHING // 2, SMOOTHING // 2 - 1), "edge"), SMOOTHING).mean(axis=1)
    near_floor = min(noise_floor(smooth) * from_db(FLOOR_DB), smooth.max() / from_db(2 * FLOOR_DB))

    def below(level: float) -> Spans:
        return _runs(smooth < max(level / from_db(PAUSE_DB), near_floor), PAUSE_S * BLOCKS_PER_SECOND)

    if len(spans := below(powers.max())):  # the speech's level is lower than that, and dearer to find
        spans = below(active_power(samples - samples.mean(), rate))
    margin = round(MARGIN_S * BLOCKS_PER_SECOND)
    return (spans + np.array([margin, -margin])) * size


def _variances(samples: Array, rate: int) -> tuple[int, Array]:
    """The size of a block, and each block's power about its own mean."""
    size = rate // BLOCKS_PER_SECOND
    blocks = samples[: len(samples) // size * size].reshape(-1, size)
    means = blocks @ np.full(size, 1 / size, blocks.dtype)
    return size, np.maximum(np.einsum("ij,ij->i", blocks, blocks) / size - means**2, 0)


def _runs(marks: Array, shortest: float) -> Spans:
    spans = np.flatnonzero(np.diff(marks, prepend=False, append=False)).reshape(-1, 2)
    return spans[spans[:, 1] - spans[:, 0] >= shortest]
