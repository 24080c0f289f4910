"""The plan of one experiment: the stage that gives its final scores, and all that its report needs."""

from collections.abc import Mapping
from typing import Any

from locutor.errors import Refusal
from locutor.methods.step import Unavailable
from locutor.pipeline.routes import MissingLabel
from locutor.pipeline.system import WIDEBAND_HZ, System
from locutor.recipe.experiment import Experiment
from locutor.recipe.planner import Corruptions, Planner
from locutor.recipe.presentation import Presentation
from locutor.recipe.rows import Expansion, Variant, some
from locutor.recipe.store import Spec, pack

NARROWBAND_HZ = 8000
ALREADY_NARROWBAND = (
    "The audio is already narrowband, so no telephone is simulated over it (see `simulate_over_narrowband`)."
)


def plan_experiment(name: str, experiment: Experiment, expansion: Expansion, planner: Planner) -> dict[str, Any]:
    split, notes = experiment.split or planner.config.split, list(expansion.notes)
    scores, rows, simulated, faults = [], [], set(), dict[str, list[str]]()
    skipped: dict[str, list[str]] = {}
    for variant in expansion.variants:
        place, planned = f"{variant.entry.name}@{variant.condition}", list[tuple[Spec, Spec]]()
        spared = applicable(variant.corruptions, planner) != variant.corruptions
        try:
            planner.check(variant, applicable(variant.corruptions, planner))
            for seed, draw, system, corruptions in variant.repeats(planner.config.seeds):
                applied = applicable(corruptions, planner)
                row = _row(variant, system, applied, planner, split)
                row["row"] |= {"seed": seed, "draw": draw}
                planned.append((planner.scores(system, applied, split), row))
        except (Unavailable, Refusal) as reason:
            excused = isinstance(reason, Unavailable) or (spared and isinstance(reason, MissingLabel))
            (skipped if excused else faults).setdefault(str(reason), []).append(place)
            continue
        scores += [spec for spec, _ in planned]
        rows += [row for _, row in planned]
        notes += [ALREADY_NARROWBAND] if spared else []
        simulated |= {variant.condition} if any(applicable(variant.corruptions, planner).values()) else set()
    if faults or not rows:
        raise Refusal(*(f"{name}: {some(places, 2)}: {why}" for why, places in (faults or skipped).items()))
    notes += [f"Skipped {some(list(dict.fromkeys(places)))}: {why}" for why, places in skipped.items()]
    if split == "development":
        notes.insert(0, "These are development trials among the background speakers, pooled over their folds.")
    final = planner.stages.add("normalise", name.encode("ascii", "ignore").decode() or "own", "normalise", rows=scores)
    return {
        "scores": final,
        "stages": planner.stages.lineage([final]),
        "rows": rows,
        "presentation": experiment.model_dump(mode="json", include=set(Presentation.model_fields)),
        "context": _context(experiment, expansion, sorted(simulated)) | {"notes": notes},
    }


def applicable(corruptions: Corruptions, planner: Planner) -> Corruptions:
    """Over narrowband audio, the corruptions that would make it narrowband are left out."""
    if planner.rate > NARROWBAND_HZ or planner.config.simulate_over_narrowband:
        return corruptions
    return {
        role: tuple(step for step in steps if step.output_rate(WIDEBAND_HZ) > NARROWBAND_HZ)
        for role, steps in corruptions.items()
    }


def _row(variant: Variant, system: System, corruptions: Corruptions, planner: Planner, split: str) -> dict[str, Any]:
    reported = planner.reported(split)
    stagings = [[planner.staging(system, part, corruptions, sets) for sets in reported] for part in system.parts]
    return {
        "row": {
            "system": variant.entry.name,
            "condition": variant.condition,
            "factors": {factor: _plain(value) for factor, value in variant.factors.items()},
            "oracle": any(part[0].pipeline.is_oracle for part in stagings),
            "calibrated": bool(system.chosen("calibration")),
        },
        "trials": [sets.trials_file for sets in reported],
        "tests": [folder for staging in stagings[0] for folder in staging.raw],
        "keep_tests": list(map(pack, variant.keep_tests)),
        "front_end": stagings[0][0].front_end,
        "utterances": [file for _, _, file in reported[0].test_pool.shards],
    }


def _plain(value: Any) -> str | float:
    """A factor's value for a table: a number where it is one, else short text."""
    if isinstance(value, Mapping):
        return " ".join(str(_plain(x)) if key == "method" else f"{key}={_plain(x)}" for key, x in value.items())
    if isinstance(value, list):
        return "+".join(str(_plain(each)) for each in value)
    try:
        return int(number) if (number := float(value)).is_integer() else number
    except (TypeError, ValueError):
        return "none" if value is None else value


def _context(experiment: Experiment, expansion: Expansion, simulated: list[str]) -> dict[str, Any]:
    return {
        "conditions": {name: each.about for name, each in experiment.conditions.items() if each and each.about},
        "systems": {v.entry.name: v.entry.listing.about for v in expansion.variants if v.entry.listing.about},
        "simulated": simulated,
    }
