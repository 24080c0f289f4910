from dataclasses import replace

import numpy as np
import pytest

from locutor.metrics.detection import eer
from locutor.metrics.settings import MetricSettings
from locutor.recipe.handover import Context
from locutor.report.diagnostics import breakdown, correlations, twins
from locutor.report.results import Results
from scored_trials import planted_row


def measured(*rows):
    return Results(rows, MetricSettings(resamples=50), Context("Synthetic"))


def test_a_numeric_label_is_broken_down_by_quartile():
    row = planted_row("a", "c", 2, test_labels={"snr_db": np.arange(80.0)})
    lines = breakdown("snr_db", measured(row)).lines
    lowest, target = row.trials.test_index < 20, row.trials.target
    assert [line["targets"] for line in lines] == [20] * 4
    assert lines[0]["eer"] == pytest.approx(
        100 * eer(row.scores[lowest & target], row.scores[lowest & ~target]), abs=1e-4
    )


def test_correlations_pass_over_missing_values_and_constants():
    labels = {"snr_db": np.r_[np.nan, np.arange(79.0)], "loss_db": -np.arange(80.0), "gain_db": np.ones(80)}
    (line,) = correlations(list(labels), measured(planted_row("a", "c", 2, test_labels=labels))).lines
    assert (line["correlation"], line["tests"]) == pytest.approx((-1, 79))


def test_rows_with_the_same_scores_are_reported():
    row = planted_row("a", "c", 2)
    (note,) = twins(measured(row, planted_row("b", "c", 2), replace(row, system="twin")))
    assert note.endswith("a = twin.")


def test_a_group_with_one_kind_of_trial_is_still_counted():
    row = planted_row("a", "c", 2)
    speakers = row.trials.test_speakers[row.trials.test_index]
    keep = np.where(row.trials.target, speakers != "s001", speakers != "s000")
    labels = {"speaker": row.trials.test_speakers}
    row = replace(row, trials=row.trials.subset(keep), scores=row.scores[keep], test_labels=labels)
    found = breakdown("speaker", measured(row))
    assert [(line["targets"], line["nontargets"], line["eer"]) for line in found.lines[:2]] == [
        (4, 0, None),
        (0, 36, None),
    ]
    assert found.table.rows[:2] == [["s000", "no non-targets (4)"], ["s001", "no targets (0)"]]


@pytest.mark.parametrize(
    "values", [["", "not given"], [1.0000001, 1.0000002], ["all others", *map(str, range(39))], [np.nan, np.inf]]
)
def test_every_trial_of_every_row_is_in_one_group(values):
    rows = planted_row("a", "c", 2, test_labels={"x": np.resize(values, 80)}), planted_row("a", "unlabelled", 2)
    lines = breakdown("x", measured(*rows)).lines
    assert sum(line["targets"] + line["nontargets"] for line in lines) == 2 * len(rows[0].trials)
