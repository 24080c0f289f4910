from dataclasses import replace

import pytest

from locutor.metrics.settings import MetricSettings
from locutor.recipe.handover import Context
from locutor.recipe.presentation import Claim
from locutor.report.claims import judge
from locutor.report.results import Results
from scored_trials import planted_row


def measured(rows):
    return Results(rows, MetricSettings(resamples=300), Context("Synthetic"))


@pytest.fixture(scope="module")
def results():
    rows = [planted_row(name, "c", gap) for name, gap in {"poor": 0.5, "fair": 2, "also-fair": 2, "good": 2.6}.items()]
    return measured([*rows, replace(rows[1], system="twin")])


@pytest.mark.parametrize(
    ("holds", "verdict"),
    [
        (["fair < poor", "good@c < poor"], "reproduced"),
        (["poor > fair"], "reproduced"),
        (["fair < poor", "poor < good"], "contradicted"),
        (["fair < poor", "fair < also-fair"], "inconclusive"),
        (["fair <= also-fair"], "inconclusive"),
        (["fair - good < poor - fair"], "reproduced"),
        (["poor - fair < fair - good"], "contradicted"),
        (["twin < fair"], "contradicted"),
        (["twin <= fair"], "reproduced"),
        (["skipped < fair"], "not tested"),
        (["skipped < fair", "fair < poor"], "inconclusive"),
    ],
)
def test_verdicts(results, holds, verdict):
    assert [finding.verdict for finding in judge(Claim(text="", holds=holds), results)] == [verdict]


def test_pairing_narrows_the_interval_of_a_difference(results):
    one, other = results.find("fair"), results.find("also-fair")
    paired, alone = one.minus(other, "eer"), one.estimate("eer")
    assert paired.high - paired.low < alone.high - alone.low


def test_a_claim_is_judged_at_each_setting_that_affects_it():
    rows = [planted_row("fa", "c", gap, factors={"rank": rank}) for rank, gap in ((1, 0.5), (9, 4))]
    rows += [planted_row("baseline", "c", 2), *(planted_row("svm", "c", 2, factors={"cost": cost}) for cost in (1, 2))]
    findings = judge(Claim(text="", holds=["fa < baseline"]), measured(rows))
    assert [(f.setting, f.verdict) for f in findings] == [
        ({"rank": "1"}, "contradicted"),
        ({"rank": "9"}, "reproduced"),
    ]
