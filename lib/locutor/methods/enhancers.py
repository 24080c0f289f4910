"""Noise reduction in the power spectrum."""

import numpy as np
from pydantic import Field

from locutor.arrays import Array
from locutor.enhance import mmse, subtraction
from locutor.methods.facts import Facts, Observation
from locutor.methods.registry import register
from locutor.methods.step import Compensation


class Enhancer(Compensation):
    floor: float = Field(0.02, ge=0, le=1, description="the least power left, as a share of the noise's")

    needs = ("power", "noise")
    gives = ("power",)

    def enhance(self, power: Array, noise: Array) -> Array:
        raise NotImplementedError

    def apply(self, observation: Observation, model: None) -> Facts:
        return {"power": self.enhance(observation["power"], observation["noise"])}


@register("enhance", "linear")
class Linear(Enhancer):
    """Linear subtraction of the noise's power, over a floor (RT_012 section 3.2, eq. 8)."""

    over_subtraction: float = Field(1, ge=0, le=20, description="the factor on the noise")

    def enhance(self, power: Array, noise: Array) -> Array:
        return subtraction.subtract(power, noise, self.over_subtraction, self.floor)


@register("enhance", "berouti")
class Berouti(Enhancer):
    """Power subtraction that takes more from noisier frames, over a floor (Berouti et al. 1979; RT_012 section 3.2)."""

    over_subtraction: float = Field(4, ge=1, le=20, description="the factor in a frame at 0 dB; it is 1 from 20 dB up")

    def enhance(self, power: Array, noise: Array) -> Array:
        return subtraction.berouti(power, noise, self.over_subtraction, self.floor)


@register("enhance", "non-linear")
class NonLinear(Enhancer):
    """Amplitude subtraction that takes more from noisier bins (Lockwood and Boudy 1992; RT_012 eq. 2)."""

    memory: float = Field(0.5, ge=0, lt=1, description="the previous frame's weight in the long-term amplitude")
    peak: float = Field(3, ge=1, le=20, description="the noise's peak amplitude over its mean")
    decay: float = Field(1, ge=0, description="how fast the over-subtraction falls as a bin's SNR rises")

    def enhance(self, power: Array, noise: Array) -> Array:
        return subtraction.non_linear(power, noise, self.memory, self.peak, self.decay, self.floor)


@register("enhance", "wiener")
class Wiener(Enhancer):
    """The Wiener filter in frequency, from the a-priori SNR of eq. 15 (RT_012 section 3.3)."""

    memory: float = Field(0.725, ge=0, lt=1, description="the previous frame's weight in the SNR: alpha in eq. 15")
    over_estimation: float = Field(2, ge=1, le=20, description="the factor on the noise: beta in eq. 15")

    def gain(self, prior: Array, power: Array, noise: Array) -> Array:
        return mmse.wiener_gain(prior)

    def enhance(self, power: Array, noise: Array) -> Array:
        prior = mmse.prior_snr(power, noise, self.memory, self.over_estimation)
        return np.maximum(self.gain(prior, power, noise) ** 2 * power, self.floor * noise)


@register("enhance", "mmse")
class MmseAmplitude(Wiener):
    """The amplitude of least mean square error (Ephraim and Malah 1984; RT_012 eq. 12-15)."""

    def gain(self, prior: Array, power: Array, noise: Array) -> Array:
        return mmse.amplitude_gain(prior, mmse.posterior_snr(power, noise))
