"""From band energies to feature vectors."""

import numpy as np
from pydantic import Field, PositiveInt

from locutor.arrays import Array
from locutor.errors import Refusal
from locutor.features.cepstra import append_deltas, cosine_basis, log_energies
from locutor.features.frequency_filtering import slope_basis
from locutor.features.plp import plp
from locutor.features.rasta import rasta
from locutor.methods.facts import Facts, Observation
from locutor.methods.registry import register
from locutor.methods.step import FeatureStep, Step


@register("features", "log-bands")
class LogBands(FeatureStep):
    """Log band energies: log-Mel features on the default filter bank."""

    needs = ("bands",)
    gives = ("frames", "basis", "log-bands")

    def apply(self, observation: Observation, model: None) -> Facts:
        bands = observation["bands"]
        return {"frames": log_energies(bands), "basis": np.eye(bands.shape[1], dtype=np.float32)}


@register("features", "cepstra")
class Cepstra(FeatureStep):
    """Cosine transform of log band energies: MFCC on a Mel filter bank, LFCC on a linear one."""

    coefficients: PositiveInt = 12
    c0: bool = Field(False, description="count the overall log energy among the coefficients")

    needs = ("bands",)
    gives = ("frames", "basis")

    def apply(self, observation: Observation, model: None) -> Facts:
        bands, first = observation["bands"].shape[1], 0 if self.c0 else 1
        if first + self.coefficients > bands:
            raise Refusal(
                f"{self.coefficients} cepstra need a filterbank.bands of {first + self.coefficients} or more."
            )
        basis = cosine_basis(bands, first, self.coefficients)
        return {"frames": log_energies(observation["bands"]) @ basis, "basis": basis}


@register("features", "frequency-filtered")
class FrequencyFiltered(FeatureStep):
    """Frequency-filtered log band energies: the band above less the band below (Nadeu et al. 2001; RT_012 eq. 6)."""

    needs = ("bands",)
    gives = ("frames", "basis")

    def apply(self, observation: Observation, model: None) -> Facts:
        basis = slope_basis(observation["bands"].shape[1])
        return {"frames": log_energies(observation["bands"]) @ basis, "basis": basis}


@register("features", "plp")
class Plp(FeatureStep):
    """Perceptual linear prediction cepstra (RT_051 section 1.1; Hermansky 1990, who used `filterbank: bark`)."""

    coefficients: PositiveInt = Field(12, description="and the order of the all-pole model")
    compression: float = Field(1 / 3, gt=0, le=1, description="the exponent from intensity to loudness")

    needs = ("bands", "band_centres_hz")
    gives = ("frames",)

    def apply(self, observation: Observation, model: None) -> Facts:
        centres_hz = observation["band_centres_hz"]
        if self.coefficients > len(centres_hz):
            raise Refusal(f"{self.coefficients} PLP cepstra need a filterbank.bands of {self.coefficients} or more.")
        cepstra = plp(self._log_bands(observation["bands"]), centres_hz, self.coefficients, self.compression)
        return {"frames": cepstra[:, 1:]}

    def _log_bands(self, bands: Array) -> Array:
        return log_energies(bands)


@register("features", "rasta-plp")
class RastaPlp(Plp):
    """PLP of band energies whose logarithms are RASTA-filtered (RT_051 section 2.2, eq. 4)."""

    pole: float = Field(0.98, ge=0, lt=1)

    def _log_bands(self, bands: Array) -> Array:
        return rasta(log_energies(bands), self.pole)


@register("filter", "rasta")
class Rasta(FeatureStep):
    """RASTA: a band-pass filter over time that removes what changes slowly, such as the channel (RT_051 eq. 4)."""

    pole: float = Field(0.98, ge=0, lt=1)

    needs = ("frames",)
    gives = ("frames",)
    invalidates = ("log-bands", "basis")

    def apply(self, observation: Observation, model: None) -> Facts:
        return {"frames": rasta(observation["frames"], self.pole)}


@register("deltas", "regression")
class Deltas(Step):
    """Append slopes over time, and with `order: 2` their slopes too."""

    order: int = Field(1, ge=1, le=3)
    reach: int = Field(2, ge=1, le=20, description="frames on each side")

    needs = ("frames",)
    gives = ("frames",)
    invalidates = ("log-bands",)

    def apply(self, observation: Observation, model: None) -> Facts:
        return {"frames": append_deltas(observation["frames"], self.order, self.reach)}
