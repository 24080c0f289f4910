"""From band energies to feature vectors."""

from typing import Any

import numpy as np
from pydantic import Field, PositiveInt

from locutor.errors import Refusal
from locutor.features.cepstra import append_deltas, cosine_basis, log_energies
from locutor.system.facts import Facts, Observation
from locutor.system.step import Step


class LogBands(Step):
    """Log band energies: log-Mel features on the default filter bank."""

    needs = ("bands",)
    gives = ("frames", "basis", "log-bands")

    def apply(self, observation: Observation, model: Any) -> Facts:
        bands = observation["bands"]
        return {"frames": log_energies(bands), "basis": np.eye(bands.shape[1], dtype=np.float32)}


class Cepstra(Step):
    """Cosine transform of log band energies: MFCC on a Mel filter bank, LFCC on a linear one."""

    coefficients: PositiveInt = 12
    c0: bool = Field(False, description="count the overall log energy among the coefficients")

    needs = ("bands",)
    gives = ("frames", "basis")

    def apply(self, observation: Observation, model: Any) -> Facts:
        bands, first = observation["bands"].shape[1], 0 if self.c0 else 1
        if first + self.coefficients > bands:
            raise Refusal(
                f"{self.coefficients} cepstra need a filterbank.bands of {first + self.coefficients} or more."
            )
        basis = cosine_basis(bands, first, self.coefficients)
        return {"frames": log_energies(observation["bands"]) @ basis, "basis": basis}


class Deltas(Step):
    """Append slopes over time, and with `order: 2` their slopes too."""

    order: int = Field(1, ge=1, le=3)
    reach: int = Field(2, ge=1, le=20, description="frames on each side")

    needs = ("frames",)
    gives = ("frames",)
    spoils = ("log-bands",)

    def apply(self, observation: Observation, model: Any) -> Facts:
        return {"frames": append_deltas(observation["frames"], self.order, self.reach)}


FEATURES: dict[str, type[Step]] = {"cepstra": Cepstra, "log-bands": LogBands}
FILTERS: dict[str, type[Step]] = {}
DELTAS = {"regression": Deltas}
