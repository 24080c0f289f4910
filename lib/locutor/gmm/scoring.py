"""Log-likelihood ratios of mean-adapted models against their UBM, over each frame's best Gaussians.

A model differs from the UBM only in its means, so its log density is the UBM's plus a correction that is linear in
the frame. The best Gaussians are chosen once per test, and one small matrix product per Gaussian then corrects it for
every model at once (Reynolds et al. 2000, section 3.4).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from locutor import lanes
from locutor.arrays import Array, slices
from locutor.gmm.mixture import Mixture
from locutor.gmm.ranking import best_rows
from locutor.gmm.shortlist import SHORTLIST_BLOCK, Shortlisted
from locutor.kernels import fast_exp, kernel
from locutor.lanes import WIDTH

SELECTION_BLOCK = 256  # frames whose densities stay in cache
SCORING_BLOCK = 4096
ROWS = 24  # frames of one Gaussian whose products stay in cache
SHORTLISTED_TOP = 32  # whoever asks for more wants the far Gaussians too


@dataclass(frozen=True)
class Selection:
    """The best Gaussians of each frame, best first."""

    gaussians: Array  # (top, frames)
    log_posteriors: Array  # (top, frames), normalised among the chosen


def select_best(log_densities: Array, top: int) -> Selection:
    """The `top` largest in each column of (gaussians, frames) float32 weighted log densities."""
    gaussians, relative = best_rows(log_densities, min(top, len(log_densities)))
    return Selection(gaussians, relative - np.log(np.exp(relative).sum(axis=0)))


def select_gaussians(ubm: Mixture, frames: Array, top: int, mask: Array | None = None) -> Selection:
    """A mask changes which Gaussians are near, so it leaves no use for a shortlist."""
    if isinstance(ubm, Shortlisted) and mask is None and top <= SHORTLISTED_TOP and ubm.has_families:
        parts = [_from_shortlist(ubm, frames[b], top) for b in slices(len(frames), SHORTLIST_BLOCK)]
    else:
        blocks = slices(len(frames), SELECTION_BLOCK)
        parts = [select_best(ubm.log_densities(frames[b], None if mask is None else mask[b]), top) for b in blocks]
    return Selection(np.hstack([part.gaussians for part in parts]), np.hstack([part.log_posteriors for part in parts]))


def _from_shortlist(ubm: Shortlisted, frames: Array, top: int) -> Selection:
    chosen = ubm.choose(terms := ubm.expand(frames))
    best = select_best(ubm.member_densities(terms, chosen).T, top)
    return Selection(ubm.gaussians(chosen, best.gaussians), best.log_posteriors)


def corrections(ubm: Mixture, means: Array, masked: bool = False) -> Array:
    """(gaussians, terms, models) coefficients that turn the UBM's log densities into those of (models, ...) `means`.

    The terms are [x, 1], or [mask * x, mask] if `masked`, and last the UBM's own log posterior.
    """
    single = [np.ascontiguousarray(x, np.float32) for x in (means.transpose(1, 2, 0), ubm.means, ubm.variances)]
    return _corrections(*single, ubm.centre, masked)


def log_ratios(ubm: Mixture, corrections: Array, frames: Array, top: int, mask: Array | None = None) -> Array:
    """(models,) mean log-likelihood ratio per frame (RT_051 eq. 23). Components whose `mask` is 0 are left out."""
    return log_ratio_table(ubm, corrections, [frames], top, None if mask is None else [mask])[:, 0]


def log_ratio_table(
    ubm: Mixture, corrections: Array, tests: Sequence[Array], top: int, masks: Sequence[Array] | None = None
) -> Array:
    """(models, tests) of `log_ratios`. Tests are joined, since fetching a Gaussian's corrections costs the most."""
    totals = np.zeros((len(tests), corrections.shape[2]))
    for batch in _joined(tests):
        parts = [_aligned(ubm, tests[test][run], top, masks[test][run] if masks else None) for test, run in batch]
        terms, gaussians, log_posteriors = zip(*parts, strict=True)
        ratios = _likelihood_ratios(np.vstack(terms), np.hstack(gaussians), np.hstack(log_posteriors), corrections)
        ends = np.cumsum(list(map(len, terms)))
        for (test, _), own in zip(batch, np.split(np.log(ratios, out=ratios), ends[:-1]), strict=True):
            totals[test] += own.sum(axis=0, dtype=np.float64)[: totals.shape[1]]
    return totals.T / list(map(len, tests))


def _joined(tests: Sequence[Array]) -> Iterator[list[tuple[int, slice]]]:
    """Runs of the tests' frames, in batches that reach the size of a block."""
    batch, frames = [], 0
    for number, test in enumerate(tests):
        for run in slices(len(test), SCORING_BLOCK):
            batch.append((number, run))
            if (frames := frames + len(test[run])) >= SCORING_BLOCK:
                yield batch
                batch, frames = [], 0
    yield from [batch] * bool(batch)


def _aligned(ubm: Mixture, frames: Array, top: int, mask: Array | None) -> tuple[Array, Array, Array]:
    """The frames' terms, their best Gaussians, and the log posteriors of those."""
    reliable, centred = None if mask is None else mask.astype(np.float32), frames - ubm.centre
    parts = [centred, np.ones((len(frames), 1), np.float32)] if reliable is None else [reliable * centred, reliable]
    best = select_gaussians(ubm, frames, top, reliable)
    return np.hstack(parts, dtype=np.float32), best.gaussians, best.log_posteriors


@kernel
def _corrections(means: Array, ubm_means: Array, variances: Array, centre: Array, masked: bool) -> Array:
    """`means` has the models on its last axis, as the result has."""
    gaussians, dimensions, models = means.shape
    result = np.zeros((gaussians, 2 * dimensions + 1 if masked else dimensions + 2, models), np.float32)
    for g in range(gaussians):
        for d in range(dimensions):
            own, slopes, constants = means[g, d], result[g, d], result[g, dimensions + d if masked else dimensions]
            mean, precision, middle = ubm_means[g, d], np.float32(1) / variances[g, d], centre[d]
            for m in range(models):
                slope = slopes[m] = (own[m] - mean) * precision
                constants[m] -= slope * (np.float32(0.5) * (own[m] + mean) - middle)
        result[g, -1] = 1
    return result


@kernel
def _likelihood_ratios(terms: Array, chosen: Array, log_posteriors: Array, corrections: Array) -> Array:
    """(frames, models) likelihood of each model over that of the UBM, and then spare columns up to whole lanes."""
    (frames, width), (gaussians, _, models) = terms.shape, corrections.shape
    padded, (starts, members, priors) = -(-models // WIDTH) * WIDTH, _by_gaussian(chosen, log_posteriors, gaussians)
    ratios, own = np.zeros((frames, padded), np.float32), np.zeros((width + 1, padded), np.float32)
    gathered, products = np.empty((ROWS, width + 1), np.float32), np.empty(ROWS * padded, np.float32)
    rows, places, columns = np.arange(ROWS) * (width + 1), np.arange(ROWS) * padded, np.arange(width + 1)
    steps = columns * padded
    for g in range(gaussians):
        for k in range(width + 1 if starts[g] < starts[g + 1] else 0):
            for m in range(models):
                own[k, m] = corrections[g, k, m]
        for first in range(starts[g], starts[g + 1], ROWS):
            size = min(ROWS, starts[g + 1] - first)
            for i in range(size):
                t = members[first + i]
                for k in range(width):
                    gathered[i, k] = terms[t, k]
                gathered[i, width] = priors[first + i]
            lanes.product(gathered, rows[:size], columns, own, steps, products, places, padded)
            for j in range(size * padded):
                products[j] = fast_exp(products[j])
            for i in range(size):
                start = members[first + i] * padded
                for m in range(0, padded, WIDTH):
                    lanes.add_to(ratios, start + m, lanes.load(products, i * padded + m))
    return ratios


@kernel
def _by_gaussian(chosen: Array, log_posteriors: Array, gaussians: int) -> tuple[Array, Array, Array]:
    """Where each Gaussian's frames start, those frames, and their log posteriors."""
    ends = np.zeros(gaussians + 1, np.intp)
    for g in chosen.ravel():
        ends[g + 1] += 1
    starts = np.cumsum(ends)
    ends[:] = starts
    members, priors = np.empty(chosen.size, np.uint32), np.empty(chosen.size, np.float32)
    for k, t in np.ndindex(chosen.shape):
        at = ends[chosen[k, t]]
        members[at], priors[at], ends[chosen[k, t]] = t, log_posteriors[k, t], at + 1
    return starts, members, priors
