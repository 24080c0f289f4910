"""Simulated handsets, calls and codecs."""

from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from locutor.arrays import Array
from locutor.channel.codecs import NOMINAL_DB, TELEPHONE_HZ, Codec, transcode
from locutor.channel.handset import Handset
from locutor.channel.level import active_power, from_db
from locutor.channel.telephone import Call
from locutor.methods.corruptions.distortions import Channel, Distortion
from locutor.methods.corruptions.ranges import DbRange, Numbers
from locutor.methods.corruptions.sound_files import at_rate
from locutor.methods.facts import Facts, Observation
from locutor.methods.registry import register
from locutor.seeds import generator


class Narrowband(Distortion):
    gives: ClassVar[tuple[str, ...]] = ("samples", "rate")

    def output_rate(self, rate: int) -> int:
        return min(rate, TELEPHONE_HZ)

    def narrowed(self, observation: Observation) -> tuple[Array, int]:
        rate = self.output_rate(observation["rate"])
        return at_rate(observation["samples"], observation["rate"], rate), rate


@register("corruption", "codec")
class Coded(Narrowband):
    """A real codec at 8 kHz and its nominal level: G.711 A-law or mu-law, or GSM 06.10 (RT_012 section 2.1.5)."""

    name: Codec = "gsm"

    def apply(self, observation: Observation, model: None) -> Facts:
        samples, rate = self.narrowed(observation)
        gain = (from_db(NOMINAL_DB) / active_power(samples, rate)) ** 0.5
        return {"samples": transcode(gain * samples, self.name) / gain, "rate": rate}


class ThroughHandset(Narrowband, Channel):
    """Numbered handsets are the same in every role, copy and run. The seed only decides who gets which."""

    handsets: int | None = Field(None, ge=1, le=1000, description="draw from fixed handsets 1 to N, not a new one each")
    among: Numbers = Field((), description="draw only from these fixed handsets, so that roles can be made to differ")

    @model_validator(mode="after")
    def _among_the_handsets(self) -> Self:
        if self.handsets and max(self.among, default=0) > self.handsets:
            raise ValueError(f"`among` names handset {max(self.among)}, but they run from 1 to {self.handsets}.")
        return self

    def draw_handset(self, rng: np.random.Generator, wideband: bool = False) -> tuple[str, Handset]:
        numbers = self.among or range(1, (self.handsets or 2**40) + 1)
        number = numbers[int(rng.integers(len(numbers)))]
        return f"h{number}", Handset.draw(generator("handset", number), wideband)


@register("corruption", "handset")
class Microphone(ThroughHandset):
    """A simulated handset alone: a random smooth response and a mild saturation (RT_012 section 2.1.2)."""

    band: Literal["wide", "telephone"] = Field("wide", description="`telephone` is about 300 to 3400 Hz, at 8 kHz")

    gives = ("samples", "rate", "label:handset")

    def output_rate(self, rate: int) -> int:
        return rate if self.band == "wide" else super().output_rate(rate)

    def apply(self, observation: Observation, model: None) -> Facts:
        name, handset = self.draw_handset(self.channel_generator(observation), self.band == "wide")
        samples, rate = self.narrowed(observation)
        return {"samples": handset.pick_up(samples, rate), "rate": rate, "label:handset": name}


@register("corruption", "telephone")
class Telephone(ThroughHandset):
    """A simulated call: room noise, handset, line loss, line noise, then G.711 at 8 kHz (for RT_051 section 6.2)."""

    room_snr_db: DbRange = Field((25, 45), description="at the microphone")
    sensitivity_db: DbRange = Field((-6, 6), description="of the handset, above a nominal one")
    attenuation_db: DbRange = Field((1, 10), description="of the line at 1 kHz; it grows as the root of frequency")
    line_snr_db: DbRange = Field((35, 50), description="of nominal speech over the line's noise, before any loss")
    codec: Codec = "a-law"

    gives = ("samples", "rate", "label:snr_db", "label:attenuation_db", "label:sensitivity_db", "label:handset")

    def apply(self, observation: Observation, model: None) -> Facts:
        rng = self.channel_generator(observation)
        name, handset = self.draw_handset(rng)
        call = Call(
            handset,
            room_snr_db=rng.uniform(*self.room_snr_db),
            sensitivity_db=float(np.interp(handset.sensitivity, (0, 1), self.sensitivity_db)),
            attenuation_db=rng.uniform(*self.attenuation_db),
            line_snr_db=rng.uniform(*self.line_snr_db),
            codec=self.codec,
        )
        samples, rate = self.narrowed(observation)
        samples, snr_db = call.transmit(samples, rate, generator(self.seed, observation["label:samples_crc"]))
        return {
            "samples": samples,
            "rate": rate,
            "label:snr_db": snr_db,
            "label:attenuation_db": call.attenuation_db,
            "label:sensitivity_db": call.sensitivity_db,
            "label:handset": name,
        }
