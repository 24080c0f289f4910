"""Snakemake's jobs as the Snakefile sees them. It imports nothing heavy, since every job on a cluster reads it."""

import json
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from locutor.files import write_text
from locutor.sources import PACKAGE

FOLDER = Path("exp/jobs")
SCHEDULE = FOLDER / "schedule.json"  # one is enough, since only one run works in a folder
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
# Otherwise glibc gives each utterance's arrays back to the system, which must clear them again for the next.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}


@dataclass(frozen=True)
class Job:
    """A batch of stages of one rule. Its files are `exp/jobs/<rule>/<batch>` with the suffixes .job, .log and .done."""

    parents: list[str]
    threads: int
    mem_mb: int
    runtime: int  # minutes


@dataclass(frozen=True)
class Schedule:
    jobs: Mapping[str, Job]  # by `<rule>/<batch>`
    width: int  # the jobs that it was cut for running at once
    results: list[str] = field(default_factory=list)  # the experiments' folders, for Snakemake's own report

    def inputs(self, rule: str) -> Callable[[Any], list[str]]:
        return lambda wildcards: list(map(marker, self.jobs[f"{rule}/{wildcards.batch}"].parents))

    def request(self, rule: str, resource: str) -> Callable[[Any], int]:
        return lambda wildcards: getattr(self.jobs[f"{rule}/{wildcards.batch}"], resource)

    def last(self) -> list[str]:
        """The markers of the jobs that no other waits for."""
        awaited = {parent for job in self.jobs.values() for parent in job.parents}
        return [marker(name) for name in self.jobs if name not in awaited]

    def finished_files(self) -> Iterator[tuple[Path, str]]:
        """The main results that exist, each with its kind."""
        for folder in map(Path, self.results):
            yield from ((path, "figure") for path in sorted(folder.glob("*.png")))
            yield from ((path, "metrics") for path in folder.glob("metrics.tsv"))
        yield from ((path, "page") for folder in self.results[:1] for path in Path(folder).parent.glob("report.html"))

    def save(self) -> None:
        write_text(SCHEDULE, json.dumps(asdict(self)))

    @classmethod
    def load(cls) -> Self:
        saved = json.loads(SCHEDULE.read_bytes())
        return cls({name: Job(**job) for name, job in saved["jobs"].items()}, saved["width"], saved["results"])


def marker(job: str) -> str:
    """The empty file that Snakemake waits for. It deletes a job's outputs, so results themselves are never these."""
    return f"{FOLDER}/{job}.done"


def job_environment() -> dict[str, str]:
    """BLAS gets one thread. Jobs that have more use them on fixed chunks, so results never depend on the cores."""
    return dict.fromkeys(THREAD_VARIABLES, "1") | KEEP_MEMORY | {"PYTHONUNBUFFERED": "1"}


def job_command(use_conda: bool) -> Callable[[Any], str]:
    """The start of every rule's shell command. It comes from a function, so that braces in it are no wildcards."""
    variables = [f"{name}={value}" for name, value in job_environment().items()]
    search_path = f'PYTHONPATH={shlex.quote(str(PACKAGE.parent))}"${{PYTHONPATH:+:$PYTHONPATH}}"'
    words = [*variables, "python" if use_conda else sys.executable, "-P", "-m", "locutor.engine.worker"]
    return lambda wildcards: f"env {search_path} {shlex.join(words)}"
