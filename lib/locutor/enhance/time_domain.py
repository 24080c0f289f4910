"""Short filters designed in the time domain from covariance matrices (RT_012 section 3.3).

The covariances are Toeplitz matrices. So a design takes the (frames, taps) autocorrelations of the noisy signal and of
the noise, and returns each frame's taps with the lag of the first.
"""

from collections.abc import Callable

import numpy as np
import scipy

from locutor.arrays import Array, slices
from locutor.channel.level import SILENCE
from locutor.enhance.minimum_statistics import minimum_statistics
from locutor.enhance.resynthesis import refilter
from locutor.enhance.smoothing import smooth
from locutor.features.spectrum import BLOCK, Framing
from locutor.kernels import kernel

MEMORY = 0.5  # of the noisy signal's covariance, from one frame to the next
LOADING = 1e-9  # white power added to both covariances, as a share of the frame's, to keep them invertible

Design = Callable[[Array, Array], tuple[Array, int]]


def wiener_taps(noisy: Array, noise: Array, strength: float = 1.0) -> tuple[Array, int]:
    """The causal filter `h1 - strength * inv(Ry) r_vv` (RT_012 eq. 4).

    A strength below 1 gives the suboptimal filter, which distorts the speech less (Chen et al. 2006).
    """
    taps = -strength * _solved(np.ascontiguousarray(noisy), np.ascontiguousarray(noise))
    taps[:, 0] += 1
    return taps, 0


def subspace_taps(noisy: Array, noise: Array, multiplier: float = 1.0) -> tuple[Array, int]:
    """The estimator of least distortion under a bound on the noise left (Ephraim and Van Trees 1995).

    The noise need not be white (Hu and Loizou 2003). In the basis that diagonalises both covariances, each direction
    has the gain snr / (snr + multiplier), and none where there is no speech. The speech's covariance Rx is never
    negative here, so that is `Rx inv(Rx + multiplier Rv)`, and needs no eigenvectors. Averaging its estimates of a
    sample over all the vectors that hold it is a symmetric filter.
    """
    half = -multiplier * _mean_diagonals(noisy + (multiplier - 1) * noise, np.ascontiguousarray(noise))
    half[:, 0] += 1
    return np.hstack([half[:, :0:-1], half]), 1 - noisy.shape[1]


def filter_in_time(samples: Array, rate: int, design: Design, taps: int) -> Array:
    """The signal through a filter that is designed afresh for each frame, and applied by fast convolution."""

    def gains(power: Array, framing: Framing) -> Array:
        noise = minimum_statistics(power, framing.shift / rate)
        noisy = np.maximum(smooth(power, MEMORY), noise)  # so that the speech's covariance is never negative
        blocks = slices(len(power), BLOCK)
        return np.concatenate([_responses(noisy[block], noise[block], design, taps) for block in blocks])

    return refilter(samples, rate, gains)


def _responses(noisy: Array, noise: Array, design: Design, taps: int) -> Array:
    loading = LOADING * noisy.mean(axis=1, keepdims=True, dtype=np.float64) + SILENCE
    filters, first_lag = design(*(scipy.fft.irfft(power + loading)[:, :taps] for power in (noisy, noise)))
    padded = np.zeros((len(noisy), 2 * (noisy.shape[1] - 1)), np.float32)
    padded[:, first_lag + np.arange(filters.shape[1])] = filters
    return scipy.fft.rfft(padded)


@kernel
def _solved(matrices: Array, vectors: Array) -> Array:
    """`inv(A) v` for each frame, where A is the Toeplitz matrix of an autocorrelation."""
    size = matrices.shape[1]
    solutions, inverse = np.zeros(vectors.shape), np.empty((size, size))
    for t in range(len(matrices)):
        _invert(matrices[t], inverse)
        for row in range(size):
            for column in range(size):
                solutions[t, column] += vectors[t, row] * inverse[row, column]
    return solutions


@kernel
def _mean_diagonals(denominators: Array, numerators: Array) -> Array:
    """(frames, lags) sums over the main and lower diagonals of `B inv(A)`, each divided by the size of the matrix."""
    size = denominators.shape[1]
    means, inverse = np.empty(numerators.shape), np.empty((size, size))
    mirrored, diagonals = np.empty(2 * size - 1), np.empty(2 * size - 1)
    for t in range(len(denominators)):
        _invert(denominators[t], inverse)
        diagonals[:] = 0
        for lag in range(size):
            mirrored[size - 1 - lag] = mirrored[size - 1 + lag] = numerators[t, lag]
        for column in range(size):  # the diagonal of lag `size - 1 - column` ends in this column
            met, total = diagonals[size - 1 - column :], 0.0
            for row in range(size):
                met[row] += inverse[column, row]
            for k in range(size + column):
                total += mirrored[k] * met[k]
            means[t, size - 1 - column] = total / size
    return means


@kernel
def _invert(autocorrelation: Array, inverse: Array) -> None:
    """The inverse of a symmetric Toeplitz matrix, from its linear predictor (Levinson 1947; Trench 1964)."""
    size = len(autocorrelation)
    forward, backward, error = np.zeros(size), np.zeros(size), autocorrelation[0]
    forward[0] = 1
    for order in range(1, size):
        total = 0.0
        for k in range(order):
            backward[k] = forward[order - 1 - k]
            total += backward[k] * autocorrelation[k + 1]
        reflection = -total / error
        for k in range(order):
            forward[k + 1] += reflection * backward[k]
        error *= 1 - reflection * reflection
    for k in range(size):
        backward[k] = forward[size - k] if k else 0
        inverse[0, k] = forward[k] / error
    for row in range(1, size):
        above, own, gain, loss = inverse[row - 1], inverse[row], forward[row] / error, backward[row] / error
        own[0] = gain
        for k in range(1, size):
            own[k] = above[k - 1] + gain * forward[k] - loss * backward[k]
