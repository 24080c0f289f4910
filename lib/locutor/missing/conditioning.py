"""The most probable values of a Gaussian vector, given some components exactly and upper bounds on the rest.

This is the bounded MAP estimate of Raj, Seltzer and Stern (2004). They iterate over the components; here the known ones
are eliminated and the bounds are met by principal pivoting (Murty 1974), which ends at the exact optimum.
"""

import numpy as np

from locutor.arrays import Array
from locutor.kernels import kernel

TOLERANCE = np.float32(1e-3)  # in log energy
WIDTH = 16  # rows are padded to a multiple of this, so that the loops over them are whole vectors


@kernel
def bounded_mode(mean: Array, covariance: Array, cells: Array, known: int, limits: Array) -> Array:
    """The mode of `cells[known:]`, given that `cells[:known]` equal their `limits` and the rest do not exceed theirs.

    `cells` index `mean`, `covariance` and `limits` alike. Other components are marginalised out.
    """
    size = len(cells)
    table = np.zeros((size, (size // WIDTH + 1) * WIDTH), np.float32)  # the covariance, then each limit less its mean
    for i in range(size):
        for j in range(size):
            table[i, j] = covariance[np.uint32(cells[i]), np.uint32(cells[j])]
        table[i, size] = limits[cells[i]] - mean[cells[i]]
    pivot_row = np.empty(table.shape[1], np.float32)
    for k in range(known):
        _pivot(table, k, k + 1, pivot_row)

    # The last column now holds each free cell's room below its limit, and each held cell's pull beyond its limit.
    held = np.zeros(size, np.bool_)
    for step in range(size * size):
        k = _violated(table, known, size, step < 2 * size)
        if k < 0:
            break
        _pivot(table, k, known, pivot_row)
        held[k] = not held[k]
    mode = np.empty(size - known, np.float32)
    for i in range(known, size):
        mode[i - known] = limits[cells[i]] - (0 if held[i] else max(table[i, size], 0))
    return mode


@kernel
def _violated(table: Array, first: int, size: int, worst: bool) -> int:
    """A row whose last entry is negative, or -1. The worst is quick to finish, and the first is sure to."""
    found, lowest = -1, -TOLERANCE
    for i in range(first, size):
        if table[i, size] < lowest:
            found, lowest = i, table[i, size]
            if not worst:
                break
    return found


@kernel
def _pivot(table: Array, k: int, first: int, pivot_row: Array) -> None:
    """Exchange cell k's room and its Lagrange multiplier, in the rows from `first` on."""
    inverse = np.float32(1) / table[k, k]
    for j in range(len(pivot_row)):
        pivot_row[j] = -inverse * table[k, j]
    pivot_row[k] = inverse
    for i in range(first, len(table)):
        factor = table[i, k]
        for j in range(len(pivot_row)):
            table[np.uint32(i), j] += factor * pivot_row[j]
        table[i, k] = factor * inverse
    for j in range(len(pivot_row)):
        table[k, j] = pivot_row[j]
