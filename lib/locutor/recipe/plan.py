"""From a config to the files that the Snakefile reads: every stage's spec, a plan per experiment, and the DAG."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from locutor.corpus.kaldi_folders import write_data_folders
from locutor.corpus.load import load_corpus
from locutor.corpus.protocol.build import make_protocol
from locutor.errors import Refusal
from locutor.files import write_if_changed
from locutor.pipeline.system import System
from locutor.recipe.config import PAGE, Config
from locutor.recipe.dag import Dag
from locutor.recipe.experiment_plan import plan_experiment
from locutor.recipe.planner import Planner
from locutor.recipe.provenance import provenance
from locutor.recipe.rows import Expansion, expand
from locutor.recipe.sets import protocol_sets
from locutor.recipe.stage import Stages, code_digest


class Plan:
    """Everything is validated here, so that a run that starts has been refused nothing that could be foreseen."""

    def __init__(self, config: Config) -> None:
        System.parse(config.system)
        self.config, self.experiments = config, config.chosen_experiments()
        self.corpus = load_corpus(config, Path("data"), Path("exp/corpus"))
        self.name, self.stages = config.results_name(self.corpus.name), Stages()
        self.expansions = {name: expand(name, x, config, self.corpus.preset) for name, x in self.experiments.items()}
        _refuse_idle_factors(config, self.expansions)
        self.planners: dict[str, Planner] = {}
        self.protocol_notes: dict[str, list[str]] = {}
        self._choose_protocols()
        self.plans = {name: self._plan(name) for name in self.experiments}

    def write(self, command: str) -> Dag:
        self.stages.write()
        for index, planner in enumerate({id(each): each for each in self.planners.values()}.values()):
            folder = Path("data", self.name, f"protocol-{index + 1}" if index else "")
            write_data_folders(self.corpus, planner.sets[0].split, folder)
        for name, plan in self.plans.items():
            self._write_job("report", name, plan | {"folder": f"results/{self.name}/{name}"})
        page = {
            "folder": f"results/{self.name}",
            "corpus": self.corpus.description,
            "summary": self.corpus.summary,
            "notes": list(dict.fromkeys([*self.corpus.notes, *next(iter(self.protocol_notes.values()))])),
            "provenance": provenance(self.config, command),
        }
        self._write_job("page", PAGE, page)
        finals = {name: plan["scores"] for name, plan in self.plans.items()}
        return Dag(
            self.name, finals, {each: self.stages.parents[each] for each in self.stages.lineage([*finals.values()])}
        )

    def _choose_protocols(self) -> None:
        made = {}
        for name, experiment in self.experiments.items():
            selection = experiment.protocol or self.corpus.selections.get(name)
            if (key := selection and selection.model_dump_json()) not in made:
                protocol = make_protocol(self.corpus, self.config, selection)
                sets = protocol_sets(self.corpus.utterances, protocol.evaluation, protocol.folds)
                made[key] = Planner(self.config, self.stages, sets), list(protocol.notes)
            self.planners[name], self.protocol_notes[name] = made[key]

    def _plan(self, name: str) -> dict[str, Any]:
        plan = plan_experiment(name, self.experiments[name], self.expansions[name], self.planners[name])
        notes = [*self.corpus.notes, *self.protocol_notes[name], *plan["context"]["notes"]]
        plan["context"] |= {"corpus": self.corpus.description, "notes": list(dict.fromkeys(notes))}
        return plan | {"metrics": self.config.metrics.model_dump(mode="json")}

    def _write_job(self, job: str, name: str, spec: Mapping[str, Any]) -> None:
        """Files under `results/` keep their names, so their rules take this file as input and rerun when it changes."""
        code = code_digest(job, json.dumps(spec))
        write_if_changed(Path(f"exp/plans/{self.name}/{name}.json"), json.dumps({"job": job, "code": code, **spec}))


def _refuse_idle_factors(config: Config, expansions: Mapping[str, Expansion]) -> None:
    varied = {
        factor for expansion in expansions.values() for variant in expansion.variants for factor in variant.factors
    }
    if idle := [factor for factor in config.sweep if factor not in varied]:
        raise Refusal(*(f"sweep: `{factor}` affects no system of {', '.join(expansions)}." for factor in idle))
