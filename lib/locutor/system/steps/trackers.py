"""Estimating the noise's power spectrum."""

from typing import Any

from pydantic import Field

from locutor.enhance.minimum_statistics import minimum_statistics
from locutor.system.facts import Facts, Observation
from locutor.system.step import Step


def shift_s(observation: Observation) -> float:
    return observation["framing"].shift / observation["rate"]


class Martin(Step):
    """Minimum statistics with optimal smoothing and bias correction, which needs no pauses (Martin 2001)."""

    window_s: float = Field(1.536, ge=0.2, le=10, description="how far back the minimum is sought")

    needs = ("observed", "framing", "rate")
    gives = ("noise",)

    def apply(self, observation: Observation, model: Any) -> Facts:
        return {"noise": minimum_statistics(observation["observed"], shift_s(observation), self.window_s)}


TRACKERS: dict[str, type[Step]] = {"martin": Martin}
