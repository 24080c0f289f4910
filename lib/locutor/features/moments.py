"""Normalising the moments of each coefficient over an utterance."""

import numpy as np

from locutor.arrays import Array

VARIANCE_FLOOR = 1e-6


def cmvn(frames: Array) -> Array:
    """Zero mean and unit variance in each coefficient (RT_051 eq. 1-3)."""
    centred = frames - frames.mean(axis=0, dtype=np.float64).astype(frames.dtype)
    variances = np.einsum("ij,ij->j", centred, centred) / len(frames)
    return centred / np.sqrt(np.maximum(variances, VARIANCE_FLOOR))
