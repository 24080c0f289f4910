"""A simulated microphone: a smooth response, a sensitivity and a mild saturation."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from locutor.arrays import Array
from locutor.channel.filtering import curve_hz, filtered, ripple_db
from locutor.channel.level import active_power

RIPPLES = 5
TELEPHONE_EDGES_HZ = (200, 400), (3200, 3600)  # the ranges of the lower and the upper 3 dB point
WIDEBAND_EDGES_HZ = (50, 200), (6000, 7500)


@dataclass(frozen=True)
class Handset:
    low_hz: float
    high_hz: float
    tilt_db: float  # per octave
    ripples_db: tuple[float, ...]
    phases: tuple[float, ...]
    sensitivity: float  # its place in a range of sensitivities, from 0 to 1
    drive: float  # the active level's amplitude over that of saturation

    @classmethod
    def draw(cls, rng: np.random.Generator, wideband: bool = False) -> Self:
        """A tilt of -1 to 3 dB an octave, since handsets favour the upper band, and about 2 dB rms of ripple."""
        low, high = WIDEBAND_EDGES_HZ if wideband else TELEPHONE_EDGES_HZ
        return cls(
            low_hz=rng.uniform(*low),
            high_hz=rng.uniform(*high),
            tilt_db=rng.uniform(-1, 3),
            ripples_db=tuple(rng.normal(0, 2 * (2 / RIPPLES) ** 0.5, RIPPLES)),
            phases=tuple(rng.uniform(0, 2 * np.pi, RIPPLES)),
            sensitivity=rng.uniform(),
            drive=rng.uniform(0.05, 0.3),
        )

    def response(self, hz: Array) -> Array:
        """Power gains, whose mean in dB between 500 Hz and 2 kHz is 0 but for the band's edges."""
        shape_db = self._shape_db(hz) - self._shape_db(np.geomspace(500, 2000, 17)).mean()
        return 10 ** (shape_db / 10) / (1 + (self.low_hz / hz) ** 6) / (1 + (hz / self.high_hz) ** 24)

    def pick_up(self, samples: Array, rate: int) -> Array:
        """The signal through the saturation and then the response. The sensitivity plays no part."""
        ceiling = active_power(samples, rate) ** 0.5 / self.drive
        return filtered(ceiling * np.tanh(samples / ceiling), self.response(curve_hz(rate)))

    def _shape_db(self, hz: Array) -> Array:
        return self.tilt_db * np.log2(hz / 1000) + ripple_db(hz, self.ripples_db, self.phases)
