"""Gathering a system's stages into one trained system."""

from dataclasses import replace

from threadpoolctl import threadpool_limits

from locutor.errors import Refusal
from locutor.methods.facts import label_table, labels_of
from locutor.methods.slots import SLOTS
from locutor.methods.step import Resources, Unavailable
from locutor.model.portability import check_portable
from locutor.model.trained import TrainedSystem, wired
from locutor.model.training import SAME_SESSION
from locutor.model.verifier import Impostors, Verifier
from locutor.pipeline.routes import Pipeline
from locutor.pipeline.scoring import concatenate
from locutor.pipeline.system import System
from locutor.recipe.choice import Choice
from locutor.recipe.collecting import labels_in
from locutor.recipe.jobs.normalise import fit_calibration, matrix_in
from locutor.recipe.staging import Staging
from locutor.recipe.store import Spec, load, read_arrays
from locutor.recipe.views import View

NO_FOLDS = "The corpus has too few background speakers for development trials, so no calibration could be trained."
SYNTHETIC = "This system was trained on synthetic voices, and its scores say little about real speech."
SIMULATED = "It was trained and calibrated in the simulated condition '{}'. New recordings are scored as they are."


def trained_system(choice: Choice) -> TrainedSystem:
    """Train and calibrate the chosen system, unless `exp/` holds its stages. The evaluation trials are not scored."""
    system, planner = _calibrated(choice), choice.planner
    try:
        planner.check(replace(choice.variant, system=system, keep_tests=()), choice.corruptions)
        stagings = [planner.staging(system, part, choice.corruptions, planner.sets[0]) for part in system.parts]
        rates = [each.pipeline.resources.rate for each in stagings]
        pipelines = [wired(system, part, Resources(rate)) for part, rate in zip(system.parts, rates, strict=True)]
        for pipeline in pipelines:
            check_portable(pipeline)
        members = list(map(_member_spec, system.parts, stagings))
        row = planner.scores(system, choice.corruptions, "evaluation")
    except Unavailable as absence:
        raise Refusal(str(absence)) from None
    choice.make([members, row.get("development")])
    caveats = choice.make(members)  # those of the development folds do not concern this system
    with threadpool_limits(1):  # as in the recipe's jobs, so that the arrays are the same to the last bit
        calibration = fit_calibration(row, None) if row["calibration"] else None
        verifiers = tuple(map(_verifier, pipelines, members))
    return TrainedSystem(system, verifiers, calibration, choice.corpus.description, (*_notes(choice), *caveats))


def _calibrated(choice: Choice) -> System:
    wanted = choice.system.slots["calibration"] or SLOTS["calibration"].parse("logistic", "calibration")
    return replace(choice.system, slots={**choice.system.slots, "calibration": wanted if choice.protocol.folds else ()})


def _member_spec(part: System, staging: Staging) -> Spec:
    norm = part.chosen("norm")  # not the staging's, which members that differ only in their normalisation share
    blocks = norm.blocks if norm else ()
    views = staging.test_views(staging.sets.cohort_tests, "background") if "z" in blocks else []
    return {
        "fitted": staging.fitted,
        "tests": [(view, rows.file) for view, rows in views],
        "models": staging.cohort_models if "t" in blocks else [],
        "zt": staging.zt if "zt" in blocks else [],
    }


def _verifier(pipeline: Pipeline, spec: Spec) -> Verifier:
    tests = [test for view, rows in spec["tests"] for test in View(view).read(read_arrays(rows)["rows"])]
    impostors = Impostors(
        models=concatenate([load(folder).arrays for folder in spec["models"]]) if spec["models"] else {},
        model_labels=labels_in(spec["models"]),
        tests=tests.copy,
        test_labels=label_table(map(labels_of, tests)),
        zt=matrix_in(spec["zt"]) if spec["zt"] else None,
    )
    return Verifier(pipeline, {place: load(folder).arrays for place, folder in spec["fitted"].items()}, impostors)


def _notes(choice: Choice) -> list[str]:
    applies = {
        SYNTHETIC: choice.corpus.synthetic,
        SIMULATED.format(choice.variant.condition): any(choice.corruptions.values()),
        NO_FOLDS: not choice.protocol.folds,
        SAME_SESSION: choice.protocol.folds_same_session,
    }
    return [note for note, holds in applies.items() if holds]
