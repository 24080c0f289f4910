"""Noises, and their level against speech."""

import numpy as np

from locutor.arrays import Array
from locutor.channel.filtering import curve_hz, ripple_db, shaped_noise
from locutor.channel.level import SILENCE, active_power, from_db

LOWEST_HZ = 50  # a falling spectrum is flat below this, or inaudible rumble would take up much of its power
RIPPLES = 6
FAINT = 1e-4  # of a recording's mean power


def at_snr(noise: Array, speech: Array, rate: int, snr_db: float) -> Array:
    """The noise, scaled so that its mean power is `snr_db` below the active level of the speech."""
    power = max(float(np.mean(np.square(noise))), SILENCE)
    return noise * (active_power(speech, rate) / from_db(snr_db) / power) ** 0.5


def pink(length: int, rate: int, rng: np.random.Generator) -> Array:
    """Gaussian noise with the same power in every octave."""
    return shaped_noise(length, 1 / np.maximum(curve_hz(rate), LOWEST_HZ), rng)


def coloured(length: int, rate: int, rng: np.random.Generator) -> Array:
    """Gaussian noise of a random colour: a slope of -6 to 1 dB an octave, and about 4 dB rms of ripple."""
    hz = np.maximum(curve_hz(rate), LOWEST_HZ)
    ripples = tuple(rng.normal(0, 4 * (2 / RIPPLES) ** 0.5, RIPPLES)), tuple(rng.uniform(0, 2 * np.pi, RIPPLES))
    density_db = rng.uniform(-6, 1) * np.log2(hz / 1000) + ripple_db(hz, *ripples)
    return shaped_noise(length, 10 ** (density_db / 10), rng)


def modulated(noise: Array, rate: int, depth_db: float, rng: np.random.Generator) -> Array:
    """The noise at a level that glides to a new value every half second, with a deviation of `depth_db`."""
    knots = np.arange(0, len(noise) + rate, rate // 2)
    gains = 10 ** (rng.normal(0, depth_db, len(knots)) / 20)
    return noise * np.interp(np.arange(len(noise)), knots, gains).astype(noise.dtype)


def excerpt(recording: Array, length: int, rng: np.random.Generator) -> Array:
    """`length` samples from a random place. Only a recording that is too short is looped.

    A gap between sounds is drawn again, since no gain would bring it to an SNR.
    """
    if len(recording) < length:
        return np.resize(np.roll(recording, rng.integers(len(recording))), length)
    faintest = FAINT * float(recording @ recording) * length / len(recording)
    while True:
        part = recording[rng.integers(len(recording) - length + 1) :][:length]
        if part @ part >= faintest:
            return part
