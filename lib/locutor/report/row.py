"""What the recipe hands to the report."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from locutor.arrays import Array, Arrays
from locutor.metrics.trials import Trials

# Runs a row's front end again on some of its tests, and yields the named facts of each. For pictures and diagnostics.
Observer = Callable[[Sequence[str], Iterable[str]], Iterator[Mapping[str, Any]]]


@dataclass(frozen=True)
class Row:
    """One system's scores under one condition: a line of `metrics.tsv`."""

    system: str
    condition: str
    trials: Trials
    scores: Array  # (trials,)
    seed: int = 0
    draw: int | None = None  # from 1, where the system repeats a random choice such as its cohort
    factors: Mapping[str, Any] = field(default_factory=dict)  # the swept settings that affect this system
    oracle: bool = False  # it saw the clean test signal or the true noise
    calibrated: bool = False  # the scores are log-likelihood ratios
    test_labels: Arrays = field(default_factory=dict)  # one value per test: sex, handset, snr_db, manifest columns
    cohorts: Mapping[str, Sequence[str]] = field(default_factory=dict)  # ids under "z" and "t", where tests share them
    observe: Observer | None = None


@dataclass(frozen=True)
class Context:
    """What a reader must know about where the rows came from."""

    corpus: str  # one line, carried by every figure and table; it says when voices are synthetic
    notes: Sequence[str] = ()
    conditions: Mapping[str, str] = field(default_factory=dict)  # descriptions, by name
    systems: Mapping[str, str] = field(default_factory=dict)
    simulated: frozenset[str] = frozenset()  # names of conditions
