from dataclasses import replace

import numpy as np
import pytest

from locutor.metrics.detection import eer
from locutor.metrics.settings import MetricSettings
from locutor.report.diagnostics import breakdown, correlations, twins
from locutor.report.results import Results
from locutor.report.row import Context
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
