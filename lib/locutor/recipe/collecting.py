"""Reading back the trials and labels that the last jobs share among their rows."""

from collections.abc import Sequence
from functools import lru_cache

from locutor.arrays import Arrays
from locutor.methods.facts import label_table
from locutor.metrics.trials import Trials
from locutor.recipe.store import load, read_arrays


@lru_cache(maxsize=8)
def trials_in(path: str) -> Trials:
    return Trials(**read_arrays(path))


def labels_in(folders: Sequence[str]) -> Arrays:
    """The labels of the tests of some score stages, or of the models of some enrolment stages."""
    return _labels_in(tuple(folders))


@lru_cache(maxsize=32)
def _labels_in(folders: tuple[str, ...]) -> Arrays:
    return label_table(labels for folder in folders for labels in load(folder).record)
