"""Expanding an experiment into rows: each system under each condition, sweep point, seed and draw."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from locutor.errors import Refusal
from locutor.pipeline.settings import Settings, layered, overruled
from locutor.pipeline.system import Copy, System, reseeded
from locutor.recipe.config import Config
from locutor.recipe.experiment import MOST_ROWS, Entry, Experiment
from locutor.recipe.sweep import check_factors, points


@dataclass(frozen=True)
class Variant:
    """A system under a condition at one point of the sweep. It becomes a row for each seed and draw."""

    entry: Entry
    condition: str
    factors: Mapping[str, Any]
    system: System
    corruptions: Mapping[str, Copy]
    keep_tests: tuple[Any, ...]

    def repeats(self, seeds: Sequence[int]) -> Iterator[tuple[int, int | None, System, Mapping[str, Copy]]]:
        draws = range(1, self.entry.listing.draws + 1) if self.entry.listing.draws else [None]
        for seed, draw in product(seeds, draws):
            corruptions = {role: tuple(reseeded(s, seed) for s in steps) for role, steps in self.corruptions.items()}
            yield seed, draw, self.system.with_draw(seed, draw or 0), corruptions


@dataclass
class Expansion:
    variants: list[Variant] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def expand(name: str, experiment: Experiment, config: Config, preset: Settings) -> Expansion:
    """Later wins: the defaults, the corpus's preset, `system`, the experiment's own settings, and `sweep`."""
    sweep, expansion, faults = experiment.sweep | config.sweep, Expansion(), list[str]()
    check_factors(sweep)
    overrulings: dict[str, dict[str, None]] = {}
    rows = 0
    for entry in experiment.entries():
        try:
            for label, condition in experiment.conditions_of(entry).items():
                where = f"{name}.conditions.{label}"
                corruptions, keep_tests = condition.corruptions(where), condition.test_selectors(where)
                settings = layered(preset, config.system, experiment.system, condition.system, *entry.layers)
                for setting in overruled(config.system, settings):
                    overrulings.setdefault(setting, {})[entry.name] = None
                for factors, system, corrupted in points(settings, corruptions, sweep, f"{name}.{entry.name}"):
                    expansion.variants.append(Variant(entry, label, factors, system, corrupted, keep_tests))
                    if (rows := rows + len(config.seeds) * (entry.listing.draws or 1)) > MOST_ROWS:
                        raise OverflowError
        except Refusal as refusal:
            faults += refusal.faults
        except OverflowError:
            raise Refusal(
                f"{name}: more than {MOST_ROWS:,} rows, which is the limit. Narrow `sweep` or `seeds`."
            ) from None
    if faults := faults or _repeated(name, experiment):
        raise Refusal(*dict.fromkeys(faults))
    experiment.check({(variant.entry.name, variant.condition) for variant in expansion.variants})
    for setting, systems in overrulings.items():
        expansion.notes.append(f"The experiment overrules your `system.{setting}` in {some(list(systems))}.")
    return expansion


def _repeated(name: str, experiment: Experiment) -> list[str]:
    """Two systems under one name would be averaged as if they were seeds of one."""
    places = Counter(f"{entry.name}@{x}" for entry in experiment.entries() for x in experiment.conditions_of(entry))
    return [f"{name}: {place} is defined twice. Rename one." for place, count in places.items() if count > 1]


def some(names: Sequence[str], shown: int = 4) -> str:
    return ", ".join(names[:shown]) + (f" and {len(names) - shown} more" if len(names) > shown else "")
