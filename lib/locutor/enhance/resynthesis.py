"""Audio in, audio out: a gain on each bin of each frame, then overlap-add (RT_012 eq. 9)."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import scipy

from locutor.arrays import Array
from locutor.channel.level import SILENCE
from locutor.enhance.minimum_statistics import minimum_statistics
from locutor.enhance.subtraction import berouti
from locutor.features.spectrum import BLOCK, Framing

SHIFT_S = 0.016
STRETCH_FRAMES = 1024  # at most about 16 s are treated at a time, which bounds memory

Gains = Callable[[Array, Framing], Array]  # from (frames, bins) powers to real or complex gains of that shape


def refilter(samples: Array, rate: int, gains: Gains) -> Array:
    """The signal under time-varying gains. Sine windows at half overlap give it back exactly where they are 1."""
    shift = scipy.fft.next_fast_len(round(SHIFT_S * rate), real=True)
    framing, count = Framing(2 * shift, shift), -(-len(samples) // shift) + 1
    padded = np.pad(samples.astype(np.float32, copy=False), (shift, count * shift - len(samples)), "reflect")
    frames, output = framing.split(padded), np.zeros((count + 1, shift), np.float32)
    window = np.sin(np.pi * (np.arange(framing.length) + 0.5) / framing.length).astype(np.float32)
    edges = np.linspace(0, count, -(-count // STRETCH_FRAMES) + 1).astype(int)
    for start, stop in pairwise(edges):
        spectra, power = _analyse(frames[start:stop], window)
        _overlap_add(spectra, gains(power, framing), window, output[start : stop + 1])
    return output.ravel()[shift : shift + len(samples)]


def gains_towards(target: Array, power: Array) -> Array:
    """The amplitude gains that turn `power` into `target`."""
    gains = power + SILENCE
    np.divide(target, gains, out=gains)
    return np.sqrt(gains, out=gains)


def denoise(samples: Array, rate: int, rule: Callable[[Array, Array], Array] = berouti) -> Array:
    """Spectral subtraction of audio. `rule` takes the powers and Martin's noise estimate to the speech's powers."""

    def gains(power: Array, framing: Framing) -> Array:
        return gains_towards(rule(power, minimum_statistics(power, framing.shift / rate)), power)

    return refilter(samples, rate, gains)


def _analyse(frames: Array, window: Array) -> tuple[Array, Array]:
    """Spectra, and powers in which unit white noise gives 1."""
    spectra = np.empty((len(frames), len(window) // 2 + 1), np.complex64)
    power, unit = np.empty(spectra.shape, np.float32), window / np.linalg.norm(window)
    for start in range(0, len(frames), BLOCK):
        block = slice(start, start + BLOCK)
        spectra[block] = scipy.fft.rfft(frames[block] * unit)
        parts = np.square(spectra[block].view(np.float32).ravel())  # real and imaginary, interleaved
        np.add(parts[::2], parts[1::2], out=power[block].ravel())
    return spectra, power


def _overlap_add(spectra: Array, gains: Array, window: Array, output: Array) -> None:
    """Add the frames into (frames + 1, shift) `output`."""
    shift, restoring = output.shape[1], window * np.linalg.norm(window)
    for start in range(0, len(spectra), BLOCK):
        frames = scipy.fft.irfft(spectra[start : start + BLOCK] * gains[start : start + BLOCK])
        frames *= restoring
        output[start : start + len(frames)] += frames[:, :shift]
        output[start + 1 : start + 1 + len(frames)] += frames[:, shift:]
