"""Running a graph in this process, with a plain loop and no cache."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from locutor.engine.graph import Graph
from locutor.engine.stage import Ref, Runtime, collected_caveats

T = TypeVar("T")


@dataclass
class MemoryStore:
    values: dict[Ref[Any], Any]
    noted: dict[Ref[Any], list[str]] = field(default_factory=dict)

    def load(self, ref: Ref[T]) -> T:
        return self.values[ref]

    def caveats(self, refs: Iterable[Ref[Any]]) -> list[str]:
        return sorted({caveat for ref in refs for caveat in self.noted[ref]})


def run_in_memory(graph: Graph, targets: Collection[Ref[Any]], threads: int = 1) -> MemoryStore:
    """The targets' values. Any other is dropped once its last reader has run."""
    store, stages = MemoryStore(dict(graph.given)), graph.stages(targets)
    readers = Counter([*targets, *(parent for ref in stages for parent in graph.nodes[ref].parents)])
    runtime = Runtime(store, threads)
    with threadpool_limits(1):  # as in the recipe's jobs, so that sums run in the same order
        for ref in stages:
            with collected_caveats() as store.noted[ref]:
                store.values[ref] = graph.nodes[ref].stage.run(runtime)
            for parent in graph.nodes[ref].parents:
                readers[parent] -= 1
                if not readers[parent]:
                    del store.values[parent]
    return store
