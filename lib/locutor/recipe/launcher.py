"""Running a graph through Snakemake, with its progress and its jobs' own messages on the terminal."""

import os
import signal
import subprocess
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from locutor.engine.batching import Execution, write_jobs
from locutor.engine.cache import EXP, Cache, lock_cache
from locutor.engine.graph import Graph
from locutor.engine.jobs import FOLDER
from locutor.engine.stage import Ref
from locutor.errors import Refusal
from locutor.methods.plugins.loading import load_plugins
from locutor.progress import progress
from locutor.recipe.arguments import CONDA, DRY_RUN, FORCING, INFORMATIVE, VERBOSE, Arguments
from locutor.recipe.config_files import HOME

LOG = EXP / "snakemake.log"
POLL_SECONDS = 0.5
PATIENCE_SECONDS = 60  # for Snakemake to cancel its jobs on a cluster


def new_graph(use_conda: bool) -> Graph:
    return Graph((HOME / "envs" / "locutor.yaml").read_text(encoding="utf-8") if use_conda else "")


def graph_for(arguments: Arguments) -> Graph:
    return new_graph(arguments.has(CONDA))


def launch(graph: Graph, targets: Collection[Ref[Any]], arguments: Arguments, results: Sequence[str] = ()) -> int:
    """Compute the targets, unless the cache has them. Returns Snakemake's status where it was only asked to inform."""
    execution = Execution(
        arguments.width, load_plugins(arguments.settings.get("plugins") or ()), arguments.has(FORCING)
    )
    schedule, pending = write_jobs(graph, targets, execution, results)
    if arguments.has(DRY_RUN):
        print(f"{len(pending):,} of {len(graph.stages(targets)):,} stages are to be computed.", flush=True)
    if arguments.has(INFORMATIVE | VERBOSE):
        with _snakemake(arguments, None) as process:
            status = process.wait()
        if status and not arguments.has(INFORMATIVE):
            raise Refusal("the run failed. The same command resumes it.")
        return status
    if pending or execution.force:
        _run_quietly(arguments, pending, _JobLogs([FOLDER / f"{job}.log" for job in schedule.jobs]))
    return 0


@dataclass
class _JobLogs:
    """Passes on what the jobs write, such as warnings and tracebacks, wherever they run."""

    paths: Sequence[Path]
    shown: dict[Path, int] = field(default_factory=dict)  # bytes

    def relay(self) -> None:
        for path in filter(Path.exists, self.paths):
            with path.open("rb") as file:
                file.seek(self.shown.get(path, 0))
                if lines := b"".join(file.read().rpartition(b"\n")[:2]):
                    print(lines.decode(errors="replace"), end="", file=sys.stderr, flush=True)
                    self.shown[path] = self.shown.get(path, 0) + len(lines)

    def explain_failure(self) -> bool:
        return any(not path.with_suffix(".done").exists() for path in self.shown)


def _run_quietly(arguments: Arguments, pending: Sequence[Ref[Any]], logs: _JobLogs) -> None:
    waiting = [Cache().folder(ref) / "done.json" for ref in pending]
    with (
        LOG.open("w") as log,
        progress(f"Computing {len(pending):,} stages") as show,
        _snakemake(arguments, log.fileno()) as process,
    ):
        while process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(POLL_SECONDS)
            waiting = [path for path in waiting if not path.exists()]
            logs.relay()
            show(len(pending) - len(waiting), len(pending))
    if process.returncode:
        ending = [] if logs.explain_failure() else LOG.read_text(encoding="utf-8", errors="replace").splitlines()[-25:]
        raise Refusal(
            "\n".join([f"the run failed. The same command resumes it, and Snakemake's log is {LOG}.", *ending])
        )


@contextmanager
def _snakemake(arguments: Arguments, output: int | None) -> Iterator[subprocess.Popen[bytes]]:
    """Snakemake holds the lock too, so that no second run starts even if this process alone is killed outright."""
    options = arguments.options
    if "{" in str(Path.cwd()) and arguments.has(DRY_RUN):
        options = ["--persistence-backend", "db", *options]  # the default looks for locks with the path as a pattern
    command = [
        *(sys.executable, "-P", "-m", "snakemake", "--config", "planned=yes"),
        *("--snakefile", str(HOME / "Snakefile")),  # ends the list of settings, which would swallow a target
        *(() if arguments.cores or arguments.has({"--profile"}) else ("--cores", "all")),
        *options,
    ]
    environment = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    with subprocess.Popen(command, env=environment, stdout=output, stderr=output, pass_fds=[lock_cache()]) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                _stop(process)


def _stop(process: subprocess.Popen[bytes]) -> None:
    """The launcher was interrupted. Snakemake starts no more jobs on SIGTERM, and cancels a cluster's on SIGINT."""
    import psutil

    jobs = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(signal.SIGTERM)
    process.send_signal(signal.SIGINT)
    for job in jobs:
        with suppress(psutil.NoSuchProcess):
            job.terminate()
    try:
        process.wait(PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
