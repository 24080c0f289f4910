"""The settings of a run. `config.yaml` shows and explains the defaults."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from locutor.corpus.settings import CorpusSettings
from locutor.errors import Refusal, unknown
from locutor.metrics.settings import MetricSettings
from locutor.recipe.config_files import read_settings
from locutor.recipe.experiment import Experiment, Seeds, Sweep
from locutor.recipe.home import EXPERIMENTS
from locutor.recipe.stage import digest

PAGE = "report.html"  # it lies beside the experiments' folders
DEFAULT_RUN = ("fa", "mf", "lnorm")
NOT_IN_NAME = {"corpus", "name", "run", "experiments", "noises", "impulse_responses", "layout", "allow_commands"}


class Config(CorpusSettings):
    name: str | None = None
    run: tuple[str, ...] = Field(default=DEFAULT_RUN, min_length=1)
    system: dict[str, Any] = Field(default={})
    sweep: Sweep = Field(default={})
    seeds: Seeds = (0,)
    split: Literal["evaluation", "development"] = "evaluation"
    metrics: MetricSettings = Field(default_factory=MetricSettings)
    noises: str | None = None
    impulse_responses: str | None = None
    simulate_over_narrowband: bool = False
    experiments: dict[str, dict[str, Any]] = Field(default={})
    evaluate: dict[str, Any] = Field(default={})  # an experiment's keys, given at the top level

    @field_validator("run", mode="before")
    @classmethod
    def _one_or_many(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Config":
        """Validate settings. The keys of an experiment, such as `systems`, among them go to `evaluate`."""
        loose = {key: given[key] for key in given if key in Experiment.model_fields and key not in cls.model_fields}
        rest = {key: value for key, value in given.items() if key not in loose and value is not None}
        return cls.parse({**rest, "evaluate": loose} if loose else rest, "")

    def chosen_experiments(self) -> dict[str, Experiment]:
        """Those that `run` names. While it is at its default, the experiments that this config defines replace it."""
        shipped = {path.stem: path for path in sorted(EXPERIMENTS.glob("*.yaml"))}
        own = [*self.experiments, *(["evaluate"] if self.evaluate else [])]
        names = own if own and self.run == DEFAULT_RUN else self.run
        if "all" in names:
            names = [*shipped, *own, *(name for name in names if name != "all")]
        chosen, owners = {}, {PAGE: "the page"}
        for name in dict.fromkeys(names):
            if name in self.experiments:
                given = self.experiments[name]
            elif name in shipped or name.endswith((".yaml", ".yml")):
                given = read_settings(shipped.get(name, Path(name))) | (self.evaluate if name == "evaluate" else {})
            else:
                raise Refusal(f"run: {unknown('experiment', name, ['all', *shipped, *own])}")
            folder = folder_name(name if name in self.experiments else Path(name).stem)
            if folder in owners:
                raise Refusal(f"run: {owners[folder]} and '{name}' would share the name {folder}. Rename one.")
            chosen[folder], owners[folder] = Experiment.parse(given, name), f"'{name}'"
        return chosen

    def results_name(self, corpus_name: str) -> str:
        """`name`, or else the corpus's with a suffix for any overridden settings, so that earlier results stay."""
        if self.name:
            return folder_name(self.name)
        changed = self.model_dump(mode="json", exclude_defaults=True, exclude=NOT_IN_NAME)
        changed = {key: value for key, value in changed.items() if value != {}}
        if changed == {"split": "development"}:
            return folder_name(f"{corpus_name}-development")
        return folder_name("-".join([corpus_name, *list(changed)[:2], digest(changed)[:6]]) if changed else corpus_name)


def folder_name(text: str) -> str:
    return re.sub(r"[^\w.-]+", "-", text).strip(".-")[:80] or "unnamed"
