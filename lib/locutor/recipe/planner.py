"""Turning the rows of experiments into stages. It asks steps what they need and give, and names no method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from locutor.errors import Refusal
from locutor.methods.step import Resources
from locutor.pipeline.routes import MissingLabel, Pipeline
from locutor.pipeline.system import Copy, System
from locutor.recipe.config import Config
from locutor.recipe.rows import Variant
from locutor.recipe.sets import Sets
from locutor.recipe.stage import Stages
from locutor.recipe.staging import Staging
from locutor.recipe.store import Spec, pack

Corruptions = Mapping[str, Copy]


@dataclass
class Planner:
    """Plans rows on one protocol, whose `sets` are the evaluation's and then each development fold's."""

    config: Config
    stages: Stages
    sets: Sequence[Sets]
    _stagings: dict[Any, Staging] = field(default_factory=dict)

    @cached_property
    def rate(self) -> int:
        return min(each.rate for each in self._utterances)

    @cached_property
    def labels(self) -> set[str]:
        """The manifest's columns that every utterance fills."""
        return set.intersection(
            *({key for key, value in each.labels.items() if value != ""} for each in self._utterances)
        )

    def reported(self, split: str) -> Sequence[Sets]:
        return self.sets[:1] if split == "evaluation" else self.folds("split: development")

    def folds(self, purpose: str) -> Sequence[Sets]:
        if len(self.sets) < 3:
            speakers = len({each.speaker for each in self.sets[0].background})
            raise Refusal(f"{purpose} needs development trials, and {speakers} background speakers give too few.")
        return self.sets[1:]

    def check(self, variant: Variant, corruptions: Corruptions) -> None:
        for part in variant.system.parts:
            pipeline = self._pipeline(variant.system, part, corruptions, self.sets[0])
            pipeline.check(self.labels)
            given = {fact for link in pipeline.test()[0] for fact in link.step.gives}
            for fact in {fact for selector in variant.keep_tests for fact in selector.inputs()} - given:
                if fact.removeprefix("label:") not in self.labels | {"sex", "speaker", "session"}:
                    raise MissingLabel(f"keep_tests needs the {fact.replace(':', ' ')}. Add it to the manifest.")

    def scores(self, system: System, corruptions: Corruptions, split: str) -> Spec:
        """A row of the `normalise` job."""
        reported, calibration = self.reported(split), system.chosen("calibration")
        row = {"splits": [self._split(system, corruptions, sets) for sets in reported], "calibration": None}
        if not calibration:
            return row
        added = system.calibration_copies()
        copies: list[Corruptions] = [{**corruptions, "test": corruptions["background"] + each} for each in added]
        return row | {
            "calibration": pack(calibration.model_copy(update={"tests": None})),
            "development": [
                [self._split(system, c, fold, corruptions) for c in copies or [corruptions]]
                for fold in self.folds("calibration")
            ],
            "held_out": [None] if split == "evaluation" else list(range(len(reported))),
        }

    def staging(
        self, system: System, part: System, corruptions: Corruptions, sets: Sets, reported: Corruptions | None = None
    ) -> Staging:
        """Rows that differ only after the raw scores share one, which keeps large grids quick to plan."""
        pipeline = self._pipeline(system, part, corruptions, sets, reported)
        facts = frozenset(pipeline.test_facts() | pipeline.enrolment_facts())
        key = (tuple(pipeline.links), *part.augment.items(), *corruptions.items(), pipeline.resources.rate, facts, sets)
        if key not in self._stagings:
            self._stagings[key] = Staging(self.stages, pipeline, sets)
        return self._stagings[key]

    def _split(self, system: System, corruptions: Corruptions, sets: Sets, reported: Corruptions | None = None) -> Spec:
        members = []
        for part in system.parts:
            staging, norm = self.staging(system, part, corruptions, sets, reported), part.chosen("norm")
            blocks = {name: getattr(staging, name) for name in (norm.blocks if norm else ())}
            members.append(
                {
                    "raw": staging.raw,
                    "norm": norm and pack(norm),
                    "selectors": [pack(selector) for selector in part.slots["cohort"]],
                    "blocks": blocks,
                    "cohort_models": staging.cohort_models if "t" in blocks else [],
                }
            )
        return {"trials": sets.trials_file, "members": members}

    def _pipeline(
        self, system: System, part: System, corruptions: Corruptions, sets: Sets, reported: Corruptions | None = None
    ) -> Pipeline:
        """Development copies work at the rate of the `reported` condition, so that they calibrate the same system."""
        rate = part.working_rate(self.rate, (step for steps in (reported or corruptions).values() for step in steps))
        resources = Resources(rate, sets.background, self.config.noises, self.config.impulse_responses)
        calibration = system.chosen("calibration")
        return Pipeline(part, resources, corruptions, frozenset(calibration.inputs() if calibration else ()))

    @cached_property
    def _utterances(self) -> list[Any]:
        first = self.sets[0]
        return [each for pool in (first.background_pool, first.enrol_pool, first.test_pool) for each in pool.utterances]
