"""The stages that one system needs on one split, from features to raw scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from locutor.methods.facts import PROPERTIES, SHARED, is_label
from locutor.methods.slots import method_name
from locutor.pipeline.chain import END_OF_FRONT_END, Link, source_facts, split_after
from locutor.pipeline.routes import Pipeline
from locutor.recipe.sets import Part, Sets
from locutor.recipe.stage import Stages
from locutor.recipe.store import Spec, pack

# Where a chain's output is kept, and by which rule. The steps after the last cut run in the job that reads it.
CUTS = ((END_OF_FRONT_END, "features"),)
TRAINING_CUTS = (*CUTS, ("statistics", "statistics"))


@dataclass
class Staging:
    stages: Stages
    pipeline: Pipeline
    sets: Sets

    def __post_init__(self) -> None:
        self.fitted: dict[str, str] = {}  # folders, by place
        for link in self.pipeline.fitted():
            self.fitted[link.place] = self._fit(link)

    @cached_property
    def raw(self) -> list[str]:
        return self._scores(self.models, self.sets.trials, "test")

    @cached_property
    def z(self) -> list[str]:
        return self._scores(self.models, self.sets.cohort_tests, "background")

    @cached_property
    def t(self) -> list[str]:
        return self._scores(self.cohort_models, self.sets.tests, "test")

    @cached_property
    def zt(self) -> list[str]:
        return self._scores(self.cohort_models, self.sets.cohort_tests, "background")

    @cached_property
    def models(self) -> list[str]:
        return self._enrolments(self.sets.models, "enrol")

    @cached_property
    def cohort_models(self) -> list[str]:
        return self._enrolments(self.sets.cohort_models, "background")

    @cached_property
    def front_end(self) -> list[Spec]:
        """All the tests' steps before the pauses are dropped, needed or not, for pictures and diagnostics."""
        return self.packed(self.pipeline.front_end())

    def test_views(self, parts: Sequence[Part], role: str) -> list[tuple[Spec, Part]]:
        wanted = self.pipeline.test_facts()
        return [(self._view(part, route, wanted), part) for route in self.pipeline.test(role) for part in parts]

    def packed(self, links: Sequence[Link]) -> list[Spec]:
        return [{"place": place, **pack(step), "fitted": self.fitted.get(place)} for place, step in links]

    def _fit(self, link: Link) -> str:
        part, wanted = self.sets.training, link.step.training_inputs()
        views = [self._view(part, route, wanted, TRAINING_CUTS) for route in self.pipeline.training(link)]
        shared = self.packed([each for each in self.pipeline.shared() if wanted.intersection(each.step.gives)])
        rule = "ubm" if link.place == "ubm" else "train"
        spec = {"step": pack(link.step), "views": views, "rows": part.file, "shared": shared}
        return self.stages.add(rule, method_name(link), "fit", **spec)

    def _enrolments(self, parts: Sequence[Part], role: str) -> list[str]:
        routes, wanted = self.pipeline.enrolment(role), self.pipeline.enrolment_facts()
        specs = ({"views": [self._view(part, route, wanted) for route in routes], "rows": part.file} for part in parts)
        return [self.stages.add("enrol", self._label, "enrol", scorer=self._scorer, **spec) for spec in specs]

    def _scores(self, models: list[str], parts: Sequence[Part], role: str) -> list[str]:
        specs = ({"view": view, "rows": part.file} for view, part in self.test_views(parts, role))
        return [self.stages.add("score", self._label, "score", scorer=self._scorer, models=models, **s) for s in specs]

    def _view(
        self, part: Part, route: Sequence[Link], wanted: set[str], cuts: Sequence[tuple[str, str]] = CUTS
    ) -> Spec:
        shards = [part.pool.shards[index] for index in part.shards]
        sources = [file for _, _, file in shards]
        for place, rule in cuts:
            front, route = split_after(route, place)
            if front:
                kept = {"links": self.packed(front), "wanted": _stored(source_facts(route, wanted))}
                sources = [
                    self.stages.add(
                        rule, part.pool.name, "extract", view={"shards": [[0, source]], **kept}, count=count
                    )
                    for source, (_, count, _) in zip(sources, shards, strict=True)
                ]
        placed = [[first, source] for source, (first, _, _) in zip(sources, shards, strict=True)]
        return {"shards": placed, "links": self.packed(route), "wanted": _stored(wanted)}

    @cached_property
    def _scorer(self) -> list[Spec]:
        return self.packed([*self.pipeline.shared(), self.pipeline.scorer])

    @cached_property
    def _label(self) -> str:
        return method_name(self.pipeline.scorer)


def _stored(facts: set[str]) -> list[str]:
    """The facts that have a value to keep. Labels always travel."""
    return sorted(fact for fact in facts if not (is_label(fact) or fact in PROPERTIES or fact in SHARED))
