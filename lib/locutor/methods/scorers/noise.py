"""Scoring against models that are adapted to each test's noise."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from locutor.arrays import Array, Arrays
from locutor.features.cepstra import log_energies
from locutor.gmm.adaptation import adapt_means
from locutor.gmm.jacobian import Jacobians
from locutor.gmm.log_bands import BandMixture, BandUbm, Noise, band_mixture
from locutor.gmm.mixture import Mixture
from locutor.gmm.noise_model import measure_noise, quiet_frames
from locutor.gmm.pmc import Combined, LogNormal, LogNormalSpeakers, speaker_means, speaker_offsets
from locutor.gmm.sampled_pmc import Sampled
from locutor.gmm.scoring import corrections, log_ratios
from locutor.gmm.training import sample_frames
from locutor.methods.facts import Facts, Observation
from locutor.methods.registry import register
from locutor.methods.scorers.gmm import pooled
from locutor.methods.step import Background, Scorer, Shared, Step
from locutor.seeds import generator

FRAMES_PER_GAUSSIAN = 1000
NOISE_MODEL = ("noise_mean", "noise_covariance", "noise_dynamics", "speech_log_gain")


class NoiseModel(Step):
    """The noise as one Gaussian, measured in the pauses before they are dropped."""

    needs = ("bands", "energy", "frames", "basis")
    gives = NOISE_MODEL

    def apply(self, observation: Observation, model: None) -> Facts:
        quiet = quiet_frames(observation["energy"])
        noise = measure_noise(log_energies(observation["bands"][quiet]), observation["energy"][quiet])
        by_order = observation["frames"][quiet].var(axis=0).reshape(-1, observation["basis"].shape[1]).sum(axis=1)
        dynamics = by_order[1:] / max(by_order[0], 1e-6)
        return dict(zip(NOISE_MODEL, (noise.mean, noise.covariance, dynamics, noise.log_gain), strict=True))


class NoiseScorer(Scorer):
    """MAP-adapted means, on features that are a linear function of the log bands."""

    relevance: PositiveFloat = 10
    top: PositiveInt = Field(10, description="Gaussians scored in each frame")
    seed: int = 0

    enrols_from = ("counts", "sums", "ubm")
    learns_from = ("frames", "bands", "basis", "noise_mean", "ubm")

    def fit(self, background: Background) -> Arrays:
        ubm, noises, constants = background.shared["ubm"], [], {}

        def paired(observations: Iterable[Observation]) -> Iterator[Array]:
            for each in observations:
                noises.append(each["noise_mean"])
                constants["basis"] = each["basis"]
                yield np.hstack([each["frames"], log_energies(each["bands"])])

        pairs = sample_frames(paired(background), FRAMES_PER_GAUSSIAN * len(ubm.weights), generator(self.seed, "bands"))
        speech = band_mixture(ubm, *np.hsplit(pairs, [ubm.means.shape[1]]))
        return asdict(speech) | constants | {"reference": np.mean(noises, axis=0)}

    def _band_ubm(self, arrays: Arrays, shared: Shared) -> BandUbm:
        speech = BandMixture(arrays["weights"], arrays["means"], arrays["covariances"])
        return BandUbm(shared["ubm"], speech, arrays["basis"])

    def _means(self, speakers: Sequence[Sequence[Observation]], ubm: Mixture) -> Array:
        return adapt_means(ubm, pooled(speakers, "counts"), pooled(speakers, "sums"), self.relevance).astype(np.float32)

    def _ratios(self, ubm: Mixture, means: Array, test: Observation) -> Array:
        return log_ratios(ubm, corrections(ubm, means), test["frames"], self.top)


class CombiningScorer(NoiseScorer):
    """A form of parallel model combination. `prepare` gives what combines the UBM with a noise."""

    needs = ("frames", "basis", "ubm", *NOISE_MODEL)

    def enrol(self, speakers: Sequence[Sequence[Observation]], pmc: LogNormal | Sampled) -> Arrays:
        return {"means": self._means(speakers, pmc.model.ubm)}

    def speakers_in_noise(self, model: BandUbm, means: Array) -> Callable[[Noise, Combined], Array]:
        offsets = speaker_offsets(model, means)
        return lambda _, combined: speaker_means(model, combined, offsets)

    def score(self, enrolled: Arrays, tests: Sequence[Observation], pmc: LogNormal | Sampled) -> Array:
        noisy_means, scores = self.speakers_in_noise(pmc.model, enrolled["means"]), []
        for test in tests:
            noise = Noise(test["noise_mean"], test["noise_covariance"], float(test["speech_log_gain"]))
            combined = pmc.combine(noise, test["noise_dynamics"])
            scores.append(self._ratios(combined.ubm, noisy_means(noise, combined), test))
        return np.column_stack(scores)


@register("scorer", "pmc")
class Pmc(CombiningScorer):
    """Log-normal parallel model combination, with deltas (RT_012 section 3.4; Gales and Young 1993)."""

    speaker_means: Literal["combined", "linear"] = Field(
        "combined", description="each with the noise, or by a linear step from the UBM's, which is quicker and worse"
    )

    def prepare(self, arrays: Arrays, shared: Shared) -> LogNormal:
        return LogNormal(self._band_ubm(arrays, shared))

    def speakers_in_noise(self, model: BandUbm, means: Array) -> Callable[[Noise, Combined], Array]:
        if self.speaker_means == "linear":
            return super().speakers_in_noise(model, means)
        speakers = LogNormalSpeakers.of(model, means)
        return lambda noise, _: speakers.noisy_means(noise)


@register("scorer", "iterative-pmc")
class IterativePmc(CombiningScorer):
    """Iterative parallel model combination, fitted to draws of speech plus noise (RT_012 section 3.4; Gales 1995)."""

    draws: int = Field(64, ge=8, le=1024, description="from each Gaussian")
    iterations: int = Field(1, ge=0, le=20, description="of EM on the draws; 0 keeps their alignment (data-driven PMC)")

    def prepare(self, arrays: Arrays, shared: Shared) -> Sampled:
        return Sampled(self._band_ubm(arrays, shared), self.draws, self.iterations, self.seed)


@register("scorer", "jacobian")
class Jacobian(NoiseScorer):
    """Jacobian adaptation of the static means, from the training noise to the test's (RT_012 eq. 5-6)."""

    alpha: PositiveFloat = Field(10, description="overstates the training noise, to reach a much louder test noise")
    reference: Literal["shared", "per-model"] = Field(
        "shared", description="the background's noise for all, or each speaker's enrolment noise"
    )

    needs = ("frames", "basis", "ubm", "noise_mean")

    def enrolment_inputs(self) -> set[str]:
        return super().enrolment_inputs() | ({"noise_mean"} if self.reference == "per-model" else set())

    def prepare(self, arrays: Arrays, shared: Shared) -> tuple[BandUbm, Array]:
        return self._band_ubm(arrays, shared), arrays["reference"]

    def enrol(self, speakers: Sequence[Sequence[Observation]], model: tuple[BandUbm, Array]) -> Arrays:
        band_ubm, shared = model
        counts, departures = pooled(speakers, "counts"), np.zeros((len(speakers), len(shared)))
        if self.reference == "per-model":
            departures = np.array([np.mean([each["noise_mean"] for each in own], axis=0) for own in speakers]) - shared
        adapted = counts / (counts + self.relevance)  # a mean holds the enrolment's noise only as far as MAP moved it
        return {"means": self._means(speakers, band_ubm.ubm), "adapted": adapted, "departures": departures}

    def score(self, enrolled: Arrays, tests: Sequence[Observation], model: tuple[BandUbm, Array]) -> Array:
        band_ubm, shared = model
        departures = enrolled["adapted"][:, :, None] * enrolled["departures"][:, None]
        references = shared + np.vstack([np.zeros_like(departures[:1]), departures], dtype=np.float32)
        means = np.vstack([[band_ubm.ubm.means], enrolled["means"]])  # the UBM is adapted too, as the first model
        jacobians = Jacobians.at(band_ubm, means, references, self.alpha)
        adapted = (jacobians.adapt(test["noise_mean"]) for test in tests)
        ubm, pairs = band_ubm.ubm, zip(adapted, tests, strict=True)  # one test would not repay a shortlist
        return np.column_stack([self._ratios(Mixture(ubm.weights, m[0], ubm.variances), m[1:], x) for m, x in pairs])
