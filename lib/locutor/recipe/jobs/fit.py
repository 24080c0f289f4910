"""Fit one step, such as the UBM or a subspace, to background speech."""

from collections.abc import Iterator

from locutor.methods.facts import Observation
from locutor.methods.step import Background
from locutor.recipe.store import Output, Spec, read_arrays, unpack
from locutor.recipe.views import View, chain_of


def run(spec: Spec, threads: int) -> Output:
    copies, rows = [View(view) for view in spec["views"]], read_arrays(spec["rows"])["rows"]

    def stream() -> Iterator[Observation]:
        for copy in copies:
            yield from copy.read(rows)

    return Output(unpack(spec["step"]).fit(Background(stream, chain_of(spec["shared"]).shared, threads)))
