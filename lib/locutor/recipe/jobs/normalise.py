"""The cheap end of all an experiment's systems: score normalisation, fusion and calibration."""

import json
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from locutor.arrays import Array, Arrays
from locutor.errors import Refusal
from locutor.pipeline.cohort import Cohort
from locutor.recipe.collecting import labels_in, trials_in
from locutor.recipe.store import Output, Spec, load, unpack
from locutor.scores.calibration import Calibration


def run(spec: Spec, threads: int) -> Output:
    """Each row's scores end to end, and in the record where they lie, its cohort lists and its calibration."""
    scores, records, end = [], [], 0
    for row in spec["rows"]:
        if row["calibration"]:
            calibrations = [fit_calibration(row, held_out) for held_out in row["held_out"]]
            parts = [fitted(_terms(row, split)) for fitted, split in zip(calibrations, row["splits"], strict=True)]
            record = {"weights": calibrations[0].weights.tolist(), "offset": float(calibrations[0].offset)}
        else:
            parts, record = [_member_scores(split).mean(axis=1) for split in row["splits"]], {}
        scores += parts
        start, end = end, end + sum(map(len, parts))
        records.append({"start": start, "end": end, "calibration": record, "cohorts": _cohort_lists(row["splits"])})
    return Output({"scores": np.concatenate(scores)}, records)


def fit_calibration(row: Spec, held_out: int | None) -> Calibration:
    """Trained on the development folds. A fold that is being reported is left out of its own calibration."""
    splits = [split for fold, copies in enumerate(row["development"]) if fold != held_out for split in copies]
    target = np.concatenate([trials_in(split["trials"]).target for split in splits])
    if target.all() or not target.any():
        raise Refusal("calibration needs target and non-target trials among the background speakers. Add speakers.")
    return unpack(row["calibration"]).fit(np.vstack([_terms(row, split) for split in splits]), target)


def _terms(row: Spec, split: Spec) -> Array:
    tests = labels_in(split["members"][0]["raw"])
    return unpack(row["calibration"]).terms(_member_scores(split), tests, trials_in(split["trials"]).test_index)


def _member_scores(split: Spec) -> Array:
    return np.column_stack([_normalised(split["trials"], json.dumps(member)) for member in split["members"]])


@lru_cache(maxsize=64)
def _normalised(trials_file: str, member_json: str) -> Array:
    member, trials = json.loads(member_json), trials_in(trials_file)
    raw = np.empty(len(trials))
    raw[np.argsort(trials.test_index, kind="stable")] = np.concatenate(
        [load(f).arrays["scores"] for f in member["raw"]]
    )
    if not member["norm"]:
        return raw
    blocks = {name: matrix_in(folders) for name, folders in member["blocks"].items()}
    return _cohort(member).normalise(raw, trials.model_index, trials.test_index, blocks, labels_in(member["raw"]))


def matrix_in(folders: Sequence[str]) -> Array:
    return np.hstack([shard.arrays["scores"].reshape(-1, len(shard.record)) for shard in map(load, folders)])


def _cohort(member: Spec) -> Cohort:
    utterances, models = labels_in(member["blocks"].get("z", [])), labels_in(member["cohort_models"])
    return Cohort(unpack(member["norm"]), list(map(unpack, member["selectors"])), utterances, models)


def _cohort_lists(splits: Sequence[Spec]) -> dict[str, list[str]]:
    """The impostors, where all the trials share them: utterances for Z-norm, and sessions for T-norm."""
    member, *others = (member for split in splits for member in split["members"])
    if others or not member["norm"]:
        return {}
    cohort, lists = _cohort(member), {}
    for kind, members in (("z", cohort.utterances), ("t", cohort.models)):
        if members and len(marks := cohort.marks(members, labels_in(member["raw"]))) == 1:
            lists[kind] = list(dict.fromkeys(_names(kind, members)[marks[0]].tolist()))
    return lists


def _names(kind: str, members: Arrays) -> Array:
    return members["id"] if kind == "z" else np.strings.rstrip(members["speaker"] + "/" + members["session"], "/")
