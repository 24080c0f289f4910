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
