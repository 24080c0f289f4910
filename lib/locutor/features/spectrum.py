"""Short-time power spectra."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from locutor.arrays import Array
from locutor.kernels import compiled

BLOCK = 128  # frames transformed at a time, so that they stay in cache


@dataclass(frozen=True)
class Framing:
    """Overlapping frames, in samples."""

    length: int
    shift: int
    preemphasis: float = 0  # the coefficient that the signal goes through before its spectra are taken

    @classmethod
    def at(cls, rate: int, length_ms: float = 25, shift_ms: float = 10, preemphasis: float = 0) -> Self:
        return cls(round(rate * length_ms / 1000), round(rate * shift_ms / 1000), preemphasis)

    @property
    def fft_size(self) -> int:
        return 1 << (self.length - 1).bit_length()

    def count(self, samples: int) -> int:
        return 1 + max(samples - self.length, 0) // self.shift

    def split(self, samples: Array) -> Array:
        """A (frames, length) view of the whole frames. A signal shorter than one frame is padded to one."""
        if len(samples) < self.length:
            samples = np.pad(samples, (0, self.length - len(samples)))
        return sliding_window_view(samples, self.length)[:: self.shift]


def preemphasise(samples: Array, coefficient: float) -> Array:
    emphasised = np.empty_like(samples)
    emphasised[0] = (1 - coefficient) * samples[0]
    np.multiply(samples[:-1], -coefficient, out=emphasised[1:])
    emphasised[1:] += samples[1:]
    return emphasised


@cache
def emphasis_gains(framing: Framing, bins: int) -> Array:
    """What pre-emphasis multiplies each bin's power by, for white noise. The window's leakage keeps it above zero."""
    window, coefficient = np.hamming(framing.length), framing.preemphasis
    overlap = window[1:] @ window[:-1] / (window @ window)
    return (1 + coefficient**2 - 2 * coefficient * overlap * np.cos(np.linspace(0, np.pi, bins))).astype(np.float32)


_hamming = cache(np.hamming)


def frame_energies(samples: Array, framing: Framing) -> Array:
    """The mean square of each frame."""
    frames = framing.split(samples)
    return np.einsum("ij,ij->i", frames, frames) / framing.length


def power_spectrum(samples: Array, framing: Framing, gain: float = 1.0) -> Array:
    """(frames, bins) periodograms of `gain * samples` under a Hamming window. Unit white noise gives 1 in each bin."""
    window = _hamming(framing.length)
    window = (gain * window / np.linalg.norm(window)).astype(np.float32)
    power = np.empty((framing.count(len(samples)), framing.fft_size // 2 + 1), np.float32)
    padded = np.zeros((BLOCK, framing.fft_size), np.float32)
    for start in range(0, len(power), BLOCK):
        block = padded[: len(power) - start]
        _window_frames(samples[start * framing.shift :], framing.shift, window, block)
        _squared_magnitudes(scipy.fft.rfft(block).ravel(), power[start : start + BLOCK].ravel())
    return power


@compiled()
def _window_frames(samples: Array, shift: int, window: Array, padded: Array) -> None:
    for t in range(len(padded)):
        frame, row = samples[t * shift : t * shift + len(window)], padded[t]
        for i in range(len(frame)):
            row[i] = frame[i] * window[i]


@compiled()
def _squared_magnitudes(spectra: Array, power: Array) -> None:
    for i in range(len(power)):
        power[i] = spectra[i].real * spectra[i].real + spectra[i].imag * spectra[i].imag
