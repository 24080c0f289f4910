"""Turning the scores of one or several systems into log-likelihood ratios (Brummer et al. 2007)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from locutor.arrays import Array


@dataclass(frozen=True)
class Calibration:
    weights: Array  # (inputs,)
    offset: Array  # ()

    def __call__(self, inputs: Array) -> Array:
        return inputs @ self.weights + self.offset


def fit_logistic(inputs: Array, target: Array, prior: float = 0.5, ridge: float = 1e-4) -> Calibration:
    """Logistic regression on (trials, inputs), with the classes weighted to `prior` and its log odds then removed.

    `ridge` acts on standardised inputs. It keeps the weights finite when the classes do not overlap.
    """
    from sklearn.linear_model import LogisticRegression  # slow to import, and not needed to apply a calibration

    mean, deviation = inputs.mean(axis=0), np.maximum(inputs.std(axis=0), 1e-9)
    shares = np.where(target, prior / target.sum(), (1 - prior) / (~target).sum())
    regression = LogisticRegression(C=1 / ridge, solver="newton-cholesky", tol=1e-8)
    regression.fit((inputs - mean) / deviation, target, sample_weight=shares)
    weights = regression.coef_[0] / deviation
    return Calibration(weights, np.asarray(regression.intercept_[0] - mean @ weights - np.log(prior / (1 - prior))))


def with_qualities(scores: Array, qualities: Sequence[Array]) -> Array:
    """(trials, systems) scores, and for each measure of quality the terms that let it move their offset and weights."""
    return np.hstack([scores, *(np.column_stack([quality, scores * quality[:, None]]) for quality in qualities)])


def empirical_bounds(ratios: Array, target: Array, misleading: int = 1) -> Array:
    """The lowest and the highest log-likelihood ratio that these trials support (Vergeer et al. 2016).

    Between the bounds, a Bayes decision at any threshold costs no more than ignoring the speech would, even with
    `misleading` errors of each kind added to the trials. Where each trial occurs in several copies, give their number.
    """
    targets, nontargets = ratios[target], ratios[~target]
    return np.array([-_upper_bound(-nontargets, -targets, misleading), _upper_bound(targets, nontargets, misleading)])


def _upper_bound(targets: Array, nontargets: Array, misleading: int) -> float:
    """The first threshold t from 0 upwards beyond which Pmiss + exp(t) Pfa exceeds 1, the cost of rejecting all.

    The rates are constant from one ratio to the next, so each such stretch has its crossing in closed form.
    """
    starts = np.unique(np.maximum(np.concatenate([[0], targets, nontargets]), 0))
    hits, alarms = (len(x) - np.searchsorted(np.sort(x), starts, side="right") for x in (targets, nontargets))
    p_hit, p_fa = hits / (len(targets) + misleading), (alarms + misleading) / (len(nontargets) + misleading)
    with np.errstate(divide="ignore"):
        crossings = np.log(p_hit / p_fa)
    first = np.argmax(crossings < np.append(starts[1:], np.inf))
    return float(max(starts[first], crossings[first]))
