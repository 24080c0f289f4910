"""Doing the work that a stage's spec describes."""

import importlib
import sys
import traceback
import warnings
from pathlib import Path

from locutor.errors import Caveat, Refusal
from locutor.recipe.store import read_json, save


def run(target: str, threads: int) -> None:
    """`target` is a stage's folder, or the plan file of a job that writes under `results/`."""
    spec = read_json(target if target.endswith(".json") else f"{target}/stage.json")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", Caveat)
        output = importlib.import_module(f"locutor.recipe.jobs.{spec['job']}").run(spec, threads)
    for warning in caught:
        print(f"{target}: {warning.category.__name__}: {warning.message}", file=sys.stderr)
    if output is not None:
        save(target, output, (str(each.message) for each in caught if each.category is Caveat))


def run_logged(target: str, threads: str, log: str) -> int:
    """An exit status. The cause of a failure goes to the terminal and to `log`."""
    try:
        run(target, int(threads))
    except Exception as error:
        cause = str(error) if isinstance(error, Refusal | OSError) else traceback.format_exc()
        print(f"locutor: {target} failed: {cause}", file=sys.stderr, flush=True)
        Path(log).write_text(cause, encoding="utf-8")
        return 1
    return 0
