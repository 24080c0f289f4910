import shutil
from contextlib import chdir
from pathlib import Path

import pytest

from locutor.cli.main import run_command
from locutor.corpus.sample.recordings import sample_manifest
from locutor.corpus.settings import SampleOptions
from locutor.engine import worker
from locutor.engine.jobs import Schedule, marker
from locutor.errors import Refusal
from locutor.recipe import launcher

QUICK = """\
run: [evaluate]
system: {ubm: {gaussians: 2, iterations: 2}}
metrics: {resamples: 100}
"""


@pytest.fixture(scope="session")
def voices(tmp_path_factory):
    """Two corpora of different synthetic voices, as speaker trees."""
    trees = []
    for seed in (0, 1):
        options = SampleOptions(targets=4, background=4, sessions=2, utterances=1, seconds=1, seed=seed)
        (manifest := sample_manifest(options, tmp_path_factory.mktemp("voices"))).unlink()
        trees.append(manifest.parent)
    return trees


class Desk:
    """A user's folder. Commands run in this process, and so do the jobs, and figures are not rendered."""

    def __init__(self, voices, capsys):
        self.voices, self.capsys = voices, capsys
        self.before_jobs, self.computed = lambda: None, []

    def corpus(self, path, which=0):
        return shutil.copytree(self.voices[which], Path(path), dirs_exist_ok=True)

    def command(self, *words, status=0):
        self.computed = []
        with pytest.raises(SystemExit) as ending:
            run_command(list(map(str, words)))
        said = "".join(self.capsys.readouterr())
        assert ending.value.code == status, said
        return said

    def run(self, *settings, options=(), status=0):
        return self.command("run", *options, "--config", *settings, status=status)

    def run_jobs(self, _arguments, _title, pending, _logs):
        self.before_jobs()
        for job in Schedule.load().jobs:
            if not Path(marker(job)).exists() and worker.main(Path(marker(job)), 1):
                raise Refusal("the run failed.")
        self.computed = [ref.rule for ref in pending]

    @staticmethod
    def contents(folder=".", but=()):
        paths = (path for path in Path(folder).rglob("*") if path.is_file() and path.parts[0] not in but)
        return {path: path.read_bytes() for path in paths}


def save_title(drawing, paths):
    for path in paths:
        path.write_text(drawing.title)


@pytest.fixture
def desk(voices, tmp_path, capsys, monkeypatch):
    desk = Desk(voices, capsys)
    monkeypatch.setattr(launcher, "_run_quietly", desk.run_jobs)
    monkeypatch.setattr("locutor.report.figures.save", save_title)
    (home := tmp_path / "desk").mkdir()
    (home / "config.yaml").write_text(QUICK)
    with chdir(home):
        yield desk
