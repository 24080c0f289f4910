"""Score normalisations."""

from pydantic import Field

from locutor.arrays import Array
from locutor.methods.cohorts import Same
from locutor.methods.registry import register
from locutor.methods.score_step import Norm
from locutor.scores import normalisation
from locutor.scores.normalisation import CohortScores


@register("norm", "z-norm")
class ZNorm(Norm):
    """Standardise each model by impostors' utterances (RT_051 eq. 24-26)."""

    blocks = ("z",)

    def apply(self, scores: CohortScores) -> Array:
        return normalisation.z_norm(scores)


@register("norm", "h-norm")
class HNorm(ZNorm):
    """Handset HNorm: Z-norm by the impostors whose label `handset` is the test's (RT_051 section 4.4)."""

    selectors = (Same.model_construct(),)


@register("norm", "t-norm")
class TNorm(Norm):
    """Standardise each test by impostors' models (RT_051 eq. 27)."""

    blocks = ("t",)

    def apply(self, scores: CohortScores) -> Array:
        return normalisation.t_norm(scores)


@register("norm", "zt-norm")
class ZtNorm(Norm):
    """Z-norm, then T-norm (RT_051 section 4.3)."""

    blocks = ("z", "t", "zt")

    def apply(self, scores: CohortScores) -> Array:
        return normalisation.zt_norm(scores)


@register("norm", "tz-norm")
class TzNorm(Norm):
    """T-norm, then Z-norm: the order that ALIZE calls ZT-norm."""

    blocks = ("z", "t", "zt")

    def apply(self, scores: CohortScores) -> Array:
        return normalisation.tz_norm(scores)


@register("norm", "s-norm")
class SNorm(Norm):
    """The mean of Z-norm and T-norm (Kenny 2010)."""

    blocks = ("z", "t")

    def apply(self, scores: CohortScores) -> Array:
        return normalisation.s_norm(scores)


@register("norm", "adaptive-s-norm")
class AdaptiveSNorm(Norm):
    """S-norm over the highest-scoring impostors of each model and test (Matejka et al. 2017)."""

    fraction: float = Field(0.3, gt=0, le=1, description="of the cohort")

    blocks = ("z", "t")

    def apply(self, scores: CohortScores) -> Array:
        return normalisation.s_norm(scores, self.fraction)


@register("norm", "cohort-norm")
class CohortNorm(Norm):
    """Each model against the cohort models most like it, in place of the UBM (RT_051 section 4.1)."""

    size: int = Field(50, ge=1, description="impostor models for each model; all of them where there are fewer")

    blocks = ("z", "t", "zt")

    def apply(self, scores: CohortScores) -> Array:
        return normalisation.cohort_norm(scores, self.size)
