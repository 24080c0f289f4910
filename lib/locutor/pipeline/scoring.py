"""Driving a scorer over many models and tests in bounded memory, whether the trials are dense or sparse."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from locutor.arrays import Array, Arrays
from locutor.methods.facts import Observation
from locutor.methods.step import Scorer

T = TypeVar("T")
ENROL_BATCH = 64
TEST_BATCH = 128
MODEL_BATCH = 256
DENSE = 0.2  # when at least this share of a block's cells are trials, the whole block is scored


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def enrol_all(scorer: Scorer, model: Any, speakers: Iterable[Sequence[Observation]]) -> Arrays:
    return concatenate([scorer.enrol(batch, model) for batch in batches(speakers, ENROL_BATCH)])


def concatenate(parts: Sequence[Arrays]) -> Arrays:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def score_matrix(
    scorer: Scorer, model: Any, enrolled: Callable[[Array], Arrays], speakers: Array, tests: Sequence[Observation]
) -> Array:
    """(speakers, tests) scores. `enrolled` fetches the models at some indices."""
    blocks = np.array_split(speakers, -(-len(speakers) // MODEL_BATCH))
    return np.vstack([scorer.score(enrolled(block), tests, model) for block in blocks], dtype=np.float64)


def score_trials(
    scorer: Scorer,
    model: Any,
    enrolled: Callable[[Array], Arrays],
    tests: Iterable[Observation],
    model_index: Array,
    test_index: Array,
) -> Array:
    """The score of each trial, where `test_index` counts along the stream of `tests`."""
    scores = np.full(len(model_index), np.nan)
    order = np.argsort(test_index, kind="stable")
    ordered = test_index[order]

    def fill(first: int, block: Sequence[Observation]) -> None:
        trials = order[np.searchsorted(ordered, first) : np.searchsorted(ordered, first + len(block))]
        speakers, rows = np.unique(model_index[trials], return_inverse=True)
        if len(trials) < DENSE * len(speakers) * len(block):
            for offset, test in enumerate(block):
                fill(first + offset, [test])
        elif len(trials):
            scores[trials] = score_matrix(scorer, model, enrolled, speakers, block)[rows, test_index[trials] - first]

    for number, batch in enumerate(batches(tests, TEST_BATCH)):
        fill(number * TEST_BATCH, batch)
    return scores
