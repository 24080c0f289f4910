"""The launcher behind `./run.sh` and `locutor run`: plan, run Snakemake, and show progress and results."""

import argparse
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from locutor.errors import Refusal
from locutor.files import write_if_changed
from locutor.recipe.config import Config, merged, parse_assignment, read_settings
from locutor.recipe.dag import Dag, lock_folder
from locutor.recipe.home import HOME
from locutor.recipe.plan import Plan
from locutor.report.headline import headline

LOG = Path("exp/snakemake.log")
# With one of these, what Snakemake has to say is the point.
INFORMATIVE = {
    *("-n", "--dry-run", "--dryrun", "--dag", "--rulegraph", "--filegraph", "--lint", "--report", "--summary", "-S"),
    *("--list", "-l", "--list-rules", "--verbose", "-p", "--printshellcmds", "--version", "--conda-create-envs-only"),
}


def read_arguments(arguments: Sequence[str]) -> tuple[dict[str, Any], list[str]]:
    """The settings, from `./config.yaml`, each `--configfile` and each `--config` in turn, and the rest."""
    parser = argparse.ArgumentParser("locutor run", add_help=False, allow_abbrev=False)
    parser.add_argument("--config", "-C", nargs="*", action="extend", default=[])
    parser.add_argument("--configfile", "--configfiles", nargs="+", action="extend", default=[], type=Path)
    known, rest = parser.parse_known_args(arguments)
    targets = [
        word for word in known.config if "=" not in word and (word in ("all", "benchmark") or "results/" in word)
    ]
    files = [*filter(Path.is_file, [Path("config.yaml")]), *known.configfile]
    layers = [*map(read_settings, files), *(parse_assignment(word) for word in known.config if word not in targets)]
    return reduce(merged, layers, dict[str, Any]()), [*targets, *rest]


def launch(arguments: Sequence[str], program: str) -> int:
    settings, rest = read_arguments(arguments)
    config = Config.of(settings)
    lock_folder()
    if "benchmark" in rest:
        from locutor.benchmark.run import run_benchmark

        return run_benchmark(config)
    plan = Plan(config)
    dag = plan.write(shlex.join([program, *arguments]))
    for name, expansion in plan.expansions.items():
        for note in expansion.notes:
            print(f"{name}: {note}", file=sys.stderr)
    if INFORMATIVE.intersection(word.split("=")[0] for word in rest):
        return subprocess.run(_command(dag, rest)).returncode
    run_dag(dag, rest)
    folder = Path("results", dag.name)
    if (folder / "report.html").exists():
        Console().print(headline(folder, list(dag.experiments)))
        print(f"Report: {folder / 'report.html'}")
    return 0


def run_dag(dag: Dag, options: Sequence[str]) -> None:
    """Run Snakemake out of sight, counting the finished stages. A failure is refused with its jobs' own words."""
    pending = _unfinished(list(dag.parents))
    total, columns = len(pending), ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with LOG.open("w") as log, Progress(*columns, console=Console(stderr=True), disable=not total) as progress:
        task = progress.add_task("Stages", total=total)
        with subprocess.Popen(_command(dag, options), stdout=log, stderr=log) as snakemake:
            while _still_running(snakemake):
                pending = _unfinished(pending)
                progress.update(task, completed=total - len(pending), description="Stages" if pending else "Reports")
        progress.update(task, completed=total - len(_unfinished(pending)), description="Stages")
    if snakemake.returncode:
        raise Refusal(f"the run failed. The same command resumes it; Snakemake's log is {LOG}.\n{_causes(dag)}")


def _still_running(process: subprocess.Popen[bytes]) -> bool:
    try:
        process.wait(timeout=0.5)
    except subprocess.TimeoutExpired:
        return True
    return False


def _unfinished(folders: list[str]) -> list[str]:
    return [folder for folder in folders if not Path(folder, "done.json").exists()]


def _causes(dag: Dag) -> str:
    logs = [*(Path(folder, "log") for folder in dag.parents), *Path("exp/plans", dag.name).glob("*.log")]
    causes = {log.read_text(encoding="utf-8"): log for log in logs if log.exists() and log.stat().st_size}
    told = [
        f"{log.parent if log.name == 'log' else log.stem}: {cause}"
        for cause, log in causes.items()
        if str(log) in LOG.read_text(encoding="utf-8")
    ]
    return "\n".join(told or LOG.read_text(encoding="utf-8").splitlines()[-25:])


def _command(dag: Dag, options: Sequence[str]) -> list[str]:
    write_if_changed(configfile := Path(f"exp/plans/{dag.name}/config"), json.dumps({"planned": dag.save().as_posix()}))
    options = [
        str(HOME / "workflow/profiles" / word) if before == "--profile" and word == "slurm" else word
        for before, word in zip(["", *options], options, strict=False)
    ]
    cores = (
        []
        if any(word.startswith(("-c", "--cores", "-j", "--jobs", "--profile")) for word in options)
        else ["--cores", "all"]
    )
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return [
        *(
            sys.executable,
            "-m",
            "snakemake",
            "--snakefile",
            str(HOME / "Snakefile"),
            "--configfile",
            str(configfile),
            *cores,
        ),
        *("--scheduler", "greedy", "--rerun-triggers", "mtime", "--rerun-incomplete", "--nolock", *options),
    ]
