"""Identification among the models that each test was scored against (RT_051, eq. 21-22). Rates are fractions."""

import numpy as np

from locutor.arrays import Array
from locutor.metrics.detection import eer
from locutor.metrics.trials import Trials


def closed_set_rate(trials: Trials, scores: Array) -> float:
    """The share of enrolled speakers' tests whose own model beats every rival. A tie is an error."""
    own, rival = _best_scores(trials, scores)
    contested = (own > -np.inf) & (rival > -np.inf)
    return float(np.mean(own[contested] > rival[contested])) if contested.any() else np.nan


def open_set_eer(trials: Trials, scores: Array) -> float:
    """The equal error rate of naming the best model if its score passes a threshold, and nobody otherwise.

    An enrolled speaker's test is missed when it is rejected or misnamed. Every test also stands for an unknown
    speaker, with its own models withdrawn, and is then a false alarm when any model passes.
    """
    own, rival = _best_scores(trials, scores)
    contested = (own > -np.inf) & (rival > -np.inf)
    if not contested.any():
        return np.nan
    named = own[contested] > rival[contested]
    return eer(np.where(named, own[contested], -np.inf), rival[rival > -np.inf])


def _best_scores(trials: Trials, scores: Array) -> tuple[Array, Array]:
    """Each test's best target score and best non-target score, or minus infinity where it has none."""
    best = np.full(2 * len(trials.tests), -np.inf)
    np.maximum.at(best, 2 * trials.test_index + trials.target, scores.astype(float))
    return best[1::2], best[::2]
