"""Features that are local in frequency."""

from typing import Any

from locutor.features.cepstra import log_energies
from locutor.features.frequency_filtering import slope_basis
from locutor.methods.facts import Facts, Observation
from locutor.methods.step import Step


class FrequencyFiltered(Step):
    """Frequency-filtered log band energies: the band above less the band below (Nadeu et al. 2001; RT_012 eq. 6)."""

    needs = ("bands",)
    gives = ("frames", "basis")

    def apply(self, observation: Observation, model: Any) -> Facts:
        basis = slope_basis(observation["bands"].shape[1])
        return {"frames": log_energies(observation["bands"]) @ basis, "basis": basis}
