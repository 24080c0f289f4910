"""Noise added at an active-speech SNR."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field

from locutor.arrays import Array
from locutor.channel import noise as noises
from locutor.channel.level import active_power
from locutor.errors import Refusal
from locutor.io import audio
from locutor.io.utterance import Utterance
from locutor.methods.corruptions.ranges import DbRange
from locutor.methods.corruptions.sound_files import STRETCH_SECONDS, FromFiles, at_rate, noise_stretch
from locutor.methods.facts import Facts, Observation
from locutor.methods.registry import register
from locutor.methods.step import Corruption, Resources, Unavailable
from locutor.options import Options
from locutor.seeds import generator

CANDIDATES = 512  # babble's voices are chosen among this many utterances, however large the background


class AddedNoise(Corruption):
    snr_db: DbRange = Field(15, validate_default=True, description="a number, or [low, high] drawn for each utterance")

    gives: ClassVar[tuple[str, ...]] = ("samples", "label:snr_db")
    alters = ("true_noise",)
    invalidates = ("channels",)

    def noise(self, observation: Observation, rng: np.random.Generator) -> Array:
        """As many samples as the utterance has, at any level."""
        raise NotImplementedError

    def apply(self, observation: Observation, model: None) -> Facts:
        samples, rng = observation["samples"], generator(self.seed, observation["label:samples_crc"])
        noise, snr_db = self.noise(observation, rng), rng.uniform(*self.snr_db)
        noise = noises.at_snr(noise, samples, observation["rate"], snr_db)
        added = {"true_noise": observation["true_noise"] + noise} if "true_noise" in observation else {}
        return {"samples": samples + noise, "label:snr_db": snr_db} | added


@register("corruption", "white")
class White(AddedNoise):
    """White Gaussian noise at an active-speech SNR (RT_012 section 4)."""

    def noise(self, observation: Observation, rng: np.random.Generator) -> Array:
        return rng.standard_normal(len(observation["samples"]), np.float32)


@register("corruption", "pink")
class Pink(AddedNoise):
    """Gaussian noise with the same power in every octave above 50 Hz, at an active-speech SNR."""

    def noise(self, observation: Observation, rng: np.random.Generator) -> Array:
        return noises.pink(len(observation["samples"]), observation["rate"], rng)


@register("corruption", "coloured")
class Coloured(AddedNoise):
    """Gaussian noise with a random smooth spectrum for each utterance, to augment speech without outside files."""

    modulation_db: float = Field(0, ge=0, le=20, description="the deviation of a level that changes every half second")

    def noise(self, observation: Observation, rng: np.random.Generator) -> Array:
        noise = noises.coloured(len(observation["samples"]), observation["rate"], rng)
        return noises.modulated(noise, observation["rate"], self.modulation_db, rng) if self.modulation_db else noise


@register("corruption", "recorded")
class Recorded(FromFiles, AddedNoise):
    """A random excerpt of a random file among the run's `noises`, at an active-speech SNR (RT_012 section 2.1.1)."""

    source = "noises"

    def noise(self, observation: Observation, rng: np.random.Generator) -> Array:
        stretch = noise_stretch(self.draw_file(rng), observation["rate"], rng)
        return noises.excerpt(stretch, len(observation["samples"]), rng)


class Talker(Options):
    """Where one talker's speech lies, in a form that can be an option."""

    speaker: str
    path: str
    channel: int | None = None
    start: float = 0
    end: float | None = None
    raw: tuple[tuple[str, Any], ...] = ()

    @classmethod
    def of(cls, utterance: Utterance) -> Self:
        fields = {name: value for name, value in asdict(utterance).items() if name in cls.model_fields}
        cut = {"end": utterance.start + STRETCH_SECONDS} if utterance.seconds > STRETCH_SECONDS else {}
        return cls.model_validate(fields | cut | {"raw": tuple(sorted((utterance.raw or {}).items()))})


@register("corruption", "babble")
class Babble(AddedNoise):
    """Several background speakers at once, equally loud, at an active-speech SNR (RT_012 section 2.1.1)."""

    talkers: int = Field(8, ge=1, le=32)
    voices: tuple[Talker, ...] = Field((), description="set while planning: twice as many speakers as talk at once")

    def plan(self, resources: Resources) -> Self:
        if self.voices:
            return self
        if not resources.background:
            raise Unavailable("babble is made of background speakers, and there are none.")
        candidates = sorted(
            resources.background[:: 1 + len(resources.background) // CANDIDATES], key=lambda u: u.seconds
        )
        longest = {utterance.speaker: utterance for utterance in candidates}
        if len(longest) <= self.talkers:
            raise Refusal(
                f"babble of {self.talkers} talkers needs {self.talkers + 1} background speakers, so that nobody talks "
                f"over their own voice, and there are {len(longest)}. Lower `talkers`, or add speakers."
            )
        speakers = generator("babble").permutation(sorted(longest))[: 2 * self.talkers]
        return self.model_copy(update={"voices": tuple(Talker.of(longest[speaker]) for speaker in speakers)})

    def files(self) -> Sequence[Path]:
        return [Path(voice.path) for voice in self.voices]

    def noise(self, observation: Observation, rng: np.random.Generator) -> Array:
        others = [voice for voice in self.voices if voice.speaker != observation["label:speaker"]]
        babble = np.zeros_like(observation["samples"])
        for index in rng.permutation(len(others))[: self.talkers]:
            babble += noises.excerpt(_speech(others[index], observation["rate"]), len(babble), rng)
        return babble


@lru_cache(maxsize=128)
def _speech(voice: Talker, rate: int) -> Array:
    """A voice at an active level of 1."""
    utterance = Utterance(voice.speaker, **voice.model_dump(exclude={"raw"}), raw=dict(voice.raw))
    samples = at_rate(*audio.read(utterance), rate)
    return samples / active_power(samples, rate) ** 0.5
