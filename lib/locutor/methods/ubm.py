"""The universal background model, and each utterance's statistics under it."""

from typing import Self

from pydantic import Field, PositiveInt

from locutor.arrays import Arrays
from locutor.errors import Refusal
from locutor.gmm.mixture import Mixture
from locutor.gmm.shortlist import shortlisted
from locutor.gmm.statistics import counts_and_sums
from locutor.gmm.training import sample_frames, train_mixture
from locutor.methods.facts import Facts, Observation
from locutor.methods.registry import register
from locutor.methods.step import Background, BackgroundModel, Resources, Shared, Step
from locutor.seeds import generator

SECONDS_PER_GAUSSIAN = 0.5  # some 35 speech frames


@register("ubm", "em")
class Ubm(BackgroundModel):
    """A diagonal Gaussian mixture of all background speech, grown by splitting and trained by EM."""

    gaussians: int = Field(512, ge=1, le=8192)
    iterations: int = Field(8, ge=1, le=1000, description="of EM on all frames, once the mixture is grown")
    variance_floor: float = Field(0.01, gt=0, le=1, description="as a fraction of the overall variance")
    max_frames: PositiveInt = Field(1_000_000, description="beyond this, an even random sample")
    shortlist: bool = Field(True, description="with 512, 1024, ... Gaussians, evaluate only those near each frame")
    seed: int = 0

    learns_from = ("frames",)

    def plan(self, resources: Resources) -> Self:
        if resources.background is None:
            return self
        seconds, needed = sum(each.seconds for each in resources.background), self.gaussians * SECONDS_PER_GAUSSIAN
        if seconds < needed:
            raise Refusal(
                f"{self.gaussians} Gaussians need {needed:.0f} s of background speech, and there are {seconds:.0f} s. "
                f"Add background speech, or set ubm.gaussians to {int(seconds / SECONDS_PER_GAUSSIAN)} or fewer."
            )
        return self

    def fit(self, background: Background) -> Arrays:
        rng = generator(self.seed, "ubm")
        frames = sample_frames((each["frames"] for each in background), self.max_frames, rng)
        options = self.iterations, self.variance_floor, background.threads, self.shortlist
        return train_mixture(frames, self.gaussians, rng, *options).arrays()

    def prepare(self, arrays: Arrays, shared: Shared) -> Mixture:
        return shortlisted(Mixture(**arrays)) if self.shortlist else Mixture(**arrays)


class BaumWelch(Step):
    """Zeroth- and first-order statistics (RT_051 eq. 17-18)."""

    needs = ("frames", "ubm")
    gives = ("counts", "sums")
    checkpoint = "statistics"

    def prepare(self, arrays: Arrays, shared: Shared) -> Mixture:
        return shared["ubm"]

    def apply(self, observation: Observation, ubm: Mixture) -> Facts:
        counts, sums = counts_and_sums(ubm, observation["frames"])
        return {"counts": counts, "sums": sums}
