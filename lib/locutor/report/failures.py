"""Why a system fails: its worst trials, and how its errors fall on speakers and sessions.

An error is a trial on the wrong side of the threshold at which misses and false accepts are equally frequent.
"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from locutor.arrays import Array
from locutor.recipe.handover import QUALITY
from locutor.report.measures import classes
from locutor.report.row import Row

WORST = 5  # trials of each kind, speakers, and sessions


@dataclass(frozen=True)
class Errors:
    row: Row

    @cached_property
    def threshold(self) -> float:
        """Midway between two neighbouring scores, where the two rates are nearest."""
        (targets, nontargets), levels = map(np.sort, classes(self.row)), np.unique(self.row.scores)

        def excess(level: float) -> float:
            return (
                np.searchsorted(targets, level) / len(targets)
                + np.searchsorted(nontargets, level) / len(nontargets)
                - 1
            )

        after = min(bisect_left(levels, 0.0, key=excess), len(levels) - 1)
        place = min(max(after - 1, 0), after, key=lambda each: abs(excess(levels[each])))
        return float(levels[max(place - 1, 0)] + levels[place]) / 2

    @cached_property
    def wrong(self) -> Array:
        """(trials,)"""
        return (self.row.scores >= self.threshold) != self.row.trials.target

    def worst(self) -> list[int]:
        """The target trials of lowest score, then the non-target trials of highest."""
        target, found = self.row.trials.target, list[int]()
        for own, sign in ((np.flatnonzero(target), 1), (np.flatnonzero(~target), -1)):
            scores = sign * self.row.scores[own]
            few = np.flatnonzero(scores <= np.partition(scores, last := min(WORST, len(own)) - 1)[last])
            found += own[few[np.argsort(scores[few], kind="stable")[:WORST]]].tolist()
        return found

    def trial(self, index: int) -> dict[str, Any]:
        trials = self.row.trials
        model, test, target = trials.model_index[index], trials.test_index[index], trials.target[index]
        return {
            "label": "target" if target else "nontarget",
            "error": ("miss" if target else "false accept") if self.wrong[index] else "none",
            "score": float(self.row.scores[index]),
            "threshold": self.threshold,
            "model": str(trials.models[model]),
            "model_speaker": str(trials.model_speakers[model]),
            "test": str(trials.tests[test]),
            "utterance": str(self.row.test_labels.get("id", trials.tests)[test]),  # a pooled test adds its condition
            "test_speaker": str(trials.test_speakers[test]),
            "test_session": str(self.sessions[test]),
            **{name: float(self.measure(name)[test]) for name in QUALITY},
        }

    def measure(self, name: str) -> Array:
        """(tests,) NaN where it was not measured."""
        return self.row.quality.get(name, np.broadcast_to(np.nan, self.row.trials.tests.shape))

    @property
    def sessions(self) -> Array:
        return self.row.test_labels.get("session", np.broadcast_to("", self.row.trials.tests.shape))

    def tallies(self, groups: Array, count: int) -> dict[str, Array]:
        """The trials and the errors of each group, given the group of each test. Those in group -1 are left out."""
        own, target = groups[self.row.trials.test_index] + 1, self.row.trials.target
        kinds = {"targets": target, "misses": target & self.wrong, "nontargets": ~target}
        kinds["false_accepts"] = ~target & self.wrong
        return {name: np.bincount(own[chosen], minlength=count + 1)[1:] for name, chosen in kinds.items()}

    def by(self, columns: Mapping[str, Array]) -> Iterator[dict[str, Any]]:
        """A line for each group of tests that agree in `columns`. The largest share of the errors comes first."""
        names, groups = np.unique(np.column_stack(list(columns.values())), axis=0, return_inverse=True)
        found = self.tallies(groups.ravel(), len(names))
        shares = sum(found[kind] / max(found[kind].sum(), 1) for kind in ("misses", "false_accepts"))
        for group in np.argsort(-np.asarray(shares), kind="stable"):
            if found["targets"][group] or found["nontargets"][group]:
                counts = {kind: int(column[group]) for kind, column in found.items()}
                yield dict(zip(columns, names[group].tolist(), strict=True)) | counts

    def groupings(self) -> dict[str, Sequence[Mapping[str, Any]]]:
        """By the speaker of the tests, and by their session where the corpus has sessions."""
        speakers = {"speaker": self.row.trials.test_speakers}
        found = {"speaker": speakers} | (
            {"session": speakers | {"session": self.sessions}} if any(self.sessions) else {}
        )
        return {name: list(self.by(columns)) for name, columns in found.items()}
