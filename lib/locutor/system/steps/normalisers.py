"""Normalising an utterance's speech frames by their own statistics."""

from typing import Any

from locutor.features.moments import cmvn
from locutor.system.facts import Facts, Observation
from locutor.system.step import Step


class Normaliser(Step):
    needs = ("frames",)
    gives = ("frames",)
    spoils = ("log-bands", "basis")


class Cmvn(Normaliser):
    """Cepstral mean and variance normalisation (RT_051 eq. 1-3)."""

    def apply(self, observation: Observation, model: Any) -> Facts:
        return {"frames": cmvn(observation["frames"])}


NORMALISERS: dict[str, type[Step]] = {"cmvn": Cmvn}
