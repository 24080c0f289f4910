"""Band-pass filtering of log spectra or cepstra over time."""

import numpy as np
import scipy

from locutor.arrays import Array
from locutor.features.moments import cms

NUMERATOR = 0.1 * np.array([2, 1, 0, -1, -2])
DELAY = 2  # frames: the middle of the numerator


def rasta(frames: Array, pole: float = 0.98) -> Array:
    """The filter of RT_051 eq. 4 (Hermansky and Morgan 1994), advanced by two frames to stay aligned with its input.

    It starts as if it had long been fed the utterance's mean, so that the channel leaves no transient.
    """
    padded = np.pad(cms(frames), ((0, DELAY), (0, 0)), "edge")
    return scipy.signal.lfilter(NUMERATOR, [1, -pole], padded, axis=0)[DELAY:].astype(frames.dtype, order="C")
