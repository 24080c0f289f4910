"""Detection errors: the ROC, its equal error rate and detection costs. Rates are fractions, and costs are raw.

A trial is accepted when its score is at or above the threshold, so tied scores always move together.
"""

from dataclasses import dataclass
from typing import get_args

import numpy as np
import scipy
from numpy.typing import ArrayLike

from locutor.arrays import Array
from locutor.errors import Refusal, unknown
from locutor.metrics.settings import EerDefinition, MetricSettings

SAMPLE = 20_000  # scores of each class from which `eer` guesses where the rates cross
MARGIN = 0.02  # on miss rate minus false-alarm rate: four standard errors of that guess, or more


@dataclass(frozen=True)
class Roc:
    """The corners of the ROC or DET curve, from accepting every trial to rejecting every trial."""

    miss: Array  # rises from 0 to 1
    false_alarm: Array  # falls from 1 to 0

    def eer(self) -> float:
        """Where the straight line between two neighbouring corners has equal rates."""
        gap = self.miss - self.false_alarm
        after = int(np.argmax(gap >= 0))
        share = gap[after - 1] / (gap[after - 1] - gap[after])
        return float(self.miss[after - 1] + share * (self.miss[after] - self.miss[after - 1]))

    def costs(self, settings: MetricSettings) -> Array:
        return settings.miss_weight * self.miss + settings.false_alarm_weight * self.false_alarm

    def hull(self) -> "Roc":
        """The convex hull, by pooling adjacent violators (Fawcett and Niculescu-Mizil 2007)."""
        targets = np.diff(self.miss)
        mass = targets - np.diff(self.false_alarm)
        keep = scipy.optimize.isotonic_regression(targets / mass, weights=mass).blocks
        return Roc(self.miss[keep], self.false_alarm[keep])


def checked(targets: ArrayLike, nontargets: ArrayLike) -> tuple[Array, Array]:
    """Both classes as flat arrays, provided that neither is empty or holds a NaN."""
    classes = {"target": np.ravel(targets), "non-target": np.ravel(nontargets)}
    faults = [f"there are no {name} trials. Errors need both kinds." for name, s in classes.items() if not s.size]
    faults += [
        f"{np.isnan(scores).sum()} of {scores.size} {name} scores are NaN. Score those trials again."
        for name, scores in classes.items()
        if scores.size and np.isnan(scores.min())
    ]
    if faults:
        raise Refusal(*faults)
    return classes["target"], classes["non-target"]


def roc(targets: ArrayLike, nontargets: ArrayLike) -> Roc:
    """The DET points. The curve turns only just below and just above a target's score."""
    targets, nontargets = checked(targets, nontargets)
    missed, rejected = _corners(np.sort(targets), np.sort(nontargets))
    return Roc(missed / len(targets), (len(nontargets) - rejected) / len(nontargets))


def eer(targets: ArrayLike, nontargets: ArrayLike, definition: EerDefinition = "interpolated") -> float:
    """The equal error rate, on the ROC with its points joined by straight lines or on its convex hull."""
    if definition not in get_args(EerDefinition):
        raise Refusal(unknown("EER definition", definition, get_args(EerDefinition)))
    if definition == "convex-hull":
        return roc(targets, nontargets).hull().eer()
    targets, nontargets = checked(targets, nontargets)
    if len(targets) + len(nontargets) > 10 * SAMPLE:
        stretch = _stretch(targets, nontargets, *_bracket(targets, nontargets))
        if stretch.miss[0] < stretch.false_alarm[0] and stretch.miss[-1] >= stretch.false_alarm[-1]:
            return stretch.eer()
    return roc(targets, nontargets).eer()


def min_dcf(targets: ArrayLike, nontargets: ArrayLike, settings: MetricSettings | None = None) -> float:
    """The least of Cmiss Ptarget Pmiss + Cfa (1 - Ptarget) Pfa over all thresholds."""
    return float(roc(targets, nontargets).costs(settings or MetricSettings()).min())


def actual_dcf(targets: ArrayLike, nontargets: ArrayLike, settings: MetricSettings | None = None) -> float:
    """The cost of Bayes decisions, with the scores taken as natural log-likelihood ratios."""
    targets, nontargets = checked(targets, nontargets)
    settings = settings or MetricSettings()
    threshold = np.log(settings.false_alarm_weight / settings.miss_weight)
    miss, false_alarm = np.mean(targets < threshold), np.mean(nontargets >= threshold)
    return float(settings.miss_weight * miss + settings.false_alarm_weight * false_alarm)


def _corners(targets: Array, nontargets: Array) -> tuple[Array, Array]:
    """How many of each sorted class lie below each corner, with no corner repeated."""
    levels, first, counts = np.unique(targets, return_index=True, return_counts=True)
    below, up_to = (np.searchsorted(nontargets, levels, side) for side in ("left", "right"))
    missed = np.r_[0, np.column_stack([first, first + counts]).ravel(), len(targets)]
    rejected = np.r_[0, np.column_stack([below, up_to]).ravel(), len(nontargets)]
    moved = np.r_[True, np.diff(missed + rejected) > 0]
    return missed[moved], rejected[moved]


def _bracket(targets: Array, nontargets: Array) -> tuple[float, float]:
    """Two thresholds that very probably enclose the equal-error one, from a sample (after Floyd and Rivest 1975)."""
    samples = [np.sort(scores[:: max(1, len(scores) // SAMPLE)]) for scores in (targets, nontargets)]
    levels = np.sort(np.concatenate(samples))
    gap = sum(np.searchsorted(sample, levels, "right") / len(sample) for sample in samples) - 1
    low, high = levels[np.searchsorted(gap, [-MARGIN, MARGIN])]
    return low, high


def _stretch(targets: Array, nontargets: Array, low: float, high: float) -> Roc:
    """The exact ROC between two thresholds. Scores outside them are counted, never sorted."""
    inside, under = [], []
    for scores in (targets, nontargets):
        above = scores >= low
        under.append(len(scores) - np.count_nonzero(above))
        inside.append(np.sort(scores[above & (scores <= high)]))
    missed, rejected = _corners(*inside)
    return Roc((under[0] + missed) / len(targets), (len(nontargets) - under[1] - rejected) / len(nontargets))
