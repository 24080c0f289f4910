"""Features, statistics or vectors of some utterances."""

from collections.abc import Sequence
from dataclasses import dataclass

from locutor.engine.stage import Demand, Runtime, Stage
from locutor.engine.views import View
from locutor.methods.facts import Observation


@dataclass(frozen=True)
class Extract(Stage[Sequence[Observation]]):
    rule: str
    label: str
    view: View

    @property
    def demand(self) -> Demand:
        view = self.view
        return Demand(self.rule, self.label, view.seconds, memory_mb=max(view.memory_mb, 2000), neighbours=view.origin)

    def run(self, runtime: Runtime) -> Sequence[Observation]:
        return list(self.view.read(runtime))
