"""A piece of work done by a peer and by us, and how it is timed."""

import csv
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from locutor.arrays import Array
from locutor.files import atomically

RUNS = 5  # the best counts
ENOUGH_SECONDS = 4.0  # after which a contestant is not run again
SHORTLIST_TOLERANCE = 0.1  # as for Kaldi's pruned posteriors. `exactness` measures the effect on the error rates


@dataclass(frozen=True)
class Contestant:
    """`run` is timed. `answer` turns its result into an array that can be compared, and is not."""

    run: Callable[[], Any]
    answer: Callable[[Any], Array] = np.asarray
    unclocked: Callable[[], float] = float  # the seconds of its last run that do not count


@dataclass(frozen=True)
class Race:
    stage: str
    work: str
    ours: Contestant
    peers: Mapping[str, Contestant]
    disagreement: Callable[[Array, Array], float]  # of our answer with a peer's
    tolerance: float
    cores: int = 1  # to which both sides are confined
    no_shortlist: Contestant | None = None  # where we have one, this is what must agree with the peers

    def run(self) -> dict[str, Any]:
        """A row of the table, against the fastest peer. Nothing is timed unless all the answers agree."""
        mine = self.ours.answer(self.ours.run())
        exact = self.no_shortlist.answer(self.no_shortlist.run()) if self.no_shortlist else mine
        gaps = {name: self.disagreement(exact, peer.answer(peer.run())) for name, peer in self.peers.items()}
        if not all(gap <= self.tolerance for gap in gaps.values()):
            raise AssertionError(f"{self.stage}: the answers differ by {gaps}, beyond {self.tolerance}.")
        if not (departure := relative_error(mine, exact)) <= SHORTLIST_TOLERANCE:
            raise AssertionError(f"{self.stage}: the shortlist moves the answer by {departure}.")
        with _confined(self.cores):
            theirs, ours = {name: best_seconds(peer) for name, peer in self.peers.items()}, best_seconds(self.ours)
            no_shortlist = self.no_shortlist and best_seconds(self.no_shortlist)
        fastest = min(theirs, key=theirs.__getitem__)
        return {
            "stage": self.stage,
            "peer": fastest,
            "peer_seconds": f"{theirs[fastest]:.4f}",
            "our_seconds": f"{ours:.4f}",
            "ratio": f"{theirs[fastest] / ours:.2f}",
            "other_peers": "; ".join(f"{name} {s / ours:.1f}x" for name, s in theirs.items() if name != fastest),
            "disagreement": f"{max(gaps.values()):.2g}",
            "tolerance": f"{self.tolerance:g}",
            "ratio_without_shortlist": f"{theirs[fastest] / no_shortlist:.2f}" if no_shortlist else "",
            "shortlist_change": f"{departure:.2g}" if no_shortlist else "",
            "work": self.work,
        }


@contextmanager
def _confined(cores: int) -> Iterator[None]:
    """Some peers start threads whatever they are told."""
    allowed = os.sched_getaffinity(0)

    def confine(chosen: Iterable[int]) -> None:
        for thread in Path("/proc/self/task").iterdir():
            with suppress(ProcessLookupError):
                os.sched_setaffinity(int(thread.name), chosen)

    confine(sorted(allowed)[:cores])
    try:
        yield
    finally:
        confine(allowed)


@lru_cache(4)
def best_seconds(contestant: Contestant) -> float:
    """A peer of two races in a row is timed once."""
    times: list[float] = []
    while len(times) < RUNS and sum(times) < ENOUGH_SECONDS:
        start = time.perf_counter()
        contestant.run()
        seconds = time.perf_counter() - start
        times.append(seconds - contestant.unclocked())
    return min(times)


def relative_error(ours: Array, theirs: Array) -> float:
    return float(np.linalg.norm(ours - theirs) / np.linalg.norm(theirs))


def write_table(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    with atomically(path) as partial, partial.open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, list(rows[0]), delimiter="\t", lineterminator="\n")
        table.writeheader()
        table.writerows(rows)
    print(f"Table: {path}")
