"""The stages of a run. Equal stages are one stage, and a cached value is reused only under an equal fingerprint."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from locutor.engine.fingerprints import Description, Fingerprints, digest
from locutor.engine.stage import LISTS, Demand, Ref, Stage

T = TypeVar("T")


@dataclass(frozen=True)
class Node:
    stage: Stage[Any]
    demand: Demand
    description: Description
    sources: frozenset[Path]

    @property
    def parents(self) -> frozenset[Ref[Any]]:
        return self.description.parents


@dataclass
class Graph:
    environment: str = ""  # describes the libraries, where the jobs do not run with this process's own
    nodes: dict[Ref[Any], Node] = field(default_factory=dict)  # parents come before their children
    given: dict[Ref[Any], Any] = field(default_factory=dict)
    fingerprints: Fingerprints = field(default_factory=Fingerprints)

    def add(self, stage: Stage[T]) -> Ref[T]:
        description, demand = self.fingerprints.describe(stage), stage.demand
        code, sources = self.fingerprints.code(description.modules)
        label = re.sub(r"[^A-Za-z0-9_.-]+", "-", demand.label)[:60]
        ref: Ref[T] = Ref(demand.rule, f"{label}-{digest(description.text + code + self.environment)}")
        self.nodes.setdefault(ref, Node(stage, demand, description, sources))
        return ref

    def give(self, label: str, value: T, content: str | None = None) -> Ref[T]:
        """A long list that stages share, named by its content. `content` may stand in for its description."""
        ref: Ref[T] = Ref(LISTS, f"{label}-{digest(content or Fingerprints().describe(value).text)}")
        self.given.setdefault(ref, value)
        return ref

    def lineage(self, targets: Iterable[Ref[Any]]) -> list[Ref[Any]]:
        """The targets and all their ancestors, with parents first."""
        found, pending = set(), list(targets)
        while pending:
            if (ref := pending.pop()) not in found:
                found.add(ref)
                pending += self.nodes[ref].parents if ref in self.nodes else ()
        return [ref for ref in (*self.given, *self.nodes) if ref in found]

    def stages(self, targets: Iterable[Ref[Any]]) -> list[Ref[Any]]:
        """The part of the lineage that has to be computed."""
        return [ref for ref in self.lineage(targets) if ref in self.nodes]
