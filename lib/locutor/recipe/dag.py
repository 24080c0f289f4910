"""The plan as the Snakefile sees it: which files each job waits for."""

import fcntl
import json
import os
import shlex
import sys
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from locutor.errors import Refusal
from locutor.files import write_if_changed
from locutor.recipe.home import PACKAGE

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


@dataclass(frozen=True)
class Dag:
    name: str
    experiments: Mapping[str, str]  # the folder of each one's final scores
    parents: Mapping[str, list[str]]

    def inputs(self, rule: str) -> Callable[[Any], list[str]]:
        return lambda wildcards: [f"{parent}/done.json" for parent in self.parents[f"exp/{rule}/{wildcards.stage}"]]

    def scores(self, wildcards: Any) -> str:
        return f"{self.experiments[wildcards.experiment]}/done.json"

    def save(self) -> Path:
        write_if_changed(path := Path(f"exp/plans/{self.name}/dag"), json.dumps(asdict(self)))
        return path

    @classmethod
    def of(cls, config: Mapping[str, Any], is_main_process: bool) -> "Dag":
        """The launcher has planned already. Under plain `snakemake`, the plan is made here."""
        if "planned" in config:
            return cls(**json.loads(Path(config["planned"]).read_bytes()))
        from locutor.recipe.config import Config
        from locutor.recipe.plan import Plan

        try:
            if is_main_process:
                lock_folder()
            return Plan(Config.of(config)).write("snakemake")
        except Refusal as refusal:
            print(f"locutor: {refusal}", file=sys.stderr, flush=True)
            os._exit(2)  # Snakemake would wrap an exception in a traceback


@cache
def lock_folder() -> int:
    """Exclude other runs until this process ends. The system frees the lock however it ends, so none is ever stale."""
    Path("exp").mkdir(exist_ok=True)
    lock = os.open("exp/lock", os.O_CREAT | os.O_RDWR)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise Refusal("another run is at work in this folder. Wait for it to end, or use another folder.") from None
    return lock


def job_environment() -> dict[str, str]:
    """BLAS gets one thread. Jobs that have more use them on fixed chunks, so results never depend on the cores."""
    return dict.fromkeys(THREAD_VARIABLES, "1") | {"PYTHONPATH": str(PACKAGE.parent)}


def job_command(use_conda: bool) -> Callable[[Any], str]:
    """The start of every rule's shell command. It comes from a function, so that braces in it are no wildcards."""
    variables = (f"{name}={value}" for name, value in job_environment().items())
    words = ["env", *variables, "python" if use_conda else sys.executable, "-m", "locutor.recipe.job"]
    return lambda wildcards: shlex.join(words)
