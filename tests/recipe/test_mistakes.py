"""Settings that are easy to get wrong are either honoured or refused, and never dropped in silence."""

from pathlib import Path

import pytest

from locutor.errors import Refusal
from locutor.methods.corruptions.noises import White


def test_experiments_whose_names_differ_after_a_dot_both_run(plan):
    assert list(plan("experiments={snr-2.5: {}, snr-2.75: {}}").experiments) == ["snr-2.5", "snr-2.75"]


def test_all_keeps_the_files_named_beside_it(plan):
    Path("mine.yaml").write_text("title: Mine")
    config = plan("run=[evaluate]").study.config.model_copy(update={"run": ("all", "mine.yaml")})
    assert {"fa", "mine"} <= config.chosen_experiments().keys()


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("experiments={a b: {}, a-b: {}}", "'a b' and 'a-b' would share"),
        ("experiments={report.html: {}}", "would share"),
        ("systems={a: {fuse: [[b]]}}", "a.fuse"),
        ("systems={a: {conditions: []}}", "a.conditions"),
        ("grids=[{axes: [{a: {}}, {}]}]", "axes.1"),
        ("grids=[{axes: [{a: {}}]}, {axes: [{a: {norm: z-norm}}]}]", "a@recorded is defined twice"),
        ("conditions={a: {keep_tests: nearest}}", "keep_tests: `nearest`"),
        ("systems={a: {calibration: {method: logistic, tests: []}}}", "calibration.tests"),
    ],
)
def test_a_mistake_is_refused_by_name(plan, words, reason):
    with pytest.raises(Refusal, match=reason):
        plan(words)


def test_each_seed_draws_its_own_noise_for_the_calibration(plan):
    planned = plan("systems={a: {calibration: {method: logistic, tests: [white]}}}", "seeds=2")
    stages = [node.stage for ref, node in planned.study.graph.nodes.items() if ref.rule == "score"]
    steps = [link.step for stage in stages for segment in stage.tests.segments for link in segment.steps.links]
    assert len({step.seed for step in steps if isinstance(step, White)}) == 2
