"""Uncertainty from resampling speakers, since trials that share a speaker are not independent.

A resample draws as many speakers as there are, with replacement. A target trial counts as often as its speaker was
drawn, and a trial between two speakers as often as the product of their draws.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np

from locutor.arrays import Array, slices
from locutor.errors import Refusal
from locutor.kernels import compiled
from locutor.metrics.settings import MetricSettings
from locutor.metrics.trials import Trials
from locutor.seeds import generator

MOST_DRAWS = 300_000_000  # speakers times resamples, a byte each
MOST_SEGMENTS = 500_000  # of the ROCs of all the resamples that are held at once
FEWEST_SPEAKERS = 3  # with two, the only resample that has both kinds of trial is the list itself


@dataclass(frozen=True)
class Resamples:
    """How often each speaker was drawn. Replicates from the same `Resamples` are paired."""

    speakers: Array  # (speakers,) sorted
    draws: Array  # (speakers + 1, resamples) uint8; the last row is all ones
    seed: int = 0

    @classmethod
    def of(cls, lists: Iterable[Trials], resamples: int, seed: int = 0) -> Self:
        """Resamples of everyone in the trial lists. They depend on nothing but the seed and who those speakers are."""
        named = [np.unique(side) for trials in lists for side in (trials.model_speakers, trials.test_speakers)]
        speakers = np.unique(np.concatenate(named))
        if (count := len(speakers)) * resamples > MOST_DRAWS:
            raise Refusal(f"{count:,} speakers allow at most {MOST_DRAWS // count:,} resamples. Ask for fewer.")
        return cls(speakers, _draws(count, resamples, seed, 0), seed)

    def batch(self, number: int) -> Self:
        """As many further resamples. Batch 0 is these."""
        return (
            replace(self, draws=_draws(len(self.speakers), self.draws.shape[1], self.seed, number)) if number else self
        )

    def replicates(self, trials: Trials, scores: Array, settings: MetricSettings) -> tuple[Array, Array]:
        """Interpolated EER and raw minDCF of each resample; NaN where it lacks targets or non-targets."""
        ranked, totals = self._ranked(trials, scores)
        valid, accepted = totals.all(axis=0), np.zeros_like(totals)
        eers, costs = np.where(valid, -1.0, np.nan), np.where(valid, settings.miss_weight, np.nan)
        weights = (settings.miss_weight, settings.false_alarm_weight)
        _descend(self.draws, *ranked, np.maximum(totals, 1), weights, accepted, eers, costs)
        return eers, costs

    def min_cllrs(self, trials: Trials, scores: Array) -> Array:
        """The minCllr of each resample, with NaN as above."""
        ranked, totals = self._ranked(trials, scores)
        size = max(MOST_SEGMENTS // len(ranked[-1]), 1)
        blocks = slices(totals.shape[1], size)
        costs = [_hull_costs(self.draws[:, b].copy(), *ranked, np.maximum(totals[:, b], 1)) for b in blocks]
        return np.where(totals.all(axis=0), np.concatenate(costs), np.nan)

    def _ranked(self, trials: Trials, scores: Array) -> tuple[tuple[Array, Array, Array, Array], Array]:
        """The sorted trials' speakers, kinds and turns, as the kernels take them; and (2, resamples) total weights."""
        order = np.argsort(scores)[::-1]
        sides = (trials.model_speakers, trials.model_index), (trials.test_speakers, trials.test_index)
        first, second = (np.searchsorted(self.speakers, own).astype(np.int32)[index][order] for own, index in sides)
        present = np.zeros(len(self.speakers), bool)
        present[first] = present[second] = True
        second[first == second] = len(self.speakers)
        kind, totals = trials.target[order].astype(np.uint8), np.zeros((2, self.draws.shape[1]))
        if present.sum() >= FEWEST_SPEAKERS:
            _count(self.draws, first, second, kind, totals)
        return (first, second, kind, _turns(scores[order], kind)), totals


@lru_cache(16)
def _draws(count: int, resamples: int, seed: int, batch: int) -> Array:
    rng, draws = generator("speaker bootstrap", seed, batch), np.ones((resamples, count + 1), np.uint8)
    for resample in draws:
        resample[:count] = np.bincount(rng.integers(count, size=count), minlength=count)
    return np.ascontiguousarray(draws.T)


def _turns(scores: Array, kind: Array) -> Array:
    """After how many of the sorted trials the ROC may change direction. Tied scores are never parted."""
    changes = np.flatnonzero(kind[1:] != kind[:-1]) + 1
    tied, rising = scores[changes] == scores[changes - 1], scores[::-1]
    tie_edges = (len(scores) - np.searchsorted(rising, scores[changes[tied]], side) for side in ("left", "right"))
    turns = np.unique(np.concatenate([changes[~tied], *tie_edges, [len(scores)]]))
    return turns[turns > 0]


@compiled()
def _count(draws: Array, first: Array, second: Array, kind: Array, counts: Array) -> None:
    """Add the trials' weights to `counts` (2, resamples): non-targets, then targets."""
    for trial in range(len(kind)):
        one, other, count = draws[first[trial]], draws[second[trial]], counts[kind[trial]]
        for r in range(len(count)):
            count[r] += np.int32(np.int32(one[r]) * np.int32(other[r]))


@compiled(error_model="numpy")
def _descend(
    draws: Array,
    first: Array,
    second: Array,
    kind: Array,
    turns: Array,
    totals: Array,
    weights: tuple[float, float],
    accepted: Array,
    eers: Array,
    costs: Array,
) -> None:
    """Lower the threshold in all resamples at once, until each has its EER (negative so far) and its least cost."""
    misses, alarms = np.ones(len(eers)), np.zeros(len(eers))
    start = 0
    for end in turns:
        _count(draws, first[start:end], second[start:end], kind[start:end], accepted)
        start, unsettled = end, 0
        for r in range(len(eers)):
            miss, alarm = 1 - accepted[1, r] / totals[1, r], accepted[0, r] / totals[0, r]
            if miss <= alarm and eers[r] < 0:
                before = misses[r] - alarms[r]
                eers[r] = alarms[r] + (alarm - alarms[r]) * before / (before + alarm - miss)
            cost = weights[0] * miss + weights[1] * alarm
            costs[r] = cost if cost < costs[r] else costs[r]
            misses[r], alarms[r] = miss, alarm
            unsettled += (eers[r] < 0) | (weights[1] * alarm < costs[r])
        if not unsettled:
            break


@compiled(error_model="numpy")
def _hull_costs(draws: Array, first: Array, second: Array, kind: Array, turns: Array, totals: Array) -> Array:
    """Pool each resample's segments of the ROC until its slopes fall, and sum their costs as `cllr.hull_cllr` does."""
    segments, start = np.zeros((len(turns), 2, draws.shape[1])), 0
    for index, end in enumerate(turns):
        _count(draws, first[start:end], second[start:end], kind[start:end], segments[index])
        start = end
    costs, hull = np.zeros(draws.shape[1]), np.empty((len(turns), 2))
    for r in range(len(costs)):
        size = 0
        for index in range(len(turns)):
            alarms, hits = segments[index, 0, r], segments[index, 1, r]
            if alarms + hits == 0:
                continue
            while size and hits * hull[size - 1, 0] >= alarms * hull[size - 1, 1]:
                size -= 1
                alarms, hits = alarms + hull[size, 0], hits + hull[size, 1]
            hull[size, 0], hull[size, 1] = alarms, hits
            size += 1
        for index in range(size):
            alarms, hits = hull[index, 0] / totals[0, r], hull[index, 1] / totals[1, r]
            if alarms > 0 and hits > 0:
                costs[r] += (alarms * np.log2(1 + hits / alarms) + hits * np.log2(1 + alarms / hits)) / 2
    return costs
