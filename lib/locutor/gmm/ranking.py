"""The few largest of many log densities, for each of many frames."""

import numpy as np

from locutor import lanes
from locutor.arrays import Array
from locutor.kernels import kernel
from locutor.lanes import WIDTH

FRAMES = 4 * WIDTH  # ranked at a time
SIFTED = 4  # keys that one pass finds
LAST = np.iinfo(np.int32).max


@kernel
def best_rows(densities: Array, top: int) -> tuple[Array, Array]:
    """The indices of the `top` largest in each column of (rows, frames) float32, best first, and them less the best.

    A positive float32 sorts as its bits do, so the distance below the best carries its index in the lowest bits.
    """
    count, frames = densities.shape
    index_bits = np.int32((1 << int(np.ceil(np.log2(count)))) - 1)
    indices, relative = np.empty((top, frames), np.int32), np.empty((top, frames), np.float32)
    values, least = np.empty((count, FRAMES), np.float32), np.empty((SIFTED, FRAMES), np.float32)
    keys, found, best = values.view(np.int32), least.view(np.int32), np.empty(FRAMES, np.float32)
    for start in range(0, frames, FRAMES):
        size = min(FRAMES, frames - start)
        best[:] = np.finfo(np.float32).min
        for g in range(count):
            row, copy = densities[g, start:], values[g]
            for t in range(size):
                copy[t] = row[t]
                best[t] = row[t] if row[t] > best[t] else best[t]
        for g in range(count):
            own = keys[g]
            for t in range(size):
                distance = np.float32(best[t] - np.int32(own[t]).view(np.float32))
                own[t] = (distance.view(np.int32) & ~index_bits) | np.int32(g)
        for first in range(0, top, SIFTED):
            found[:] = LAST
            _sift(values, least)
            for k in range(min(SIFTED, top - first)):
                for t in range(size):
                    indices[first + k, start + t] = g = found[k, t] & index_bits
                    relative[first + k, start + t] = densities[np.uintp(g), np.uintp(start + t)] - best[t]
    return indices, relative


@kernel
def _sift(keys: Array, least: Array) -> None:
    """An insertion sort without branches. Each column's four least keys change places with those in `least`."""
    for t in range(0, FRAMES, WIDTH):
        k0 = k1 = k2 = k3 = lanes.load(least, t)
        for place in range(t, keys.size, FRAMES):
            k0, carried = lanes.ordered(k0, lanes.load(keys, place))
            k1, carried = lanes.ordered(k1, carried)
            k2, carried = lanes.ordered(k2, carried)
            k3, carried = lanes.ordered(k3, carried)
            lanes.store(keys, place, carried)
        for k, each in enumerate((k0, k1, k2, k3)):
            lanes.store(least, k * FRAMES + t, each)
