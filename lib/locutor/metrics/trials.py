"""Which model meets which test, and who is speaking in each."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from locutor.arrays import Array


@dataclass(frozen=True)
class Trials:
    """A sparse list of trials. Scores travel beside it as an array in the same order."""

    models: Array  # (models,) ids
    tests: Array  # (tests,) ids
    model_speakers: Array  # (models,) the units that a bootstrap resamples
    test_speakers: Array  # (tests,)
    model_index: Array  # (trials,) into `models`
    test_index: Array  # (trials,) into `tests`
    target: Array  # (trials,) bool

    def __len__(self) -> int:
        return len(self.target)

    def subset(self, keep: Array) -> Self:
        """Some of the trials. The lists of models and tests stay whole, so that bootstraps remain paired."""
        return replace(
            self, model_index=self.model_index[keep], test_index=self.test_index[keep], target=self.target[keep]
        )

    def arrays(self) -> Mapping[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def pooled(cls, parts: list[Self]) -> Self:
        """The trials of several folds, one fold after another."""
        model_offsets = np.cumsum([0, *(len(part.models) for part in parts[:-1])])
        test_offsets = np.cumsum([0, *(len(part.tests) for part in parts[:-1])])
        shifted = [
            replace(part, model_index=part.model_index + models, test_index=part.test_index + tests).arrays()
            for part, models, tests in zip(parts, model_offsets, test_offsets, strict=True)
        ]
        return cls(**{name: np.concatenate([part[name] for part in shifted]) for name in shifted[0]})
