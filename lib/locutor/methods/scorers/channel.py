"""Scoring against models that are moved to each test's channel."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from locutor.arrays import Array, Arrays
from locutor.errors import Caveat
from locutor.gmm.scoring import corrections, log_ratio_table
from locutor.gmm.statistics import Statistics, accumulate
from locutor.gmm.synthesis import cohort_offsets, speaker_offsets
from locutor.methods.channel_models import Channels, ChannelStep
from locutor.methods.facts import Observation
from locutor.methods.registry import register
from locutor.methods.step import Background, Scorer, Shared

COHORT_SPEAKERS = 200  # the first so many of a larger background
Heard = dict[int, Statistics]  # a speaker's statistics in each channel, under that channel's UBM


@dataclass(frozen=True)
class Synthesiser:
    channels: Channels
    arrays: Arrays


@register("scorer", "synthesis")
class Synthesis(ChannelStep, Scorer):
    """Speaker model synthesis: MAP models moved to the test's channel by the shift of its UBM (RT_051 eq. 9-11)."""

    relevance: PositiveFloat = 10
    top: PositiveInt = Field(10, description="Gaussians scored in each frame")

    needs = ("frames",)
    learns_from = ("frames", "ubm")

    def enrolment_inputs(self) -> set[str]:
        return self.inputs()

    def fit(self, background: Background) -> Arrays:
        return self.fit_channels(background.shared["ubm"], background)

    def prepare(self, arrays: Arrays, shared: Shared) -> Synthesiser:
        return Synthesiser(Channels.of(arrays), arrays)

    def enrol(self, speakers: Sequence[Sequence[Observation]], model: Synthesiser) -> Arrays:
        offsets = []
        for utterances in speakers:
            heard: Heard = {}
            for utterance in utterances:
                self._hear(utterance, heard, model.channels)
            offsets.append(self._synthesise(heard, model))
        return {"offsets": np.array(offsets)}  # (speakers, channels or 1, gaussians, dimensions)

    def score(self, enrolled: Arrays, tests: Sequence[Observation], model: Synthesiser) -> Array:
        offsets, found = enrolled["offsets"], np.array([self.channel_of(test, model.channels) for test in tests])
        scores = np.empty((len(offsets), len(tests)))
        for channel in np.unique(found):
            ubm = model.channels.mixtures[channel]
            models = corrections(ubm, ubm.means.astype(np.float32) + offsets[:, channel % offsets.shape[1]])
            own = np.flatnonzero(found == channel).tolist()
            scores[:, own] = log_ratio_table(ubm, models, [tests[test]["frames"] for test in own], self.top)
        return scores

    def _hear(self, utterance: Observation, heard: Heard, channels: Channels) -> None:
        channel = self.channel_of(utterance, channels)
        stats = accumulate(channels.mixtures[channel], utterance["frames"])
        heard[channel] = heard[channel] + stats if channel in heard else stats

    def _offsets(self, heard: Iterable[tuple[int, Statistics]], channels: Channels) -> Array:
        return speaker_offsets(((channels.mixtures[channel], stats) for channel, stats in heard), self.relevance)

    def _synthesise(self, heard: Heard, model: Synthesiser) -> Array:
        return self._offsets(heard.items(), model.channels)[None]


@register("scorer", "cohort-synthesis")
class CohortSynthesis(Synthesis):
    """Model synthesis by how the closest background speakers change between the two channels (RT_051 section 3.1).

    The report gives no formula: this follows the idea of its source, Wu et al. 2006. A speaker who enrols in several
    channels is taken to be in the one with the most speech.
    """

    size: PositiveInt = Field(30, description="speakers in each model's cohort")

    def fit(self, background: Background) -> Arrays:
        arrays = super().fit(background)
        channels, speakers = Channels.of(arrays), dict[str, Heard]()
        for utterance in background:
            if utterance["label:speaker"] in speakers or len(speakers) < COHORT_SPEAKERS:
                self._hear(utterance, speakers.setdefault(utterance["label:speaker"], {}), channels)
        cohort = np.zeros((len(speakers), *arrays["channel_means"].shape), np.float32)
        present = np.zeros(cohort.shape[:2], bool)
        for row, heard in enumerate(speakers.values()):
            for channel, stats in heard.items():
                cohort[row, channel], present[row, channel] = self._offsets([(channel, stats)], channels), True
        if (fewest := (present.T.astype(int) @ present).min()) < self.size:
            text = (
                f"Cohort synthesis asks for {self.size} background speakers heard in both channels of a pair, and one "
                f"pair has {fewest}. It used those there are, or plain synthesis where there are none."
            )
            warnings.warn(text, Caveat, stacklevel=1)
        return {**arrays, "cohort": cohort, "present": present}

    def _synthesise(self, heard: Heard, model: Synthesiser) -> Array:
        source = max(sorted(heard), key=lambda channel: heard[channel].counts.sum())
        ubm, offsets = model.channels.mixtures[source], self._offsets(heard.items(), model.channels)
        return cohort_offsets(ubm, offsets, source, model.arrays["cohort"], model.arrays["present"], self.size)
