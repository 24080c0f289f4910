"""Filters and noises given by smooth curves over frequency."""

import numpy as np
import scipy

from locutor.arrays import Array

CURVE_POINTS = 513
GUARD = 2 * CURVE_POINTS  # samples of padding, which keep a filter's ringing from wrapping round


def curve_hz(rate: int) -> Array:
    """The frequencies at which a curve is given. The first is just above 0, so that it has a logarithm."""
    return np.maximum(np.linspace(0, rate / 2, CURVE_POINTS), 1.0)


def ripple_db(hz: Array, amplitudes_db: tuple[float, ...], phases: tuple[float, ...]) -> Array:
    """A sum of cosines over log frequency. The k-th makes k turns in the six octaves above 125 Hz."""
    turns = np.log2(np.maximum(hz, 125) / 125)[:, None] / 6 * np.arange(1, len(phases) + 1)
    return np.cos(2 * np.pi * turns + phases) @ np.array(amplitudes_db)


def filtered(samples: Array, power_gains: Array) -> Array:
    """The signal through the zero-phase filter with this curve of power gains."""
    size = scipy.fft.next_fast_len(len(samples) + GUARD, real=True)
    spectrum = scipy.fft.rfft(samples, size)
    spectrum *= _amplitudes(power_gains, len(spectrum))
    return scipy.fft.irfft(spectrum, size)[: len(samples)]


def shaped_noise(length: int, density: Array, rng: np.random.Generator) -> Array:
    """Gaussian noise with this curve as its power spectrum. Its expected power is the curve's mean."""
    size = scipy.fft.next_fast_len(max(length, GUARD), real=True)
    spectrum = rng.standard_normal(2 * (size // 2 + 1), np.float32).view(np.complex64)
    spectrum *= _amplitudes(density * size / 2, len(spectrum))
    return scipy.fft.irfft(spectrum, size)[:length]


def _amplitudes(powers: Array, bins: int) -> Array:
    return np.interp(np.linspace(0, 1, bins), np.linspace(0, 1, len(powers)), np.sqrt(powers)).astype(np.float32)
