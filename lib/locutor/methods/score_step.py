"""The contracts of the methods that follow the scorer: cohorts, score normalisation and calibration."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from pydantic import Field, PositiveInt

from locutor.arrays import Array, Arrays
from locutor.methods.step import Method
from locutor.scores.normalisation import CohortScores


class CohortSelector(Method):
    """Chooses the impostors of a score normalisation."""

    reads_tests: ClassVar[bool] = False  # its choice depends on each test's own labels

    def choose(self, members: Arrays, tests: Arrays) -> Array:
        """(tests or 1, members) marks, from the labels of the cohort's members and of the tests."""
        raise NotImplementedError


class Norm(Method):
    """Normalises scores by those of impostors from the background. A larger background gives a seeded sample."""

    cohort_models: int = Field(300, ge=3, description="the most impostor models, one for each session")
    cohort_utterances: int = Field(1000, ge=3, description="the most impostor utterances")
    model_utterances: PositiveInt = Field(20, description="the most that enrol an impostor model")

    blocks: ClassVar[tuple[str, ...]]  # the parts of `CohortScores` that it reads
    selectors: ClassVar[tuple[CohortSelector, ...]] = ()  # join those of the `cohort` slot

    def apply(self, scores: CohortScores) -> Array:
        """(trials,) normalised scores."""
        raise NotImplementedError


@dataclass(frozen=True)
class ScoredTrials:
    """Trials before calibration, with what was measured of both their sides."""

    scores: Array  # (trials, members of the fusion)
    model_index: Array  # (trials,)
    test_index: Array  # (trials,)
    models: Arrays  # labels, one value for each model
    tests: Arrays  # labels, one value for each test


@dataclass(frozen=True)
class DevelopmentCopy:
    """The development trials under corruptions, as they are written in a config. None leaves a side as it is."""

    enrol: Any = None
    test: Any = None
    before_test: Any = None  # what happens to each test first, whatever follows
    seed: int = 0  # added to the corruptions' own


class Calibrator(Method):
    """Turns scores into log-likelihood ratios. `inputs` names the labels that it reads."""

    seed: int = Field(0, description="added to the seeds of the corruptions that it trains under")

    def development_copies(self, same_session: bool) -> Sequence[DevelopmentCopy]:
        """What it trains on, in place of the condition's own trials. It may name nothing."""
        return ()

    def fit(self, trials: Sequence[ScoredTrials], target: Array) -> Arrays:
        """`target` runs over all the parts of `trials` in turn."""
        raise NotImplementedError

    def apply(self, trials: ScoredTrials, model: Arrays) -> Array:
        """(trials,) natural log-likelihood ratios."""
        raise NotImplementedError
