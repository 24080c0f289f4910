"""Cutting a graph into few jobs, so that Snakemake's cost for each job does not matter."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from locutor.engine.cache import Cache
from locutor.engine.fingerprints import digest
from locutor.engine.graph import Graph
from locutor.engine.jobs import FOLDER, Job, Schedule, marker
from locutor.engine.sets import cuts
from locutor.engine.stage import RULES, Ref
from locutor.engine.worker import Batch, Snapshot
from locutor.files import write_text

SMALLEST_JOB = 1000  # in cost: less work than this does not repay starting a process
LARGE_JOB = 100_000  # work beyond this is cut finer than the cores, so that none waits long for the last job
JOBS_PER_CORE = 4
SLOWEST = 10  # times real time, for a cluster's time limit
MOST_MINUTES = 24 * 60
JOB_FILE = re.compile(r"[0-9a-f]{12}\.(job|log|done)")


@dataclass(frozen=True)
class Execution:
    """How a graph is to be run."""

    width: int  # the jobs that can run at once
    plugins: Sequence[Path] = ()
    force: bool = False  # a job that Snakemake starts also redoes its finished stages


def write_jobs(
    graph: Graph, targets: Collection[Ref[Any]], execution: Execution, results: Sequence[str] = ()
) -> tuple[Schedule, list[Ref[Any]]]:
    """Write all that Snakemake and its jobs read. Returns the schedule, and the stages that are not in the cache.

    The batches do not depend on what is finished, so that Snakemake's graphs and reports always show the whole run.
    """
    cache, stages = Cache(), graph.stages(targets)
    pending = _unfinished(graph, stages, cache)
    _write_inputs(graph, targets, pending, cache)
    _remove_earlier_jobs()
    jobs, owners, finished = dict[str, Job](), dict[Ref[Any], str](), set[str]()
    for wave in _waves(graph, stages):
        batches = _divided(graph, wave, execution.width)
        for refs in batches:
            name = f"{refs[0].rule}/{digest(repr(refs))}"
            owners |= dict.fromkeys(refs, name)
            parents = {owners[parent] for ref in refs for parent in graph.nodes[ref].parents if parent in owners}
            if pending.isdisjoint(refs):
                finished.add(name)
                parents &= finished  # or Snakemake would start it again after them
                write_text(Path(marker(name)), "")
            _batch(graph, [ref for ref in refs if ref in pending or execution.force], execution).save(name)
            jobs[name] = _job(graph, refs, sorted(parents), max(execution.width // len(batches), 1))
    (schedule := Schedule(jobs, execution.width, list(results))).save()
    return schedule, [ref for ref in stages if ref in pending]


def _unfinished(graph: Graph, stages: Sequence[Ref[Any]], cache: Cache) -> set[Ref[Any]]:
    """Those that are absent, those whose files outside the cache are gone, and those that read such files."""
    absent = {ref for ref in stages if not cache.has(ref)}
    damaged = {x for x in stages if x not in absent and not graph.nodes[x].stage.is_intact(partial(cache.load, x))}
    return absent | damaged | {ref for ref in stages if not damaged.isdisjoint(graph.nodes[ref].parents)}


def _write_inputs(graph: Graph, targets: Collection[Ref[Any]], pending: set[Ref[Any]], cache: Cache) -> None:
    for ref in graph.lineage(targets):
        if ref in graph.given and not cache.has(ref):
            cache.save(ref, graph.given[ref])
        elif ref in pending:
            for leftover in (cache.folder(ref) / "done.json", *cache.folder(ref).glob(".partial-*")):
                leftover.unlink(missing_ok=True)
            write_text(cache.folder(ref) / "stage.json", graph.nodes[ref].description.text)


def _remove_earlier_jobs() -> None:
    for path in FOLDER.glob("*/*"):
        if path.parent.name in RULES and JOB_FILE.fullmatch(path.name):
            path.unlink()


def _waves(graph: Graph, stages: Sequence[Ref[Any]]) -> Iterator[list[Ref[Any]]]:
    """Each wave is all the ready stages of the earliest rule that has any."""
    waiting = {ref: graph.nodes[ref].parents & graph.nodes.keys() for ref in stages}
    while waiting:
        ready = [ref for ref, parents in waiting.items() if waiting.keys().isdisjoint(parents)]
        rule = min((ref.rule for ref in ready), key=RULES.index)
        yield (wave := [ref for ref in ready if ref.rule == rule])
        for ref in wave:
            del waiting[ref]


def _divided(graph: Graph, wave: Sequence[Ref[Any]], width: int) -> list[list[Ref[Any]]]:
    """Batches of about equal cost, in which stages that share work follow one another."""
    ordered = sorted(wave, key=lambda ref: (graph.nodes[ref].demand.neighbours, digest(ref.name)))
    costs = np.array([graph.nodes[ref].demand.cost + 1 for ref in ordered], float)
    count = max(
        min(width, costs.sum() // SMALLEST_JOB), min(JOBS_PER_CORE, costs.sum() / width // LARGE_JOB) * width, 1
    )
    if count >= len(ordered):
        return [[ref] for ref in ordered]
    return [ordered[first:last] for first, last in cuts(costs * count / costs.sum())]


def _job(graph: Graph, refs: Sequence[Ref[Any]], parents: list[str], cores: int) -> Job:
    demands = [graph.nodes[ref].demand for ref in refs]
    minutes = min(60 + math.ceil(sum(each.cost for each in demands) / SLOWEST / 60), MOST_MINUTES)
    threads = min(max(each.threads for each in demands), cores)
    return Job(parents, threads, max(each.memory_mb for each in demands), minutes)


def _batch(graph: Graph, refs: Sequence[Ref[Any]], execution: Execution) -> Batch:
    nodes = [graph.nodes[ref] for ref in refs]
    files = {file for group in {x for node in nodes for x in (node.sources, node.description.files)} for file in group}
    signatures = {file: graph.fingerprints.signatures[file] for file in files}
    snapshot = Snapshot(signatures, {} if graph.environment else graph.fingerprints.versions)
    return Batch(execution.plugins, snapshot, [(ref, node.stage) for ref, node in zip(refs, nodes, strict=True)])
