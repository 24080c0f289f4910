"""The cost of log-likelihood ratios, in bits (Brümmer and du Preez 2006)."""

import numpy as np
from numpy.typing import ArrayLike

from locutor.metrics.detection import Roc, checked, roc

WORST_LOSS = 0.3  # bits that a calibration may lose against the best possible one


def cllr(targets: ArrayLike, nontargets: ArrayLike) -> float:
    """Mean logistic loss of natural log-likelihood ratios at even odds: 0 is perfect, and 1 says nothing."""
    targets, nontargets = checked(targets, nontargets)
    losses = np.logaddexp(0, -targets.astype(float)).mean() + np.logaddexp(0, nontargets.astype(float)).mean()
    return float(losses / (2 * np.log(2)))


def min_cllr(targets: ArrayLike, nontargets: ArrayLike) -> float:
    """Cllr after the best monotonic calibration."""
    return hull_cllr(roc(targets, nontargets).hull())


def hull_cllr(hull: Roc) -> float:
    """Cllr of the likelihood ratios that are the slopes of a convex hull."""
    shares = np.stack([np.diff(hull.miss), -np.diff(hull.false_alarm)])  # (2, segments) of each class
    posteriors = shares / shares.sum(axis=0)
    return float((shares * np.log2(1 / np.where(shares > 0, posteriors, 1))).sum() / 2)


def has_failed(cost: float, least_cost: float) -> bool:
    """Whether a calibration with this Cllr is no better than answering 0, or far from its minCllr."""
    return cost >= 1 or cost - least_cost > WORST_LOSS
