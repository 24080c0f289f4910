"""The page that gathers a results folder."""

from pathlib import Path

from locutor.recipe.store import Spec
from locutor.report.page import write_page


def run(spec: Spec, threads: int) -> None:
    write_page(Path(spec["folder"]), spec["corpus"], spec["summary"], spec["notes"], spec["provenance"])
