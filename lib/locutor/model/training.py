"""The stages that a usable system needs, and packing them once they are finished. Nothing is trained here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from threadpoolctl import threadpool_limits

from locutor.arrays import Arrays, concatenate
from locutor.engine.planner import Planner
from locutor.engine.stage import Ref, Runtime, Store
from locutor.engine.stages.normalise import Blocks, enrolled_labels, matrix
from locutor.engine.views import View
from locutor.errors import Refusal
from locutor.methods.facts import label_table, labels_of
from locutor.methods.registry import parse_methods
from locutor.methods.slots import SLOTS
from locutor.methods.step import Unavailable
from locutor.model.portability import check_portable
from locutor.model.trained import TrainedSystem
from locutor.model.verifier import CohortData, Verifier
from locutor.pipeline.routes import Pipeline
from locutor.pipeline.scoring import Enrolled
from locutor.pipeline.system import Corruptions, System

SAME_SESSION = "The calibration was trained on same-session trials, so its ratios are likely to be overconfident."
SYNTHETIC = "This system was trained on synthetic voices, and its scores say little about real speech."


def calibrated(system: System, planner: Planner) -> System:
    """With its own calibration or else the usual one, if the corpus has development trials."""
    wanted = system.slots["calibration"] or parse_methods(SLOTS["calibration"], "logistic", "calibration")
    return replace(system, slots={**system.slots, "calibration": wanted if len(planner.sets) > 1 else ()})


@dataclass(frozen=True)
class MemberParts:
    """What one member of a fusion, or the system alone, takes from the graph."""

    pipeline: Pipeline  # for speech as it comes
    fitted: dict[str, Ref[Arrays]]
    cohort_models: tuple[Ref[Enrolled], ...] = ()
    cohort_utterances: Sequence[View] = ()
    cohort_scores: Blocks = ()

    def packed(self, store: Store) -> Verifier:
        utterances = [each for view in self.cohort_utterances for each in view.read(Runtime(store))]
        cohort = CohortData(
            models=concatenate([store.load(ref).arrays for ref in self.cohort_models]) if self.cohort_models else {},
            model_labels=enrolled_labels(store, self.cohort_models),
            tests=utterances.copy,
            test_labels=label_table(map(labels_of, utterances)),
            zt=matrix(store, self.cohort_scores) if self.cohort_scores else None,
        )
        return Verifier(self.pipeline, {place: store.load(ref) for place, ref in self.fitted.items()}, cohort)


@dataclass(frozen=True)
class Training:
    planner: Planner
    system: System
    members: tuple[MemberParts, ...]
    calibration: Ref[Arrays] | None

    @classmethod
    def plan(cls, planner: Planner, system: System, condition: Corruptions, portable: bool = False) -> Self:
        """With `portable`, a system that could not work on new recordings elsewhere is refused."""
        try:
            planner.check(system, condition)
            for pipeline in planner.pipelines(system, condition) if portable else ():
                check_portable(replace(pipeline, condition={}))
            members = tuple(_member_parts(planner, each) for each in planner.pipelines(system, condition))
            return cls(planner, system, members, planner.calibration(system, condition) if system.calibrator else None)
        except Unavailable as absence:
            raise Refusal(str(absence)) from None

    def targets(self) -> list[Ref[Any]]:
        return [*self._own_targets(), *filter(None, [self.calibration])]

    def packed(self, store: Store, corpus: str, synthetic: bool, notes: Sequence[str] = ()) -> TrainedSystem:
        with threadpool_limits(1):  # as in the recipe's jobs, so that the arrays are the same to the last bit
            verifiers = tuple(member.packed(store) for member in self.members)
        applies = {
            SYNTHETIC: synthetic,
            SAME_SESSION: self.calibration and self.planner.folds_same_session,
        }
        caveats = store.caveats(self.planner.graph.stages(self._own_targets()))  # a fold's do not concern this system
        told = (*(note for note, holds in applies.items() if holds), *notes, *caveats)
        calibration = store.load(self.calibration) if self.calibration else None
        return TrainedSystem(self.system, verifiers, calibration, corpus, told)

    def _own_targets(self) -> list[Ref[Any]]:
        needed = [(x.fitted, x.cohort_models, x.cohort_utterances, x.cohort_scores) for x in self.members]
        return sorted(self.planner.graph.fingerprints.describe(needed).parents, key=str)


def _member_parts(planner: Planner, pipeline: Pipeline) -> MemberParts:
    stages = planner.member(pipeline, planner.sets[0])
    as_it_comes = replace(pipeline, condition={})
    if not (norm := pipeline.system.norm):
        return MemberParts(as_it_comes, stages.fitted)
    cohort = stages.cohort_models(norm), stages.cohort_utterances(norm), stages.cohort_scores(norm)
    return MemberParts(as_it_comes, stages.fitted, *cohort)
