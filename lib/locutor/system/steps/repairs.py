"""Estimating the clean band energies behind unreliable ones."""

from typing import Any

import numpy as np
from pydantic import Field

from locutor.channel.level import from_db
from locutor.system.facts import Facts, Observation
from locutor.system.step import Compensation, Step


class Zero(Compensation):
    """Zero imputation: unreliable bands get a floor energy, since zero has no logarithm (RT_012 section 4.2)."""

    floor_db: float = Field(-50, ge=-80, le=0, description="relative to the active speech level")

    needs = ("bands", "mask")
    gives = ("bands",)

    def apply(self, observation: Observation, model: Any) -> Facts:
        return {"bands": np.where(observation["mask"] > 0.5, observation["bands"], np.float32(from_db(self.floor_db)))}


REPAIRS: dict[str, type[Step]] = {"zero": Zero}
