"""Estimating clean band energies through a model of speech and noise."""

from dataclasses import asdict

import numpy as np
from pydantic import Field

from locutor.arrays import Arrays
from locutor.features.cepstra import cosine_basis, log_energies
from locutor.gmm.log_bands import BandMixture, band_mixture
from locutor.gmm.noise_model import measure_noise, quiet_frames
from locutor.gmm.training import sample_frames, train_mixture
from locutor.gmm.vts import estimate_clean, refine_noise
from locutor.methods.facts import Facts, Observation
from locutor.methods.registry import register
from locutor.methods.step import Background, Compensation, Shared
from locutor.seeds import generator

FRAMES_PER_GAUSSIAN = 2000


@register("repair", "vts")
class Vts(Compensation):
    """Vector Taylor series: the expected clean log bands under models of speech and noise (Moreno et al. 1996)."""

    gaussians: int = Field(64, ge=1, le=1024, description="with full covariances, in the model of clean speech")
    order: int = Field(1, ge=0, le=1, description="0 subtracts each Gaussian's shift; 1 is its conditional mean")
    iterations: int = Field(1, ge=0, le=20, description="of the noise's mean, from that of the pauses")
    seed: int = 0

    needs = ("bands", "energy")
    gives = ("bands",)
    learns_from = ("bands",)

    def training_copies(self) -> tuple[tuple[()]]:
        return ((),)  # the model is of clean speech, whatever the system is augmented with

    def fit(self, background: Background) -> Arrays:
        rng = generator(self.seed, "vts")
        utterances = (log_energies(each["bands"]) for each in background)
        log_bands = sample_frames(utterances, FRAMES_PER_GAUSSIAN * self.gaussians, rng)
        cepstra = log_bands @ cosine_basis(log_bands.shape[1], 0, log_bands.shape[1] // 2)
        mixture = train_mixture(cepstra, self.gaussians, rng, threads=background.threads)
        return asdict(band_mixture(mixture, cepstra, log_bands))

    def prepare(self, arrays: Arrays, shared: Shared) -> BandMixture:
        return BandMixture(**arrays)

    def apply(self, observation: Observation, speech: BandMixture) -> Facts:
        log_bands, quiet = log_energies(observation["bands"]), quiet_frames(observation["energy"])
        noise = measure_noise(log_bands[quiet], observation["energy"][quiet])
        for _ in range(self.iterations):
            noise = refine_noise(speech, noise, log_bands)
        return {"bands": np.exp(estimate_clean(speech, noise, log_bands, self.order))}
