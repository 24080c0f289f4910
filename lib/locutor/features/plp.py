"""Perceptual linear prediction: the cepstra of an all-pole fit to the auditory spectrum (Hermansky 1990)."""

import numpy as np

from locutor.arrays import Array

WHITE_NOISE = 1e-9  # added to the autocorrelation at lag 0, as a share of it, to keep the fit stable


def equal_loudness(hz: Array) -> Array:
    """The ear's sensitivity near 40 dB, in the form that HTK and Kaldi use."""
    squared = np.square(hz, dtype=np.float64)
    return (squared / (squared + 1.6e5)) ** 2 * (squared + 1.44e6) / (squared + 9.61e6)


def plp(log_bands: Array, centres_hz: Array, order: int, compression: float = 1 / 3) -> Array:
    """(frames, order + 1) cepstra from (frames, bands) log energies. The first is the log of the prediction error."""
    loudness = np.exp(compression * (log_bands + np.log(equal_loudness(centres_hz)).astype(log_bands.dtype)))
    lags = _inverse_transform(len(centres_hz), order) @ loudness.T
    lags[0] *= 1 + WHITE_NOISE
    predictor, error = levinson(lags)
    return np.vstack([np.log(error), predictor_cepstra(predictor)]).T.astype(np.float32, order="C")


def levinson(lags: Array) -> tuple[Array, Array]:
    """The (order, frames) weights that best predict a sample from those before, and the error's power."""
    predictor, error = np.zeros_like(lags[1:]), lags[0].copy()
    for i in range(len(predictor)):
        reflection = (lags[i + 1] - np.einsum("kt,kt->t", predictor[:i], lags[i:0:-1])) / error
        predictor[:i] -= reflection * predictor[:i][::-1]
        predictor[i] = reflection
        error *= 1 - reflection**2
    return predictor, error


def predictor_cepstra(predictor: Array) -> Array:
    """Cepstra 1 to `order` of the all-pole filter: c[n] = a[n] + sum over k < n of k / n * c[k] * a[n - k]."""
    cepstra = predictor.copy()
    for i in range(1, len(predictor)):
        cepstra[i] += np.arange(1, i + 1) / (i + 1) @ (cepstra[:i] * predictor[:i][::-1])
    return cepstra


def _inverse_transform(bands: int, order: int) -> Array:
    """(order + 1, bands) weights from a spectrum to its autocorrelation. The end bands also stand at 0 and Nyquist."""
    points = np.pad(np.eye(bands), ((1, 1), (0, 0)), "edge")
    return np.fft.irfft(points, axis=0)[: order + 1]
