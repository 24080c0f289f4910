"""Noise tracking by optimal smoothing and minimum statistics (Martin 2001, whose equation numbers these are).

The paper's constants are for frames 16 ms apart, and are scaled here so that its time constants hold at any shift.
"""

import numpy as np

from locutor.arrays import Array
from locutor.enhance.tracking import quiet_spectrum
from locutor.kernels import kernel

PAPER_SHIFT_S = 0.016
SUBWINDOWS = 8
FLOOR = np.float32(1e-12)  # of the mean power: its square is still a normal float32
ONE, TWO, HALF = np.float32(1), np.float32(2), np.float32(0.5)  # plain literals would widen the loops to float64
# Table III: M(D), which gives the mean of the minimum of D correlated values.
TABLE_D = (1, 2, 5, 8, 10, 15, 20, 30, 40, 60, 80, 120, 140, 160)
TABLE_M = (0, 0.26, 0.48, 0.58, 0.61, 0.668, 0.705, 0.762, 0.8, 0.841, 0.865, 0.89, 0.9, 0.91)


def minimum_statistics(power: Array, shift_s: float, window_s: float = 1.536) -> Array:
    """The noise power under (frames, bins) periodograms, from the minima of their smoothed values over `window_s`.

    The tracker first runs backwards over the opening window, so it has settled by the first frame even if that is
    speech. It steps over digital silence, which says nothing of the noise.
    """
    totals = power.sum(axis=1)
    audible, noise = np.flatnonzero(totals > totals.max() * FLOOR), np.zeros(power.shape, np.float32)
    if len(audible) < 2 * SUBWINDOWS:  # too few for minima to mean anything: take the quietest
        noise[audible] = power[min(audible, key=totals.__getitem__, default=0)]
        return noise
    span = max(min(round(window_s / shift_s / SUBWINDOWS), len(audible) // SUBWINDOWS), 2)
    opening = audible[: span * SUBWINDOWS]
    scale = np.float32(totals.mean() / power.shape[1])
    order, start = np.concatenate([opening[::-1], audible]), quiet_spectrum(power[opening]) / scale + FLOOR
    means = np.interp(np.sqrt([span * SUBWINDOWS, span]), np.sqrt(TABLE_D), TABLE_M)
    power = np.ascontiguousarray(power, np.float32)
    _track(power, scale, order, start.astype(np.float32), span, means, shift_s / PAPER_SHIFT_S, noise)
    return noise


@kernel
def _track(
    power: Array, scale: np.float32, order: Array, start: Array, span: int, means: Array, pace: float, out: Array
) -> None:
    """Visit the frames in `order`. `span` frames make a subwindow, and `pace` is the shift over the paper's."""
    bins = len(start)
    noise, smooth, mean, square = start.copy(), start.copy(), start.copy(), start * start
    heard, spread = np.empty(bins, np.float32), np.empty(bins, np.float32)
    least, local = np.full(bins, 1e30, np.float32), np.full(bins, 1e30, np.float32)
    fell = np.zeros(bins, np.int32)  # the place in this subwindow of its latest minimum
    minima = np.full((SUBWINDOWS, bins), 1e30, np.float32)
    correction, memory = 1.0, 0.7**pace
    for step in range(len(order)):
        frame, place = order[step], step % span
        for k in range(bins):
            heard[k] = power[frame, k] / scale + FLOOR
        total = _total(smooth)
        agreement = 1 / (1 + (total / _total(heard) - 1) ** 2)  # (9)
        correction = memory * correction + (1 - memory) * max(agreement, memory)  # (10)
        lowest = min(0.3**pace, (total / _total(noise)) ** (-pace / 4))  # (12)
        _smooth(heard, noise, 0.96**pace * correction, lowest, 0.8**pace, smooth, mean, square, spread)
        mean_spread = _total(spread) / bins
        _lower(smooth, spread, 1 + 2.12 * np.sqrt(mean_spread), span, means, place, least, local, fell)
        if place == span - 1:
            rise = 8.0 if mean_spread < 0.03 else 4.0 if mean_spread < 0.05 else 2.0 if mean_spread < 0.06 else 1.2
            _close_subwindow(minima, step // span % SUBWINDOWS, least, local, fell, span, rise, noise)
        for k in range(bins):
            noise[k] = min(noise[k], local[k]) if place > 0 else noise[k]
            out[frame, k] = noise[k] * scale


@kernel
def _total(values: Array) -> float:
    total = np.float32(0)
    for k in range(len(values)):
        total += values[k]
    return float(total)


@kernel
def _smooth(
    heard: Array,
    noise: Array,
    highest: float,
    lowest: float,
    cap: float,
    smooth: Array,
    mean: Array,
    square: Array,
    spread: Array,
) -> None:
    """Update the smoothed power and its moments. `spread` becomes the inverse of its degrees of freedom."""
    top, bottom, most = np.float32(highest), np.float32(lowest), np.float32(cap)
    for k in range(len(heard)):
        excess = smooth[k] / noise[k] - ONE
        alpha = max(top / (ONE + excess * excess), bottom)  # (11)
        value = alpha * smooth[k] + (ONE - alpha) * heard[k]  # (4)
        beta = min(alpha * alpha, most)
        first = beta * mean[k] + (ONE - beta) * value  # (20)
        second = beta * square[k] + (ONE - beta) * value * value  # (21)
        smooth[k], mean[k], square[k] = value, first, second
        spread[k] = min(max((second - first * first) / (TWO * noise[k] * noise[k]), FLOOR), HALF)  # (22), (23)


@kernel
def _lower(
    smooth: Array,
    spread: Array,
    inflation: float,
    span: int,
    means: Array,
    place: int,
    least: Array,
    local: Array,
    fell: Array,
) -> None:
    """Keep the subwindow's least power, corrected by (17) as a minimum of the window (`least`) and of itself."""
    whole, part = np.float32(2 * means[0]), np.float32(2 * means[1])
    whole_gain = np.float32(2 * (span * SUBWINDOWS - 1) * (1 - means[0]))
    part_gain, factor, now = np.float32(2 * (span - 1) * (1 - means[1])), np.float32(inflation), np.int32(place)
    for k in range(len(smooth)):
        value = factor * smooth[k]
        candidate = value * (ONE + whole_gain * spread[k] / (ONE - whole * spread[k]))
        nearby = value * (ONE + part_gain * spread[k] / (ONE - part * spread[k]))
        lower = candidate < least[k]
        least[k] = min(candidate, least[k])
        local[k] = nearby if lower else local[k]
        fell[k] = now if lower else fell[k]


@kernel
def _close_subwindow(
    minima: Array, slot: int, least: Array, local: Array, fell: Array, span: int, rise: float, noise: Array
) -> None:
    """Take the minimum of the window, or follow rising noise to a local minimum at most `rise` times higher."""
    for k in range(len(noise)):
        minima[slot, k] = noise[k] = least[k]
        least[k] = 1e30
    for row in range(SUBWINDOWS):
        for k in range(len(noise)):
            noise[k] = min(noise[k], minima[row, k])
    for k in range(len(noise)):
        if 0 < fell[k] < span - 1 and noise[k] < local[k] < rise * noise[k]:
            for row in range(SUBWINDOWS):
                minima[row, k] = noise[k] = local[k]
