"""Ways to choose the impostors of a score normalisation. Several in a list keep the impostors that all of them keep."""

from typing import Literal

import numpy as np
from pydantic import Field

from locutor.arrays import Array, Arrays
from locutor.errors import Refusal
from locutor.methods.registry import register
from locutor.methods.score_step import CohortSelector
from locutor.scores import cohorts
from locutor.seeds import generator


@register("cohort", "all")
class Everyone(CohortSelector):
    """The whole cohort."""

    def choose(self, members: Arrays, tests: Arrays) -> Array:
        return np.ones((1, len(members["id"])), bool)


class ByLabel(CohortSelector):
    label: str = "snr_db"

    def inputs(self) -> set[str]:
        return {f"label:{self.label}"}


@register("cohort", "extreme")
class Extreme(ByLabel):
    """L-norm: the impostors with the highest or lowest value of a label (RT_051 section 6.2)."""

    keep: Literal["high", "low"] = "high"
    fraction: float = Field(0.4, gt=0, le=1)

    def choose(self, members: Arrays, tests: Arrays) -> Array:
        values = _numbers(members, self.label)
        return cohorts.lowest(-values if self.keep == "high" else values, self.fraction)[None]


@register("cohort", "nearest")
class Nearest(ByLabel):
    """Blind L-norm: for each test, the impostors whose estimated SNR, or another label, is closest to its own."""

    label: str = "estimated_snr_db"
    fraction: float = Field(0.4, gt=0, le=1)

    reads_tests = True

    def choose(self, members: Arrays, tests: Arrays) -> Array:
        return cohorts.nearest(_numbers(members, self.label), _numbers(tests, self.label), self.fraction)


@register("cohort", "same")
class Same(ByLabel):
    """For each test, the impostors that share its handset, or another label (RT_051 section 4.4)."""

    label: str = "handset"

    reads_tests = True

    def choose(self, members: Arrays, tests: Arrays) -> Array:
        return tests[self.label][:, None] == members[self.label]


@register("cohort", "random")
class RandomCohort(CohortSelector):
    """A control for L-norm: as many impostors, from sessions drawn at random."""

    fraction: float = Field(0.4, gt=0, le=1)
    seed: int = 0
    draw: int = 0

    def choose(self, members: Arrays, tests: Arrays) -> Array:
        sessions, index = np.unique(members["speaker"] + "/" + members["session"], return_inverse=True)
        return cohorts.lowest(generator(self.seed, self.draw).random(len(sessions))[index], self.fraction)[None]


@register("cohort", "matched")
class Matched(Extreme):
    """A control for L-norm: impostors that match an `extreme` cohort in SNR, chosen without regard to its label."""

    label: str = "attenuation_db"
    match: str = "snr_db"
    strata: int = Field(5, ge=1, description="equally filled ranges of `match`, in each of which the counts agree")
    seed: int = 0
    draw: int = 0

    def inputs(self) -> set[str]:
        return {f"label:{self.label}", f"label:{self.match}"}

    def choose(self, members: Arrays, tests: Arrays) -> Array:
        original, values = super().choose(members, tests)[0], _numbers(members, self.match)
        return cohorts.matched(values, original, self.strata, generator(self.seed, self.draw))[None]


def _numbers(labels: Arrays, name: str) -> Array:
    try:
        return labels[name].astype(float)
    except ValueError:
        raise Refusal(f"recordings cannot be ranked by '{name}', which is text. Choose a numeric label.") from None
