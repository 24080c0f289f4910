"""One signal from the (samples, channels) of a microphone array."""

import numpy as np
import scipy

from locutor.arrays import Array
from locutor.channel.level import SILENCE


def delay_and_sum(channels: Array, max_delay: int) -> Array:
    """The mean of the channels, each moved onto the loudest by up to `max_delay` samples, and flipped if inverted."""
    if channels.shape[1] == 1:
        return channels[:, 0]
    size = scipy.fft.next_fast_len(len(channels) + 2 * max_delay + 4, real=True)
    loudest = np.argmax([channel @ channel for channel in channels.T])
    reference = scipy.fft.rfft(channels[:, loudest], size)
    total, cycles = reference.copy(), scipy.fft.rfftfreq(size)
    for channel in np.delete(channels.T, loudest, axis=0):
        spectrum = scipy.fft.rfft(channel, size)
        delay, sign = _delay(spectrum * reference.conj(), size, max_delay)
        turns = delay * cycles
        angles = (2 * np.pi * (turns - np.rint(turns))).astype(total.real.dtype)  # small, so float32 holds them
        total += sign * spectrum * (np.cos(angles) + 1j * np.sin(angles))
    return scipy.fft.irfft(total, size)[: len(channels)] / channels.shape[1]


def _delay(cross_spectrum: Array, size: int, max_delay: int) -> tuple[float, float]:
    """The peak of the whitened cross-correlation (Knapp and Carter 1976), placed between samples by a parabola."""
    lags = np.arange(-max_delay - 1, max_delay + 2)
    correlation = scipy.fft.irfft(cross_spectrum / (np.abs(cross_spectrum) + SILENCE), size)[lags]
    peak = 1 + np.argmax(np.abs(correlation[1:-1]))
    before, top, after = correlation[peak - 1 : peak + 2]
    curvature = before - 2 * top + after
    offset = np.clip((before - after) / (2 * curvature), -0.5, 0.5) if curvature else 0
    return float(lags[peak] + offset), -1.0 if top < 0 else 1.0
