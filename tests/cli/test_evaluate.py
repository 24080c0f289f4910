import json
from dataclasses import replace

import numpy as np
import pytest

from locutor.cli.compare import compare
from locutor.cli.evaluate import evaluate
from locutor.errors import Refusal
from locutor.io.score_keys import read_scored
from locutor.metrics.settings import MetricSettings
from locutor.recipe.handover import Context
from locutor.report.records import write_scores
from locutor.report.results import Results
from scored_trials import planted_row, same_sex_trials


@pytest.fixture
def saved(tmp_path):
    def save(row):
        write_scores(tmp_path / row.system, row)
        return tmp_path / row.system

    return save


def test_eval_gives_the_known_answers(shared, capsys):
    evaluate(shared / "scores/ru2009.txt", as_json=True)
    found = json.loads(capsys.readouterr().out)
    expected = {"eer": 7.77083, "eer_hull": 7.73851, "min_dcf": 3.45931, "act_dcf": 3.58779, "min_cllr": 0.271323}
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-5)
    with pytest.raises(Refusal, match=r"54 of .* NaN"):
        evaluate(shared / "scores/with-nan.txt")


def test_eval_gives_back_the_recipes_figures_and_intervals(saved, capsys, tmp_path):
    row = planted_row("a", "c", 2)
    expected = Results([row], MetricSettings(), Context("")).all[0].estimate("eer")
    speakers = tmp_path / "utt2spk"
    speakers.write_text("".join(f"{test} {test[:4]}\n" for test in row.trials.tests))
    for utt2spk in (None, speakers):
        evaluate(saved(row), utt2spk=utt2spk, as_json=True)
        found = json.loads(capsys.readouterr().out)
        ours = found["eer"], found["eer_low"], found["eer_high"]
        assert ours == pytest.approx((expected.value, expected.low, expected.high), abs=1e-4)


def test_eval_states_its_definitions_and_draws(saved, capsys, tmp_path):
    evaluate(saved(planted_row("a", "c", 2)), p_target=0.05, plot=tmp_path / "plot.pdf")
    text = capsys.readouterr().out
    assert all(part in text for part in ("interpolated", "Ptarget 0.05", "resampling 20 speakers"))
    assert (tmp_path / "plot.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(("separation", "better"), [(3.5, "b"), (2, None), (0.5, "a")])
def test_compare_tells_a_real_difference_from_chance(saved, capsys, separation, better):
    compare(saved(planted_row("a", "c", 2)), saved(planted_row("b", "c", separation)), as_json=True)
    assert json.loads(capsys.readouterr().out)["eer"]["better"] == better


def test_compare_refuses_different_trials(saved):
    with pytest.raises(Refusal, match=r"of its trials are not in .* such as 's000' against"):
        compare(saved(planted_row("a", "c", 2)), saved(planted_row("b", "c", 2, same_sex_trials(18))))


def test_a_plot_replaces_a_file_only_when_told_and_never_an_input(saved, tmp_path):
    scores, plot = saved(planted_row("a.svg", "c", 2)), tmp_path / "mine.svg"
    plot.write_text("mine")
    with pytest.raises(Refusal, match="--replace"):
        evaluate(scores, plot=plot)
    assert plot.read_text() == "mine"
    with pytest.raises(Refusal, match="one of the inputs"):
        evaluate(scores, plot=scores, replace=True)
    evaluate(scores, plot=plot, replace=True, resamples=0)
    assert "<svg" in plot.read_text()


def test_our_own_score_files_keep_any_id(saved):
    row = planted_row("a", "c", 2)
    odd = ["# 1", "#", "#x", '"open', 'shut"', '"both"', "a,b", "a b", "model"]
    models, tests = (np.array([*odd, *ids[len(odd) :]]) for ids in (row.trials.models, row.trials.tests))
    scored = read_scored(saved(replace(row, trials=replace(row.trials, models=models, tests=tests))))
    assert (scored.listed.models, scored.listed.tests) == (sorted(models), sorted(tests))
    assert sorted(scored.scores) == sorted(row.scores)


def test_compare_pairs_trials_that_are_spelt_differently(tmp_path, capsys):
    trials = [(m, t, side, (t + "ab".index(side)) % 5 == m) for m in range(5) for t in (1, 2, 3, 10) for side in "ab"]
    for name, test in (("a", "c{}:{}"), ("b", "c{}_{}")):
        lines = [f"m{m} {test.format(t, side)} {hit + m / 3 + t / 9} {int(hit)}\n" for m, t, side, hit in trials]
        (tmp_path / name).write_text("".join(lines))
    compare(tmp_path / "a", tmp_path / "b", as_json=True)
    found = json.loads(capsys.readouterr().out)
    assert found["eer"]["difference"] == {"value": 0, "low": 0, "high": 0}
    assert "target trials connect" in found["speakers_from"]
