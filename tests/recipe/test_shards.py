"""However the work is cut into jobs, each trial gets the same score."""

import numpy as np
import pytest

from locutor.recipe import running, sets
from locutor.recipe.store import load

SYSTEMS = (
    "systems={map: {}, zt: {norm: zt-norm, augment: {background: [white], enrol: [pink]}},"
    " near: {norm: s-norm, cohort: nearest, calibration: {method: logistic, quality: [speech_seconds]}},"
    " fa: {scorer: {method: eigenchannel, rank: 2}}}"
)


def final_scores(planned):
    planned.stages.write()
    for folder in planned.stages.specs:  # parents are planned before their children
        running.run(folder, 1)
    return load(planned.plans["evaluate"]["scores"]).arrays["scores"]


@pytest.mark.parametrize("split", ["evaluation", "development"])
def test_many_shards_give_the_scores_of_one(plan, monkeypatch, split):
    whole = plan(SYSTEMS, f"split={split}")
    for name, size in {"SECONDS": 15, "UTTERANCES": 9, "MODELS": 5, "SCORES": 70}.items():
        monkeypatch.setattr(sets, f"SHARD_{name}", size)
    cut = plan(SYSTEMS, f"split={split}")
    for parts in ("models", "trials", "cohort_models", "cohort_tests", "tests"):
        assert len(getattr(cut.planners["evaluate"].reported(split)[0], parts)) > 1, parts
    np.testing.assert_allclose(final_scores(cut), final_scores(whole), atol=1e-3)
