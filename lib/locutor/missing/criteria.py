"""Masks from an estimate of the noise (RT_012 section 3.6.1).

Each takes (frames, bands) powers, after the filter bank and before the logarithm, and gives 1 for a reliable cell and
0 for an unreliable one. `noise` is the estimate times any over-subtraction.
"""

import numpy as np

from locutor.arrays import Array


def negative_energy(noisy: Array, noise: Array) -> Array:
    """Reliable where subtracting the noise leaves some energy (eq. 8)."""
    return (noisy > noise).astype(np.float32)


def shuffled(mask: Array, speech: Array, rng: np.random.Generator) -> Array:
    """The mask with the cells of its `speech` frames dealt out at random, which keeps their density exactly."""
    dealt = mask.copy()
    dealt[speech] = rng.permuted(mask[speech], axis=None)
    return dealt


def hardened(mask: Array) -> Array:
    """Which cells are more likely reliable than not."""
    return mask > 0.5
