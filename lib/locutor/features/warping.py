"""Giving each coefficient a normal distribution, through its ranks or its histogram."""

import numpy as np
import scipy

from locutor.arrays import Array
from locutor.features.moments import cmvn, window_starts
from locutor.kernels import kernel

HISTOGRAM_REACH = 4  # deviations on each side of the mean


def warp(frames: Array, window: int) -> Array:
    """The normal quantile of each value's rank in the window about it (Pelecanos and Sridharan 2001).

    Rank r of n, from 1, has the probability (r - 1/2) / n. Equal values share their mean rank.
    """
    window = min(window, len(frames))
    quantiles = scipy.special.ndtri(np.arange(2 * window + 1) / (2 * window)).astype(np.float32)
    tracks = np.ascontiguousarray(frames.T, np.float32)
    return quantiles[_half_ranks(tracks, window_starts(len(frames), window), window)]


def equalise_histograms(frames: Array, bins: int = 100) -> Array:
    """Map each coefficient's cumulative histogram to the normal distribution (RT_051 section 2.3).

    The bins span four deviations on each side of the mean. The map is exact at their centres, and linear between.
    """
    count, dimensions = frames.shape
    positions = np.clip((cmvn(frames) / (2 * HISTOGRAM_REACH) + 0.5) * bins, 0.5, bins - 0.5)
    offsets = bins * np.arange(dimensions)  # all the histograms lie in one array
    counts = np.bincount((positions.astype(int) + offsets).ravel(), minlength=bins * dimensions).reshape(-1, bins)
    below = np.clip(counts.cumsum(axis=1) - counts / 2, 0.5, count - 0.5)
    targets = scipy.special.ndtri(below / count).ravel().astype(np.float32)
    beyond, centre = np.modf(positions - 0.5)
    cells = centre.astype(int) + offsets
    return targets[cells] + beyond * np.diff(targets, append=targets[-1])[cells]


@kernel
def _half_ranks(tracks: Array, starts: Array, window: int) -> Array:
    """(frames, dimensions) counts over each value's window: 2 for a smaller value, and 1 for an equal one."""
    ranks = np.empty(tracks.shape[::-1], np.int32)
    for d in range(len(tracks)):
        for t, start in enumerate(starts):
            value, around, rank = tracks[d, t], tracks[d, start : start + window], np.int32(0)
            for k in range(window):
                rank = np.int32(rank + np.int32(around[k] < value) + np.int32(around[k] <= value))
            ranks[t, d] = rank
    return ranks
