"""Who is in a cohort, and normalising a list of trials against it."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from locutor.arrays import Array, Arrays
from locutor.errors import Caveat
from locutor.methods.cohorts import CohortSelector
from locutor.methods.norms import Norm
from locutor.scores.cohorts import normalise_by_test
from locutor.scores.normalisation import MINIMUM_COHORT, CohortScores
from locutor.seeds import generator

COHORT_MODELS = 300  # larger backgrounds give a seeded sample
COHORT_UTTERANCES = 1000
MODEL_UTTERANCES = 20


def cohort_members(background: Sequence[tuple[str, str]]) -> tuple[dict[str, list[int]], list[int]]:
    """The cohort among utterances given as (speaker, session): a model for each session, and the Z-norm utterances."""
    sessions: dict[str, list[int]] = {}
    for index, (speaker, session) in enumerate(background):
        sessions.setdefault(f"{speaker}/{session}".rstrip("/"), []).append(index)
    models = {name: _sample(sessions[name], MODEL_UTTERANCES) for name in _sample(list(sessions), COHORT_MODELS)}
    return models, _sample(range(len(background)), COHORT_UTTERANCES)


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
