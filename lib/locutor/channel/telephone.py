"""A simulated call: room noise, a handset, a lossy line, line noise, then G.711."""

from dataclasses import dataclass

import numpy as np

from locutor.arrays import Array
from locutor.channel.codecs import NOMINAL_DB, Codec, transcode
from locutor.channel.filtering import curve_hz, filtered, shaped_noise
from locutor.channel.handset import Handset
from locutor.channel.level import active_power, from_db, to_db


@dataclass(frozen=True)
class Call:
    handset: Handset
    room_snr_db: float  # at the microphone
    sensitivity_db: float  # above a nominal handset
    attenuation_db: float  # at 1 kHz
    line_snr_db: float  # of nominal speech, before the handset and the line have changed its level
    codec: Codec = "a-law"

    def response(self, hz: Array) -> Array:
        """Power gains from mouth to exchange. A cable's loss in dB grows as the square root of frequency."""
        return self.handset.response(hz) * 10 ** ((self.sensitivity_db - self.attenuation_db * np.sqrt(hz / 1000)) / 10)

    def noise_density(self, hz: Array) -> Array:
        """The power spectrum of all the noise at the exchange. Both noises are Gaussian, so one draw serves."""
        room = np.maximum(hz, 100) ** (-5 / 3)  # 5 dB less with each octave, like Hoth's room noise
        room *= from_db(NOMINAL_DB - self.room_snr_db) / room.mean()
        return room * self.response(hz) + from_db(NOMINAL_DB - self.line_snr_db)

    def transmit(self, samples: Array, rate: int, rng: np.random.Generator) -> tuple[Array, float]:
        """What arrives of narrowband speech, and its active-speech SNR in dB, with the codec's error as noise."""
        hz = curve_hz(rate)
        nominal = samples * (from_db(NOMINAL_DB) / active_power(samples, rate)) ** 0.5
        speech = filtered(nominal, self.response(hz))
        received = transcode(speech + shaped_noise(len(speech), self.noise_density(hz), rng), self.codec)
        return received, float(to_db(active_power(speech, rate)) - to_db(np.mean(np.square(received - speech))))
