"""One system of a run, as `--system` names it, and the running of only those stages that a command needs of it."""

import json
import warnings
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from locutor.corpus.load import load_corpus
from locutor.corpus.protocol.build import Protocol, make_protocol
from locutor.errors import Caveat, Refusal, unknown
from locutor.pipeline.settings import presets
from locutor.recipe.arguments import ELSEWHERE, INFORMATIVE, Arguments
from locutor.recipe.config import Config
from locutor.recipe.dag import Dag, lock_folder
from locutor.recipe.experiment import Experiment
from locutor.recipe.experiment_plan import applicable
from locutor.recipe.launch import run_dag
from locutor.recipe.nursery import nursery
from locutor.recipe.planner import Corruptions, Planner
from locutor.recipe.rows import Variant, expand
from locutor.recipe.sets import protocol_sets
from locutor.recipe.stage import Stages, parents_in
from locutor.recipe.store import read_json

PLAN_NAME = ".command"  # no results folder can have this name
FORMS = "Name a preset, or experiment/system[@condition] such as fa/baseline@recorded."


class Choice:
    """`name` is `experiment/system[@condition]`, a preset, or None for the config's own `system`."""

    def __init__(self, name: str | None, words: Sequence[str]) -> None:
        self.arguments = Arguments.parse(words)
        if self.arguments.has(INFORMATIVE):
            raise Refusal("this command always does its work. For a dry run or a graph, use `locutor run`.")
        source, _, row = (name or "").rpartition("/")
        self.config = _with_preset(Config.of(self.arguments.settings), None if source else name)
        label, experiment = _experiment(self.config, source)
        lock_folder()
        self.corpus = load_corpus(self.config, Path("data"), Path("exp/corpus"))
        self.selection = experiment.protocol or self.corpus.selections.get(label)
        expansion = expand(label, experiment, self.config, self.corpus.preset)
        self.variant = _variant(expansion.variants, row if source else "baseline", label)
        (_, _, self.system, self.asked_corruptions), *others = self.variant.repeats(self.config.seeds)
        for note in [*expansion.notes, *["Of several seeds or draws, the first is used."] * bool(others)]:
            warnings.warn(note, Caveat, stacklevel=1)

    @cached_property
    def protocol(self) -> Protocol:
        return make_protocol(self.corpus, self.config, self.selection)

    @cached_property
    def planner(self) -> Planner:
        sets = protocol_sets(self.corpus.utterances, self.protocol.evaluation, self.protocol.folds)
        return Planner(self.config, Stages(), sets)

    @cached_property
    def corruptions(self) -> Corruptions:
        return applicable(self.asked_corruptions, self.planner)

    def make(self, specs: Any) -> list[str]:
        """Run, or find finished, every stage that `specs` names. Returns their caveats."""
        stages, targets = self.planner.stages, parents_in(json.dumps(specs))
        lineage = stages.lineage(targets)
        if missing := [f"{each}/done.json" for each in targets if not Path(each, "done.json").exists()]:
            Stages({each: stages.specs[each] for each in lineage}).write()
            dag = Dag(PLAN_NAME, {}, {each: stages.parents[each] for each in lineage})
            if self.arguments.has(ELSEWHERE):
                run_dag(dag, [*missing, *self.arguments.options], {})
            else:
                with nursery() as environment:
                    run_dag(dag, [*missing, *self.arguments.options], environment)
        records = (f"{each}/done.json" for each in lineage)
        return sorted({caveat for path in records if Path(path).exists() for caveat in read_json(path)["caveats"]})


def _with_preset(config: Config, preset: str | None) -> Config:
    """The config's own `system` settings are laid over the preset."""
    if preset is None:
        return config
    if preset not in presets():
        raise Refusal(f"--system: {unknown('preset', preset, presets())} {FORMS}")
    return config.model_copy(update={"system": {**config.system, "preset": preset}})


def _experiment(config: Config, name: str) -> tuple[str, Experiment]:
    if not name:
        return "evaluate", Experiment.parse({}, "evaluate")
    if name == "all":
        raise Refusal(f"--system: `all` is no single experiment. {FORMS}")
    [chosen] = config.model_copy(update={"run": (name,)}).chosen_experiments().items()
    return chosen


def _variant(variants: Sequence[Variant], row: str, experiment: str) -> Variant:
    """Without a condition, the system's only one, or else `recorded`."""
    system, _, condition = row.partition("@")
    if not (own := [variant for variant in variants if variant.entry.name == system]):
        raise Refusal(f"{experiment}: {unknown('system', system, {variant.entry.name for variant in variants})}")
    conditions = list(dict.fromkeys(variant.condition for variant in own))
    if not condition and len(conditions) > 1 and "recorded" not in conditions:
        raise Refusal(f"{experiment}/{system} has several conditions. Add one of @{', @'.join(conditions)}.")
    condition = condition or (conditions[0] if len(conditions) == 1 else "recorded")
    if condition not in conditions:
        raise Refusal(f"{experiment}/{system}: {unknown('condition', condition, conditions)}")
    variant, *others = (variant for variant in own if variant.condition == condition)
    if others:
        raise Refusal(f"the sweep makes {len(others) + 1} systems of this one. Give each of its settings one value.")
    return variant
