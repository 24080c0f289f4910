"""The launcher behind `./run.sh` and `locutor run`: plan, run Snakemake, and show progress and results."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from locutor.errors import Refusal
from locutor.files import write_if_changed
from locutor.recipe.arguments import ELSEWHERE, INFORMATIVE, Arguments
from locutor.recipe.dag import Dag, lock_folder
from locutor.recipe.home import HOME
from locutor.recipe.nursery import nursery

LOG = Path("exp/snakemake.log")


def launch(words: Sequence[str], program: str) -> int:
    arguments = Arguments.parse(words)
    lock_folder()
    if "benchmark" in arguments.options:
        from locutor.benchmark.run import run_benchmark

        return run_benchmark(arguments.settings)
    with ExitStack() as stack:
        environment = {} if arguments.has(ELSEWHERE | INFORMATIVE) else stack.enter_context(nursery())
        from locutor.recipe.config import Config  # the nursery starts while these are imported
        from locutor.recipe.plan import Plan
        from locutor.report.headline import headline

        plan = Plan(Config.of(arguments.settings))
        dag = plan.write(shlex.join([*program.split(), *words]))
        for name, expansion in plan.expansions.items():
            for note in expansion.notes:
                print(f"{name}: {note}", file=sys.stderr)
        if arguments.has(INFORMATIVE):
            return _start(dag, arguments.options, environment).wait()
        run_dag(dag, arguments.options, environment)
    if (page := Path("results", dag.name, "report.html")).exists():
        Console().print(headline(page.parent, list(dag.experiments)))
        print(f"Report: {page}")
    return 0


def run_dag(dag: Dag, options: Sequence[str], environment: Mapping[str, str]) -> None:
    """Run Snakemake out of sight, counting the finished stages. A failure is refused in its jobs' own words."""
    pending = _unfinished(list(dag.parents))
    total, columns = len(pending), ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with LOG.open("w") as log, Progress(*columns, console=Console(stderr=True), disable=not total) as progress:
        task = progress.add_task("Stages", total=total)
        with _start(dag, options, environment, log.fileno()) as snakemake:
            while snakemake.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    snakemake.wait(timeout=0.5)
                pending = _unfinished(pending)
                progress.update(task, completed=total - len(pending))
    if snakemake.returncode:
        raise Refusal(f"the run failed. The same command resumes it, and Snakemake's log is {LOG}.\n{_causes(dag)}")


def _unfinished(folders: list[str]) -> list[str]:
    return [folder for folder in folders if not Path(folder, "done.json").exists()]


def _causes(dag: Dag) -> str:
    """What the failed jobs wrote, each cause once, or else the end of Snakemake's own log."""
    logs = [*(Path(folder, "log") for folder in dag.parents), *Path("exp/plans", dag.name).glob("*.log")]
    told = LOG.read_text(encoding="utf-8")
    causes = {log.read_text(encoding="utf-8"): log for log in logs if log.exists() and log.as_posix() in told}
    return "\n".join([f"{log}: {cause}" for cause, log in causes.items() if cause] or told.splitlines()[-25:])


def _start(
    dag: Dag, options: Sequence[str], environment: Mapping[str, str], output: int | None = None
) -> subprocess.Popen[bytes]:
    configfile = Path(f"exp/plans/{dag.name}/config")
    write_if_changed(configfile, json.dumps({"planned": dag.save().as_posix()}))
    has_cores = any(word.startswith(("-c", "--cores", "-j", "--jobs", "--profile")) for word in options)
    if "{" in str(Path.cwd()) and {"-n", "--dry-run", "--dryrun"}.intersection(options):
        options = ["--persistence-backend", "db", *options]  # the default looks for locks with the path as a pattern
    command = [
        *(sys.executable, "-m", "snakemake", "--configfile", str(configfile)),
        *("--snakefile", str(HOME / "Snakefile")),  # ends the list of config files, which would swallow a target
        *(() if has_cores else ("--cores", "all")),
        *options,
    ]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return subprocess.Popen(command, env={**os.environ, **environment, "PATH": path}, stdout=output, stderr=output)
