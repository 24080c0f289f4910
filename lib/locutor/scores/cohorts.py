"""Choosing impostors by what is known of their recordings: L-norm (RT_051 section 6.2) and its controls."""

from collections.abc import Callable

import numpy as np

from locutor.arrays import Array
from locutor.scores.normalisation import CohortScores, share_of


def lowest(values: Array, fraction: float) -> Array:
    """Mark the lowest `fraction` along the last axis."""
    ranks = np.argsort(np.argsort(values, axis=-1, kind="stable"), axis=-1)
    return ranks < share_of(values.shape[-1], fraction)


def nearest(values: Array, probes: Array, fraction: float) -> Array:
    """(probes, values): for each probe, mark the `fraction` of the values that are closest to it."""
    return lowest(np.abs(values - probes[:, None]), fraction)


def matched(values: Array, original: Array, strata: int, rng: np.random.Generator) -> Array:
    """Shuffle the `original` marks among members of similar value, which keeps the values' distribution."""
    marks = original.copy()
    for stratum in np.array_split(np.argsort(values, kind="stable"), strata):
        marks[stratum] = rng.permutation(original[stratum])
    return marks


def normalise_by_test(
    scores: CohortScores, utterances: Array, models: Array, method: Callable[[CohortScores], Array]
) -> Array:
    """Apply `method` with each test's own cohort: `utterances` and `models` are (tests or 1, members) marks."""
    count = max(len(utterances), len(models))
    marks = np.hstack([np.broadcast_to(part, (count, part.shape[1])) for part in (utterances, models)])
    _, firsts, groups = np.unique(np.packbits(marks, axis=1), axis=0, return_index=True, return_inverse=True)
    group_of_trial = groups[scores.test_index] if count > 1 else np.zeros(len(scores.raw), int)
    order = np.argsort(group_of_trial, kind="stable")
    bounds = np.cumsum(np.bincount(group_of_trial, minlength=len(firsts)))
    normalised = np.empty(len(scores.raw))
    for first, trials in zip(firsts, np.split(order, bounds[:-1]), strict=True):
        normalised[trials] = method(_part(scores, trials, *np.split(marks[first], [utterances.shape[1]])))
    return normalised


def _part(scores: CohortScores, trials: Array, utterances: Array, models: Array) -> CohortScores:
    rows, model_index = np.unique(scores.model_index[trials], return_inverse=True)
    columns, test_index = np.unique(scores.test_index[trials], return_inverse=True)
    z, t, zt = scores.z[np.ix_(rows, utterances)], scores.t[np.ix_(models, columns)], scores.zt
    return CohortScores(
        scores.raw[trials], model_index, test_index, z, t, zt[np.ix_(models, utterances)] if zt.size else zt
    )
