"""Removing session variability from vectors."""

from typing import Annotated

from pydantic import Field, PositiveInt

from locutor.arrays import Array, Arrays
from locutor.errors import Refusal
from locutor.methods.facts import Facts, Observation
from locutor.methods.registry import register
from locutor.methods.speaker_counts import require_speakers, supported_rank, varied_speakers
from locutor.methods.step import Background, Shared, Step
from locutor.subspace.covariance import Covariance
from locutor.subspace.projections import lda, nap, speaker_means, unit_length, wccn

LABELLED = ("vector", "label:speaker", "label:session")
Shrinkage = Annotated[float, Field(ge=0, le=1, description="share of the covariance replaced by a scaled identity")]


def labelled_vectors(background: Background) -> tuple[Array, Array]:
    """The vectors and their speakers, refused unless they show how a speaker varies."""
    vectors, speakers, sessions = background.stack(*LABELLED)
    varied_speakers(speakers, sessions)
    means, owners = speaker_means(vectors, speakers)
    if all(
        (abs(vector - means[owner]) <= 1e-5 * abs(vector)).all() for vector, owner in zip(vectors, owners, strict=True)
    ):
        raise Refusal("each background speaker's vectors are all the same. Give each utterance a vector of its own.")
    return vectors, speakers


@register("project", "length")
class Length(Step):
    """Length normalisation: centre on the background's mean, then scale to unit length (Garcia-Romero et al. 2011)."""

    needs = gives = learns_from = ("vector",)

    def fit(self, background: Background) -> Arrays:
        return {"mean": background.stack("vector")[0].mean(axis=0)}

    def apply(self, observation: Observation, model: Arrays) -> Facts:
        return {"vector": unit_length(observation["vector"] - model["mean"])}


class SymmetricMap(Step):
    """A map that `fit` returns as the arrays of a `Covariance`."""

    needs = gives = ("vector",)
    learns_from = LABELLED

    def prepare(self, arrays: Arrays, shared: Shared) -> Covariance:
        return Covariance(**arrays)

    def apply(self, observation: Observation, matrix: Covariance) -> Facts:
        return {"vector": matrix.times(observation["vector"])}


@register("project", "nap")
class Nap(SymmetricMap):
    """Nuisance attribute projection: remove the directions in which a speaker varies most (RT_051 eq. 15)."""

    rank: int = Field(20, ge=1, le=1000, description="directions removed")

    def fit(self, background: Background) -> Arrays:
        vectors, speakers = labelled_vectors(background)
        if self.rank >= vectors.shape[1]:
            raise Refusal(f"NAP of rank {self.rank} leaves none of {vectors.shape[1]} dimensions. Lower project.rank.")
        projection = nap(vectors, speakers, self.rank)
        supported_rank(self.rank, len(projection.axes), "NAP")
        return projection.arrays()


@register("project", "wccn")
class Wccn(SymmetricMap):
    """Within-class covariance normalisation: whiten how a speaker varies (RT_051 section 3.2.3; Hatch et al. 2006)."""

    shrinkage: Shrinkage = 0.75

    def fit(self, background: Background) -> Arrays:
        return wccn(*labelled_vectors(background), self.shrinkage).arrays()


@register("project", "lda")
class Lda(Step):
    """Linear discriminant analysis: keep the directions that best tell speakers apart (Dehak et al. 2011)."""

    dimensions: PositiveInt | None = Field(None, description="by default all: one fewer than the background's speakers")
    shrinkage: Shrinkage = 0.75

    needs = gives = ("vector",)
    learns_from = LABELLED

    def fit(self, background: Background) -> Arrays:
        vectors, speakers = labelled_vectors(background)
        require_speakers(speakers, 3, "LDA")
        matrix = lda(vectors, speakers, self.dimensions or vectors.shape[1], self.shrinkage)
        supported_rank(self.dimensions or 0, len(matrix), "LDA")
        return {"matrix": matrix}

    def apply(self, observation: Observation, model: Arrays) -> Facts:
        return {"vector": model["matrix"] @ observation["vector"]}
