"""Who is in a cohort, and normalising a list of trials against it."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from locutor.arrays import Array, Arrays
from locutor.errors import Caveat
from locutor.io.utterance import Utterance
from locutor.methods.score_step import CohortSelector, Norm
from locutor.scores.cohorts import normalise_by_test
from locutor.scores.normalisation import MINIMUM_COHORT, CohortScores
from locutor.seeds import generator


def cohort_members(background: Sequence[Utterance], norm: Norm) -> tuple[list[list[int]], list[int]]:
    """Places in the background: the utterances of a model for each session, and the Z-norm utterances."""
    sessions: dict[tuple[str, str], list[int]] = {}
    for index, utterance in enumerate(background):
        sessions.setdefault((utterance.speaker, utterance.session), []).append(index)
    models = [_sample(own, norm.model_utterances) for own in _sample(list(sessions.values()), norm.cohort_models)]
    return models, _sample(range(len(background)), norm.cohort_utterances)


def _sample(items: Sequence[Any], limit: int) -> list[Any]:
    return [items[i] for i in sorted(generator("cohort").permutation(len(items))[:limit])]


@dataclass(frozen=True)
class Cohort:
    """A normalisation, its choice of impostors, and the labels of the impostors on offer."""

    norm: Norm
    selectors: Sequence[CohortSelector]
    utterances: Arrays  # empty for a method that reads no Z-norm scores
    models: Arrays

    def marks(self, members: Arrays, tests: Arrays) -> Array:
        """(tests or 1, members): each test's cohort. A test that would be left with too few gets them all."""
        marks = np.ones((1, len(members.get("id", ()))), bool)
        if members:
            for selector in self.selectors:
                marks = marks & selector.choose(members, tests)
            if (scarce := marks.sum(axis=1) < min(MINIMUM_COHORT, marks.shape[1])).any():
                warnings.warn(
                    Caveat("Some tests had too few impostors of their kind, and used them all."), stacklevel=1
                )
                marks[scarce] = True
        return marks

    def normalise(self, raw: Array, model_index: Array, test_index: Array, blocks: Arrays, tests: Arrays) -> Array:
        """`blocks` holds the cohort's score matrices that the method reads, and `tests` the tests' labels."""
        z = blocks.get("z", np.empty((model_index.max() + 1, 0)))
        t = blocks.get("t", np.empty((0, test_index.max() + 1)))
        zt = np.empty((0, 0))
        if "zt" in blocks:
            zt = np.where(self.models["speaker"][:, None] == self.utterances["speaker"], np.nan, blocks["zt"])
        marks = self.marks(self.utterances, tests), self.marks(self.models, tests)
        return normalise_by_test(CohortScores(raw, model_index, test_index, z, t, zt), *marks, self.norm.apply)

    def names(self, tests: Arrays) -> dict[str, list[str]]:
        """The impostors, where all the tests share them: utterances under "z", and sessions under "t"."""
        found = {}
        for kind, members in (("z", self.utterances), ("t", self.models)):
            if members and len(marks := self.marks(members, tests)) == 1:
                sessions = np.strings.rstrip(members["speaker"] + "/" + members["session"], "/")
                found[kind] = list(dict.fromkeys((members["id"] if kind == "z" else sessions)[marks[0]].tolist()))
        return found
