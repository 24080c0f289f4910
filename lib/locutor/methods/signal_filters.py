"""Noise reduction in the time domain."""

from pydantic import Field

from locutor.arrays import Array
from locutor.enhance import time_domain
from locutor.enhance.beamforming import delay_and_sum
from locutor.errors import Refusal
from locutor.methods.facts import Facts, Observation
from locutor.methods.registry import register
from locutor.methods.step import Compensation, Step


@register("signal", "time-wiener")
class TimeWiener(Compensation):
    """The causal Wiener filter in time, designed afresh every 16 ms (RT_012 eq. 4)."""

    taps: int = Field(32, ge=2, le=64)

    needs = ("samples", "rate")
    gives = ("samples",)
    invalidates = ("true_noise",)

    def design(self, noisy: Array, noise: Array) -> tuple[Array, int]:
        return time_domain.wiener_taps(noisy, noise)

    def apply(self, observation: Observation, model: None) -> Facts:
        samples, rate = observation["samples"], observation["rate"]
        return {"samples": time_domain.filter_in_time(samples, rate, self.design, self.taps)}


@register("signal", "suboptimal")
class Suboptimal(TimeWiener):
    """A Wiener filter in time that leaves some noise, to distort less (Chen et al. 2006; RT_012 section 3.3)."""

    strength: float = Field(0.7, ge=0, le=1, description="the share of the estimated noise removed; 1 is Wiener's")

    def design(self, noisy: Array, noise: Array) -> tuple[Array, int]:
        return time_domain.wiener_taps(noisy, noise, self.strength)


@register("signal", "subspace")
class SubspaceFilter(TimeWiener):
    """Subspace enhancement under a bound on the noise left (Hu and Loizou 2003; RT_012 section 3.3)."""

    multiplier: float = Field(2, gt=0, le=100, description="Lagrange's: a larger one removes more, and distorts more")

    def design(self, noisy: Array, noise: Array) -> tuple[Array, int]:
        return time_domain.subspace_taps(noisy, noise, self.multiplier)


@register("signal", "delay-and-sum")
class DelayAndSum(Step):
    """The mean of a microphone array's channels, aligned by GCC-PHAT (Knapp and Carter 1976; RT_012 section 3.1)."""

    max_delay_ms: float = Field(10, gt=0, le=1000, description="sound takes 2.9 ms to cross a metre")

    needs = ("channels", "rate")
    gives = ("samples",)
    invalidates = ("true_noise",)

    def apply(self, observation: Observation, model: None) -> Facts:
        if "channels" not in observation:
            raise Refusal("delay-and-sum joins channels, and this recording came as one signal. Give it `channels`.")
        max_delay = round(self.max_delay_ms * observation["rate"] / 1000)
        return {"samples": delay_and_sum(observation["channels"], max_delay)}
