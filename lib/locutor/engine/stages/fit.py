"""Fitting one step, such as the UBM or a subspace, to background speech."""

from collections.abc import Iterator
from dataclasses import dataclass

from locutor.arrays import Arrays
from locutor.engine.stage import Demand, Runtime, Stage
from locutor.engine.views import FittedLinks, View
from locutor.methods.facts import Observation
from locutor.methods.registry import name_of
from locutor.methods.step import Background, Step

PASSES = 3  # fitting costs about as much as this many passes of a front end


@dataclass(frozen=True)
class Fit(Stage[Arrays]):
    step: Step
    copies: tuple[View, ...]
    shared: FittedLinks  # the steps whose models it reads

    @property
    def demand(self) -> Demand:
        step, cost = self.step, PASSES * sum(view.seconds for view in self.copies)
        return Demand(step.fit_rule, name_of(step), cost, step.fit_threads, 2 * step.memory_mb, self.copies[0].origin)

    def run(self, runtime: Runtime) -> Arrays:
        readers = [view.reader(runtime) for view in self.copies]

        def stream() -> Iterator[Observation]:
            return (observation for read in readers for observation in read())

        return self.step.fit(Background(stream, self.shared.chain(runtime.store).shared, runtime.threads))
