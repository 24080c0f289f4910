"""Deciding which bands of which frames are reliable."""

from typing import Any

from pydantic import Field, PositiveFloat

from locutor.missing import criteria
from locutor.seeds import generator
from locutor.system.facts import Facts, Observation
from locutor.system.step import Step


class Oracle(Step):
    """Reliable where the clean speech is stronger than the added noise (RT_012 section 3.6.1)."""

    needs = ("oracle_mask",)
    gives = ("mask",)

    def apply(self, observation: Observation, model: Any) -> Facts:
        return {"mask": observation["oracle_mask"]}


class NegativeEnergy(Step):
    """Reliable where a band's power exceeds the over-subtracted noise (Drygajlo and El-Maliki 1998; RT_012 eq. 8)."""

    over_subtraction: PositiveFloat = Field(3, description="factor on the noise's power in each band")

    needs = ("noisy_bands", "noise_bands")
    gives = ("mask",)

    def apply(self, observation: Observation, model: Any) -> Facts:
        noise = self.over_subtraction * observation["noise_bands"]
        return {"mask": criteria.negative_energy(observation["noisy_bands"], noise)}


class Random(NegativeEnergy):
    """A control: as many reliable cells as the negative-energy mask has in the speech, placed at random."""

    seed: int = 0

    needs = (*NegativeEnergy.needs, "speech")

    def apply(self, observation: Observation, model: Any) -> Facts:
        rng = generator(self.seed, "mask", observation["label:take"])
        return {"mask": criteria.shuffled(super().apply(observation, model)["mask"], observation["speech"], rng)}


MASKS: dict[str, type[Step]] = {"oracle": Oracle, "negative-energy": NegativeEnergy, "random": Random}
