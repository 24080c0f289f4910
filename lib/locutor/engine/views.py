"""How a stage reads utterances: from audio or from an earlier stage, and on through the steps that remain."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from locutor.arrays import Array, Arrays
from locutor.engine.stage import Ref, Runtime, Store
from locutor.io.utterance import Utterance
from locutor.methods.facts import Observation
from locutor.pipeline.audio_input import load_audio
from locutor.pipeline.chain import Chain, Link, source_facts

Shard = Sequence[Utterance] | Sequence[Observation]
OPEN_SHARDS = 16


@dataclass(frozen=True)
class FittedLinks:
    links: tuple[Link, ...]
    fitted: Mapping[str, Ref[Arrays]]  # by place

    def arrays(self, store: Store) -> dict[str, Arrays]:
        return {place: store.load(ref) for place, ref in self.fitted.items()}

    def chain(self, store: Store) -> Chain:
        return Chain.prepare(self.links, self.arrays(store))


@dataclass(frozen=True)
class Segment:
    """A stretch of a chain, and the facts that it hands on."""

    steps: FittedLinks
    wanted: frozenset[str]
    key: str = ""  # names the chain up to here, if the stages of a job are to share its output


@dataclass(frozen=True)
class View:
    """Some utterances of a pool. The last segment streams them, and each earlier one ends at an unstored checkpoint."""

    rows: Ref[Array]  # in the pool
    shards: Mapping[int, Ref[Shard]]  # by their first row
    segments: tuple[Segment, ...]
    seconds: float

    @property
    def origin(self) -> str:
        """Equal for views that begin with the same work."""
        first, *others = (segment.key for segment in self.segments)
        return " ".join([first, str(self.rows), *others])

    @property
    def memory_mb(self) -> int:
        return max([0, *(link.step.memory_mb for segment in self.segments for link in segment.steps.links)])

    def read(self, runtime: Runtime) -> Iterator[Observation]:
        return self.reader(runtime)()

    def reader(self, runtime: Runtime) -> Callable[[], Iterator[Observation]]:
        """Each call streams the utterances afresh, with the steps' models prepared only once."""
        chains = [segment.steps.chain(runtime.store) for segment in self.segments]
        entering = source_facts(chains[0].links, set(self.segments[0].wanted))
        firsts, load = list(self.shards), lru_cache(OPEN_SHARDS)(runtime.store.load)

        def after(count: int, shard: Ref[Shard], offset: int) -> Observation:
            """An utterance after the first `count` segments. Its arrays are copies, which no step can spoil."""
            if count and not self.segments[count - 1].key:
                return compute(count - 1, shard, offset)
            if count:
                key = self.segments[count - 1].key, shard, offset
                found = runtime.memo.get(key, partial(compute, count - 1, shard, offset), _nbytes)
            elif isinstance(found := load(shard)[offset], Utterance):
                return load_audio(found, entering)
            return {fact: x.copy() if isinstance(x, np.ndarray) else x for fact, x in found.items()}

        def compute(index: int, shard: Ref[Shard], offset: int) -> Observation:
            return next(chains[index].run([after(index, shard, offset)], set(self.segments[index].wanted)))

        def at(row: int) -> Observation:
            first = firsts[bisect_right(firsts, row) - 1]
            return after(len(chains) - 1, self.shards[first], row - first)

        return lambda: chains[-1].run(map(at, runtime.store.load(self.rows).tolist()), set(self.segments[-1].wanted))


def _nbytes(observation: Observation) -> int:
    return 1000 + sum(value.nbytes for value in observation.values() if isinstance(value, np.ndarray))
