"""The models of one shard of target or cohort speakers."""

from dataclasses import dataclass
from itertools import islice

from locutor.arrays import Array
from locutor.engine.stage import Demand, Ref, Runtime, Stage
from locutor.engine.views import FittedLinks, View
from locutor.methods.registry import name_of
from locutor.pipeline.scoring import Enrolled, Scoring


@dataclass(frozen=True)
class Enrol(Stage[Enrolled]):
    scorer: FittedLinks
    copies: tuple[View, ...]  # each streams the utterances of one model after another
    sizes: Ref[Array]  # how many each model has

    @property
    def demand(self) -> Demand:
        step, cost = self.scorer.links[-1].step, sum(view.seconds for view in self.copies)
        return Demand("enrol", name_of(step), cost, memory_mb=step.memory_mb, neighbours=self.copies[-1].origin)

    def run(self, runtime: Runtime) -> Enrolled:
        streams, sizes = [view.read(runtime) for view in self.copies], runtime.store.load(self.sizes)
        speakers = ([each for stream in streams for each in islice(stream, size)] for size in sizes)
        return Scoring.prepare(self.scorer.links, self.scorer.arrays(runtime.store)).enrol(speakers, len(streams))
