"""Simulated damage to a signal, for test conditions and for augmenting training speech."""

from typing import Any

import numpy as np

from locutor.channel.level import active_power, from_db
from locutor.seeds import generator
from locutor.system.facts import Facts, Observation
from locutor.system.step import Corruption
from locutor.system.steps import telephony


class White(Corruption):
    """White Gaussian noise at an active-speech SNR."""

    snr_db: float = 15

    gives = ("samples", "label:snr_db")
    alters = ("true_noise",)

    def apply(self, observation: Observation, model: Any) -> Facts:
        samples = observation["samples"]
        noise = generator(self.seed, observation["label:take"]).standard_normal(len(samples), np.float32)
        noise *= (active_power(samples, observation["rate"]) / from_db(self.snr_db)) ** 0.5
        added = {"true_noise": observation["true_noise"] + noise} if "true_noise" in observation else {}
        return {"samples": samples + noise, "label:snr_db": self.snr_db} | added


CORRUPTIONS: dict[str, type[Corruption]] = {
    "white": White,
    "handset": telephony.Microphone,
    "telephone": telephony.Telephone,
    "codec": telephony.Coded,
}
