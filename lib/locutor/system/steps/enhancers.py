"""Noise reduction in the power spectrum."""

from typing import Any

from pydantic import Field

from locutor.enhance import subtraction
from locutor.system.facts import Facts, Observation
from locutor.system.step import Compensation, Step


class Berouti(Compensation):
    """Power subtraction that takes more from noisier frames, over a floor (Berouti et al. 1979; RT_012 section 3.2)."""

    over_subtraction: float = Field(4, ge=1, le=20, description="the factor in a frame at 0 dB; it is 1 from 20 dB up")
    floor: float = Field(0.02, ge=0, le=1, description="the least power left, as a share of the noise's")

    needs = ("power", "noise")
    gives = ("power",)

    def apply(self, observation: Observation, model: Any) -> Facts:
        power, noise = observation["power"], observation["noise"]
        return {"power": subtraction.berouti(power, noise, self.over_subtraction, self.floor)}


ENHANCERS: dict[str, type[Step]] = {"berouti": Berouti}
