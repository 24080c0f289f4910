"""Averages over time."""

import numpy as np

from locutor.arrays import Array
from locutor.kernels import compiled


@compiled(fastmath=True)
def smooth(values: Array, memory: float) -> Array:
    """The first-order recursion `y[t] = memory * y[t - 1] + (1 - memory) * values[t]` over (frames, bins)."""
    smoothed = np.empty_like(values)
    for t in range(len(values)):
        for k in range(values.shape[1]):
            smoothed[t, k] = memory * smoothed[t - 1, k] + (1 - memory) * values[t, k] if t else values[t, k]
    return smoothed
