"""Snakemake's options, and what a user sees of its jobs and can do to them."""

import base64
import fcntl
import re
import signal
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

from locutor import progress
from locutor.engine.jobs import Schedule
from locutor.errors import Refusal
from locutor.recipe.arguments import CORES, DRY_RUN, FORCING, Arguments

PLUGIN = """\
import os, sys, time, warnings
from pathlib import Path
from locutor import register

@register("normalise", "noisy")
def noisy(frames):
    warnings.warn("a job's warning", RuntimeWarning)
    print("a line without its end", end="", file=sys.stderr)
    while Path("hold").exists():
        Path("holding").touch()
        time.sleep(0.02)
    return frames
"""
SETTINGS = ("plugins=[noisy.py]", "system.normalise=noisy", "figures=[{kind: det, name: one}]")


@pytest.fixture(scope="module")
def folder(folder_at, tmp_path_factory, voices):
    """After a run under a long TMPDIR, and a profile that only the environment names."""
    folder = folder_at(tmp_path_factory.mktemp("launcher"), voices[0])
    (folder.path / "noisy.py").write_text(PLUGIN)
    (scratch := folder.path / ("long" * 50)).mkdir()
    (folder.path / "profile").mkdir()
    (folder.path / "profile/config.yaml").write_text("cores: 1\nset-resources: {ubm: {mem_mb: 1234}}\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", str(scratch))
        patch.setenv("SNAKEMAKE_PROFILE", "profile")
        folder.output = folder.run(*SETTINGS)
    folder.log = (folder.path / "exp/snakemake.log").read_text()
    return folder


def test_what_jobs_write_reaches_the_terminal(folder):
    assert "RuntimeWarning: a job's warning" in folder.output
    assert "a line without its end" in folder.output


def test_a_profile_from_the_environment_is_obeyed(folder):
    assert "Provided cores: 1 " in folder.log
    assert "mem_mb=1234" in folder.log


def test_a_log_shows_progress(folder, monkeypatch, capsys):
    assert re.search(r"Computing \d+ stages \.\.\.", folder.output)
    monkeypatch.setattr(progress.time, "monotonic", iter([0, 1, 9, 9]).__next__)
    with progress.progress("Work") as show:
        show(1, 7)
        show(2, 7)
    assert capsys.readouterr().err.splitlines() == ["Work ...", "Work: 2 of 7 after 9 s"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["-n"], r"^0 of \d+ stages"),
        (["-nF", "--set-threads", "ubm=2", "--set-resources", "ubm:mem_mb=99", "-c2"], "threads: 2\n.*mem_mb=99,"),
        (["--dag"], 'label = "ubm'),
        (["--rulegraph"], 'label = "normalise'),
        (["--lint"], "good condition"),
        (["--summary"], r"exp/jobs/page/\w+.done\t.*\tno update"),
    ],
)
def test_snakemake_informs_and_runs_nothing(folder, options, expected):
    before = folder.times("results/**/*") | folder.times("exp/*/*/done.json")
    assert re.search(expected, folder.run(*SETTINGS, options=options))
    assert folder.times("results/**/*") | folder.times("exp/*/*/done.json") == before


def test_snakemakes_report_has_the_figures_and_the_jobs_times(folder):
    assert "Missing metadata" not in folder.run(*SETTINGS, options=["--report", "out.html"])
    page = (folder.path / "out.html").read_text()
    figure = base64.b64encode((folder.path / "results/tiny/evaluate/det-one.png").read_bytes()).decode()
    assert figure in page
    assert set(re.findall(r'"rule": "(\w+)", "runtime"', page)) >= {"features", "ubm", "score", "page"}


def test_that_report_looks_for_the_jobs_of_the_run_whatever_cores_it_had(desk, monkeypatch):
    monkeypatch.setattr("locutor.engine.batching.SMALLEST_JOB", 1)
    monkeypatch.setattr("locutor.recipe.launcher._inform", lambda _: 0)
    monkeypatch.setattr("locutor.recipe.arguments.usable_cores", lambda: 4)
    settings = f"corpus={desk.voices[0]}", "systems={a: {}, b: {scorer: {relevance: 4}}}"
    desk.run(*settings, options=["-c", "1"])
    jobs = Schedule.load().jobs.keys()
    for option, same in (("--report", True), ("-n", False)):
        desk.run(*settings, options=[option])
        assert (Schedule.load().jobs.keys() == jobs) == same


@pytest.mark.parametrize(
    ("options", "rules"),
    [(["-k", "-p", "-R", "page"], {"page"}), (["-f", "results/tiny/evaluate/metrics.tsv"], {"report"})],
)
def test_forcing_redoes_only_what_is_named(folder, options, rules):
    before = folder.times("exp/*/*/done.json")
    output = folder.run(*SETTINGS, options=options)
    assert {path.parts[-3] for path, _ in folder.times("exp/*/*/done.json").items() - before.items()} == rules
    assert ("locutor.engine.worker" in output) == ("-p" in options)


def is_locked(folder):
    with (folder.path / "exp/lock").open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def held_in_a_job(folder):
    """Yield the launcher and its descendants, while one of them redoes a stage."""
    [record] = folder.path.glob("exp/score/*/done.json")
    record.unlink(missing_ok=True)
    (folder.path / "hold").touch()
    try:
        with folder.start(*SETTINGS) as launcher:
            wait_until(lambda: (folder.path / "holding").exists() or launcher.poll() is not None)
            yield launcher, psutil.Process(launcher.pid).children(recursive=True), record
    finally:
        for name in ("hold", "holding"):
            (folder.path / name).unlink(missing_ok=True)


def test_under_kill_9_of_the_launcher_the_lock_lasts_as_long_as_the_run(folder):
    with held_in_a_job(folder) as (launcher, _, record):
        launcher.kill()
        launcher.wait()
        assert is_locked(folder)
    wait_until(lambda: not is_locked(folder))
    assert record.exists()


def test_kill_on_the_launcher_stops_the_run(folder):
    with held_in_a_job(folder) as (launcher, others, record):
        launcher.terminate()
        assert launcher.wait() == 128 + signal.SIGTERM
        assert len(others) > 1
        assert not any(map(is_running, others))
    assert not is_locked(folder)
    assert not record.exists()
    folder.run(*SETTINGS)
    assert record.exists()


@pytest.mark.parametrize(
    ("words", "names", "width"),
    [(["-nc3"], DRY_RUN, 3), (["--dry-r", "-j", "5"], DRY_RUN, 5), (["-kc4", "-Rnormalise"], FORCING, 4)],
)
def test_options_mean_to_the_launcher_what_they_mean_to_snakemake(words, names, width):
    arguments = Arguments.parse(words)
    assert ([each for each in (DRY_RUN, FORCING) if arguments.has(each)], arguments.width) == ([names], width)


def test_a_mistyped_option_is_refused_even_when_nothing_is_left_to_do():
    with pytest.raises(Refusal, match="unrecognized arguments: --confg"):
        Arguments.parse(["--confg", "corpus=mine"]).has(CORES)
