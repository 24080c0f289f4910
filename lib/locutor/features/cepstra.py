"""Log band energies, their cosine transform, and derivatives over time."""

from functools import cache

import numpy as np

from locutor.arrays import Array

ENERGY_FLOOR = 1e-8  # 80 dB below speech whose level was equalised


def log_energies(bands: Array) -> Array:
    return np.log(np.maximum(bands, ENERGY_FLOOR))


@cache
def cosine_basis(bands: int, first: int, count: int) -> Array:
    """(bands, count) columns of the orthonormal DCT-II from index `first`: `log_energies @ basis` are cepstra."""
    orders = np.arange(first, first + count)
    basis = np.cos(np.pi / bands * np.outer(np.arange(bands) + 0.5, orders))
    return (basis * np.sqrt(np.where(orders == 0, 1, 2) / bands)).astype(np.float32)


def deltas(frames: Array, reach: int) -> Array:
    """The least-squares slope over `reach` frames on each side, with the end frames repeated (Furui 1986)."""
    count = len(frames)
    padded = frames[np.clip(np.arange(-reach, count + reach), 0, count - 1)]
    slopes = np.zeros_like(frames)
    for lag in range(1, reach + 1):
        slopes += lag * (padded[reach + lag :][:count] - padded[reach - lag :][:count])
    return slopes / (2 * sum(lag**2 for lag in range(1, reach + 1)))


def append_deltas(frames: Array, order: int, reach: int) -> Array:
    parts = [frames]
    for _ in range(order):
        parts.append(deltas(parts[-1], reach))
    return np.hstack(parts)
