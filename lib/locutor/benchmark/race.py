"""A piece of work done by a peer and by us, and how it is timed."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from locutor.arrays import Array

RUNS = 5  # the best counts
ENOUGH_SECONDS = 4.0  # after which a contestant is not run again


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
    flops: float | None = None  # in the matrix products of the plain formulas

    def run(self, peak_flops: float) -> dict[str, Any]:
        """A row of the table, against the fastest peer. Nothing is timed unless all the answers agree."""
        mine = self.ours.answer(self.ours.run())
        gaps = {name: self.disagreement(mine, peer.answer(peer.run())) for name, peer in self.peers.items()}
        if not all(gap <= self.tolerance for gap in gaps.values()):
            raise AssertionError(f"{self.stage}: the answers differ by {gaps}, beyond {self.tolerance}.")
        theirs = {name: best_seconds(peer) for name, peer in self.peers.items()}
        ours, fastest = best_seconds(self.ours), min(theirs, key=theirs.__getitem__)
        return {
            "stage": self.stage,
            "peer": fastest,
            "peer_seconds": f"{theirs[fastest]:.4f}",
            "our_seconds": f"{ours:.4f}",
            "ratio": f"{theirs[fastest] / ours:.2f}",
            "other_peers": "; ".join(f"{name} {s / ours:.1f}x" for name, s in theirs.items() if name != fastest),
            "share_of_peak": f"{self.flops / ours / peak_flops:.2f}" if self.flops else "",
            "disagreement": f"{max(gaps.values()):.2g}",
            "tolerance": f"{self.tolerance:g}",
            "work": self.work,
        }


def best_seconds(contestant: Contestant) -> float:
    times: list[float] = []
    while len(times) < RUNS and sum(times) < ENOUGH_SECONDS:
        start = time.perf_counter()
        contestant.run()
        times.append(time.perf_counter() - start - contestant.unclocked())
    return min(times)


def peak_flops(size: int = 1536) -> float:
    """This machine's limit: a large float32 matrix product on one thread."""
    matrix, other = np.ones((2, size, size), np.float32)
    return 2 * size**3 / best_seconds(Contestant(lambda: matrix @ other))


def relative_error(ours: Array, theirs: Array) -> float:
    return float(np.linalg.norm(ours - theirs) / np.linalg.norm(theirs))
