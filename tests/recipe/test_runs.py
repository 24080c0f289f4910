"""The whole DAG on a tiny sample, through the launcher."""

import contextlib
import os
import resource
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from locutor.metrics.detection import eer
from locutor.recipe.config_files import HOME

FEW = ("systems={map: {}, zt: {norm: zt-norm}, fa: {scorer: {method: eigenchannel, rank: 4}}}",)


@pytest.fixture(scope="module")
def reports(folder_at, tmp_path_factory):
    folder = folder_at(tmp_path_factory.mktemp("run") / "l'été {0} $(x)")
    folder.output = folder.run()
    return folder


@pytest.fixture(scope="module")
def undisturbed(folder_at, tmp_path_factory):
    folder = folder_at(tmp_path_factory.mktemp("undisturbed"))
    folder.run(*FEW, options=["-c", "1"])
    return folder


@pytest.mark.parametrize("experiment", ["fa", "mf", "lnorm"])
def test_each_experiment_leaves_tables_that_its_scores_give_back(reports, experiment):
    folder = reports.path / "results/tiny" / experiment
    for pattern in ("README.md", "det*.png", "det*.pdf", "heatmap*.png", "heatmap*.pdf", "claims.tsv"):
        assert list(folder.glob(pattern)), pattern
    rows = reports.table(f"{experiment}/metrics.tsv")
    assert len({(row["system"], row["condition"]) for row in rows}) == len(rows) > 5
    for row in rows:
        trials = reports.table(f"{experiment}/{row['scores']}")
        scores, target = (
            np.array([float(x["score"]) for x in trials]),
            np.array([x["label"] == "target" for x in trials]),
        )
        assert (target.sum(), (~target).sum()) == (int(row["targets"]), int(row["nontargets"]))
        assert 100 * eer(scores[target], scores[~target]) == pytest.approx(float(row["eer"]), abs=0.01)


def test_the_baseline_beats_chance_with_confidence(reports):
    assert float(reports.table("fa/metrics.tsv")[0]["eer_high"]) < 50


def test_a_run_ends_with_its_headline_and_leaves_kaldi_folders(reports):
    assert "results/tiny/report.html" in reports.output
    assert "localrule" not in reports.output
    assert (reports.path / "data/tiny/background/wav.scp").exists()
    assert list(reports.path.glob("results/tiny/lnorm/cohorts/*"))


def test_a_second_run_does_nothing(reports):
    before = reports.times("results/**/*") | reports.times("exp/*/*/done.json")
    reports.run()
    assert reports.times("results/**/*") | reports.times("exp/*/*/done.json") == before


def test_results_without_their_cache_are_recomputed_and_old_figures_go(folder_at, tmp_path, undisturbed):
    """As in a fresh clone, which has committed tables and no exp/."""
    shutil.copytree(undisturbed.path / "results", tmp_path / "results")
    folder, old = folder_at(tmp_path), tmp_path / "results/tiny/evaluate"
    folder.run(*FEW, "figures=[{kind: det, name: new}]", options=["-c", "2"])
    assert [path.name for path in old.glob("det*.png")] == ["det-new.png"]
    assert folder.table("evaluate/metrics.tsv") == undisturbed.table("evaluate/metrics.tsv")  # which ran on one core
    scores = [
        {path: table for path, table in x.tables().items() if "scores" in path.parts} for x in (folder, undisturbed)
    ]
    assert scores[0] == scores[1]


def test_a_run_killed_at_random_points_ends_with_the_same_tables(folder_at, tmp_path, undisturbed, rng):
    folder = folder_at(tmp_path)
    for stages in (1, 4, 8, 12):
        with folder.start(*FEW, start_new_session=True) as run:
            while run.poll() is None and len(folder.times("exp/*/*/done.json")) < stages:
                time.sleep(0.02)
            time.sleep(rng.uniform(0, 0.1))
            with contextlib.suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)
    folder.run(*FEW)
    assert folder.tables() == undisturbed.tables()


def test_a_failed_write_names_its_cause_and_the_same_command_then_finishes(folder_at, tmp_path, undisturbed):
    folder = folder_at(tmp_path)
    output = folder.run(
        *FEW, status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))
    )
    assert "exp/features/" in output
    assert "Traceback" not in output
    folder.run(*FEW)
    assert folder.tables() == undisturbed.tables()


def test_two_runs_in_one_folder_exclude_each_other(folder_at, tmp_path):
    folder = folder_at(tmp_path)
    with folder.start(*FEW, start_new_session=True) as first:
        while first.poll() is None and not (tmp_path / "exp/plans").exists():
            time.sleep(0.02)
        os.killpg(first.pid, signal.SIGSTOP)
        try:
            assert "another run" in folder.run(*FEW, status=2)
        finally:
            os.killpg(first.pid, signal.SIGKILL)


def test_plain_snakemake_runs_the_same_dag_and_resumes_after_a_kill(tiny, tmp_path, undisturbed):
    settings = [f"corpus={tiny}", "name=tiny", "system={ubm: {gaussians: 8}}", "metrics={resamples: 100}", *FEW]
    command = [sys.executable, "-m", "snakemake", "-s", HOME / "Snakefile", "-c", "all", "--config", *settings]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL, start_new_session=True) as killed:
        while killed.poll() is None and not list(tmp_path.glob("exp/*/*/done.json")):
            time.sleep(0.02)
        os.killpg(killed.pid, signal.SIGKILL)
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    table = "results/tiny/evaluate/metrics.tsv"
    assert (tmp_path / table).read_bytes() == (undisturbed.path / table).read_bytes()


def test_a_sweep_on_development_trials_has_factors_seeds_and_a_plot(folder_at, tmp_path):
    folder = folder_at(tmp_path)
    folder.run(
        "systems={a: {calibration: logistic}}", "sweep={scorer.relevance: [4, 16]}", "seeds=2", "split=development"
    )
    rows = folder.table("evaluate/metrics.tsv")
    assert sorted((row["scorer.relevance"], row["seed"]) for row in rows) == [(r, s) for r in ("16", "4") for s in "01"]
    assert len(folder.table("evaluate/summary.tsv")) == 2
    assert list(tmp_path.glob("results/tiny/evaluate/sweep*.png"))
    tested = {row["test"] for row in folder.table(f"evaluate/{rows[0]['scores']}")}
    assert tested <= {line.split()[0] for line in (tmp_path / "data/tiny/background/utt2spk").read_text().splitlines()}
