"""Scoring through a mask."""

from collections.abc import Sequence

import numpy as np

from locutor.arrays import Array, Arrays
from locutor.gmm.mixture import Mixture
from locutor.gmm.scoring import corrections, log_ratios
from locutor.system.facts import Observation
from locutor.system.step import Step
from locutor.system.steps.gmm_scorers import Map


class Marginal(Map):
    """Full marginalisation: unreliable bands are left out of the likelihood (RT_012 eq. 18 with infinite limits)."""

    needs = (*Map.needs, "mask", "log-bands")

    def score(self, enrolled: Arrays, tests: Sequence[Observation], ubm: Mixture) -> Array:
        models = corrections(ubm, enrolled["means"], masked=True)
        return np.column_stack([log_ratios(ubm, models, test["frames"], self.top, test["mask"]) for test in tests])


SCORERS: dict[str, type[Step]] = {"marginal": Marginal}
