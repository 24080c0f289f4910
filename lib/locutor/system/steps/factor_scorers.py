"""Speakers and sessions as factors of a supervector."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from locutor.arrays import Array, Arrays
from locutor.errors import Caveat, Refusal
from locutor.gmm.mixture import Mixture
from locutor.seeds import generator
from locutor.subspace.factors import Centred, train_subspace
from locutor.subspace.joint import JointModel
from locutor.system.facts import Observation
from locutor.system.held_statistics import HeldStatistics, centred, hold
from locutor.system.step import Background, Scorer, Shared, Step
from locutor.system.steps.gmm_scorers import pooled

Model = tuple[Mixture, JointModel]


class Eigenchannel(Scorer):
    """Eigenchannel FA: MAP speakers, a session subspace Ux removed on both sides, linear scoring (RT_051 eq. 12-14)."""

    rank: int = Field(30, ge=1, le=1000, description="of the session subspace U")
    relevance: PositiveFloat = 10
    speakers: PositiveInt | None = Field(None, description="train U on this many speakers with several sessions")
    iterations: int = Field(10, ge=1, le=1000)
    seed: int = 0
    draw: int = 0

    needs = enrols_from = ("counts", "sums", "ubm")
    learns_from = ("counts", "sums", "ubm", "label:speaker", "label:session")

    def fit(self, background: Background) -> Arrays:
        with hold(background.shared["ubm"], background) as held:
            chosen = self._choose_speakers(held)
            offsets = held.totals(chosen).map_offsets(self.relevance)
            channels = self._train_channels(held, chosen, offsets)
        return {"voices": channels[..., :0], "channels": channels}

    def prepare(self, arrays: Arrays, shared: Shared) -> Model:
        return shared["ubm"], JointModel(arrays["voices"], arrays["channels"], self.relevance)

    def enrol(self, speakers: Sequence[Sequence[Observation]], model: Model) -> Arrays:
        ubm, joint = model
        stats = Centred.about(ubm, pooled(speakers, "counts"), pooled(speakers, "sums"))
        return {"offsets": joint.speaker_offsets(stats)}

    def score(self, enrolled: Arrays, tests: Sequence[Observation], model: Model) -> Array:
        ubm, joint = model
        return joint.linear_scores(enrolled["offsets"], centred(ubm, tests))

    def _choose_speakers(self, held: HeldStatistics) -> Array:
        sessions = Counter(speaker for speaker, _ in set(zip(held.speakers, held.sessions, strict=True)))
        pool = sorted(speaker for speaker in sessions if sessions[speaker] > 1)
        if not pool:
            text = "No background speaker has two sessions, so the session subspace is learnt between utterances."
            warnings.warn(text, Caveat, stacklevel=2)
            pool = sorted(speaker for speaker, count in Counter(held.speakers).items() if count > 1)
        if not pool:
            raise Refusal("a session subspace needs background speakers with two utterances or more: there are none.")
        if self.speakers is None:
            return np.unique(held.speakers)
        if len(pool) < self.speakers:
            text = f"The session subspace is trained on all {len(pool)} suitable speakers, not {self.speakers}."
            warnings.warn(text, Caveat, stacklevel=2)
        return np.sort(generator(self.seed, self.draw, "subspace speakers").permutation(pool)[: self.speakers])

    def _train_channels(self, held: HeldStatistics, chosen: Array, speaker_offsets: Array) -> Array:
        """U, from what is left of each utterance once its speaker's offset is taken away."""

        def residuals() -> Iterator[Centred]:
            return (batch.without(speaker_offsets[owners]) for owners, batch in held.by_speaker(chosen))

        rank = supported_rank(self.rank, np.isin(held.speakers, chosen).sum() - len(chosen), "session subspace")
        return train_subspace(residuals, rank, self.iterations, generator(self.seed, "eigenchannels")).loadings


def supported_rank(rank: int, supported: int, what: str) -> int:
    if supported < rank:
        text = f"The {what} has rank {supported}, not {rank}: the background speech supports no more."
        warnings.warn(text, Caveat, stacklevel=2)
    return min(rank, int(supported))


SCORERS: dict[str, type[Step]] = {"eigenchannel": Eigenchannel}
