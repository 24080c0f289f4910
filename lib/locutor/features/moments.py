"""Normalising the moments of each coefficient over an utterance, a sliding window or an energy level."""

import math

import numpy as np

from locutor.arrays import Array

VARIANCE_FLOOR = 1e-6
ODD_ITERATIONS = 4


def cms(frames: Array) -> Array:
    """Zero mean in each coefficient, which cancels a fixed linear channel (RT_051 section 2)."""
    return frames - frames.mean(axis=0, dtype=np.float64).astype(frames.dtype)


def cmvn(frames: Array) -> Array:
    """Zero mean and unit variance in each coefficient (RT_051 eq. 1-3)."""
    centred = cms(frames)
    variances = np.einsum("ij,ij->j", centred, centred) / len(frames)
    return centred / np.sqrt(np.maximum(variances, VARIANCE_FLOOR))


def window_starts(count: int, window: int) -> Array:
    """Where each frame's window begins: it is centred, and held whole inside the utterance at the ends."""
    return np.clip(np.arange(count) - window // 2, 0, max(count - window, 0))


def sliding_cmvn(frames: Array, window: int, variance: bool = True) -> Array:
    """CMS or CMVN over a window about each frame, as Kaldi's `apply-cmvn-sliding --center=true`."""
    if len(frames) <= window:
        return cmvn(frames) if variance else cms(frames)
    starts, centred = window_starts(len(frames), window), cms(frames)
    means = _window_means(centred, window)
    normalised = centred - means.astype(frames.dtype)[starts]
    if variance:
        variances = _window_means(np.square(centred, dtype=np.float64), window) - means**2
        normalised /= np.sqrt(np.maximum(variances, VARIANCE_FLOOR)).astype(frames.dtype)[starts]
    return normalised


def level_cms(frames: Array, energies: Array, levels: int) -> Array:
    """Subtract from each frame the mean of those at its energy level (RT_051 eq. 5-6). Levels are equally filled."""
    level = np.searchsorted(np.quantile(energies, np.arange(1, levels) / levels), energies)
    normalised = np.empty_like(frames)
    for members in np.unique(level)[:, None] == level:
        normalised[members] = cms(frames[members])
    return normalised


def higher_order_moments(frames: Array, odd: int, even: int) -> Array:
    """Give each coefficient a normal variable's moments of order 1, `odd` and `even` (Hsu and Lee 2006)."""
    values = np.ascontiguousarray(cmvn(frames).T, np.float64)  # (dimensions, frames)
    for _ in range(ODD_ITERATIONS if odd > 1 else 0):
        values = _reduce_odd_moment(values, odd)
    moments = np.maximum(_power(values, even).mean(axis=1, keepdims=True), VARIANCE_FLOOR ** (even / 2))
    normal = math.prod(range(1, even, 2))
    return (values * (normal / moments) ** (1 / even)).T.astype(frames.dtype, order="C")


def _reduce_odd_moment(values: Array, order: int) -> Array:
    """One Newton step on `a` towards E[(x + a * bend)^order] = 0, where the bend is x^(order - 1) less its mean."""
    lower = _power(values, order - 1)
    bend = lower - lower.mean(axis=1, keepdims=True)
    moment, slope = np.vecdot(lower, values), order * np.vecdot(lower, bend)
    return values - (moment / np.maximum(slope, VARIANCE_FLOOR * values.shape[1]))[:, None] * bend


def _power(values: Array, exponent: int) -> Array:
    """By repeated products, which are many times faster than `**`."""
    return math.prod([values] * (exponent - 1), start=values)


def _window_means(values: Array, window: int) -> Array:
    """The mean of every run of `window` rows."""
    totals = np.zeros((len(values) + 1, values.shape[1]))
    np.cumsum(values, axis=0, dtype=np.float64, out=totals[1:])
    return (totals[window:] - totals[:-window]) / window
