"""Frequency filtering: decorrelating log band energies while keeping each feature local in frequency."""

from functools import cache

import numpy as np

from locutor.arrays import Array


@cache
def slope_basis(bands: int) -> Array:
    """The (bands, bands) filter z - 1/z along frequency (Nadeu et al. 2001): the band above less the band below.

    Bands beyond the ends count as zero, so the first and last features are absolute log energies.
    """
    return np.eye(bands, k=-1, dtype=np.float32) - np.eye(bands, k=1, dtype=np.float32)
