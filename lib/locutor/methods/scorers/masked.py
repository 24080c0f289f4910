"""Scoring through a mask."""

from collections.abc import Sequence

import numpy as np

from locutor.arrays import Array, Arrays
from locutor.features.cepstra import ENERGY_FLOOR, log_energies
from locutor.gmm.mixture import Mixture
from locutor.gmm.scoring import corrections, log_ratio_table
from locutor.methods.facts import Observation
from locutor.methods.registry import register
from locutor.methods.scorers.gmm import Map
from locutor.missing.criteria import hardened
from locutor.missing.evidence import Evidence
from locutor.missing.imputation import model_mean_ratios
from locutor.missing.marginalisation import Models


@register("scorer", "marginal")
class Marginal(Map):
    """Full marginalisation: unreliable bands are left out of the likelihood (RT_012 eq. 18 with infinite limits).

    A soft mask weighs each band's log density.
    """

    needs = (*Map.needs, "mask", "log-bands")

    def score(self, enrolled: Arrays, tests: Sequence[Observation], ubm: Mixture) -> Array:
        models = corrections(ubm, enrolled["means"], masked=True)
        frames, masks = ([test[fact] for test in tests] for fact in ("frames", "mask"))
        return log_ratio_table(ubm, models, frames, self.top, masks)


@register("scorer", "model-mean")
class ModelMean(Map):
    """Class-conditional imputation: an unreliable band gets the mean of the model being scored (RT_012 3.6.2)."""

    needs = Marginal.needs

    def score(self, enrolled: Arrays, tests: Sequence[Observation], ubm: Mixture) -> Array:
        heard = ((test["frames"], hardened(test["mask"])) for test in tests)
        return model_mean_ratios(ubm, enrolled["means"], heard, self.top)


@register("scorer", "bounded")
class Bounded(Map):
    """Bounded marginalisation: an unreliable band's speech lies anywhere below what was heard (RT_012 eq. 17-18)."""

    needs = (*Marginal.needs, "noisy_bands")

    def evidence(self, frames: Array, bounds: Array, mask: Array) -> Evidence:
        return Evidence.hard(frames, bounds, hardened(mask))

    def score(self, enrolled: Arrays, tests: Sequence[Observation], ubm: Mixture) -> Array:
        models = Models.of(ubm, enrolled["means"])
        evidence = (self.evidence(test["frames"], log_energies(test["noisy_bands"]), test["mask"]) for test in tests)
        return np.column_stack([models.log_ratios(each, self.top) for each in evidence])


@register("scorer", "soft")
class Soft(Bounded):
    """Soft marginalisation: the mask weighs a band's density against its bounded marginal (Barker et al. 2000)."""

    def evidence(self, frames: Array, bounds: Array, mask: Array) -> Evidence:
        return Evidence.soft(frames, bounds, mask, np.log(ENERGY_FLOOR))
