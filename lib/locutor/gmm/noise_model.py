"""A recording's noise as one Gaussian over log band energies, measured in its pauses."""

import numpy as np

from locutor.arrays import Array
from locutor.gmm.log_bands import VARIANCE_FLOOR, Noise

PAUSE_SHARE = 0.1  # of the frames, at least
PAUSE_MARGIN = 1.2
SMOOTHING = 9  # frames, so that a pause is a quiet stretch and not a chance dip of the noise
PRIOR_FRAMES = 20  # of independent bands in the covariance
LOWEST_GAIN = 0.1


def quiet_frames(energies: Array) -> Array:
    """Which frames lie in the quietest stretches. Digital silence says nothing of the noise, and is left out."""
    padded = np.pad(energies.astype(np.float64), SMOOTHING // 2, mode="edge")
    around = np.lib.stride_tricks.sliding_window_view(padded, SMOOTHING)
    audible = around.min(axis=1) > energies.max() * 1e-9
    audible |= not audible.any()
    smoothed = around.mean(axis=1)
    return audible & (smoothed <= PAUSE_MARGIN * np.quantile(smoothed[audible], PAUSE_SHARE))


def measure_noise(log_bands: Array, energies: Array) -> Noise:
    """The noise in the frames of pauses, whose `energies` are relative to the level of speech and noise together."""
    mean = log_bands.mean(axis=0, dtype=np.float64)
    scatter = (log_bands - mean).T @ (log_bands - mean)
    independent = np.diag(scatter.diagonal() / len(log_bands) + VARIANCE_FLOOR)
    covariance = (scatter + PRIOR_FRAMES * independent) / (len(log_bands) + PRIOR_FRAMES)
    log_gain = float(np.log(max(1 - energies.mean(), LOWEST_GAIN)))
    return Noise(mean.astype(np.float32), covariance.astype(np.float32), log_gain)
