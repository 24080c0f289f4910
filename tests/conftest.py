import csv
import os
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from locutor.cli.main import run_command
from locutor.corpus.sample.recordings import sample_manifest
from locutor.corpus.settings import SampleOptions
from locutor.corpus.speech import read_corpus
from locutor.engine.graph import Graph
from locutor.methods import facts, registry
from locutor.methods.plugins import loading
from locutor.recipe.arguments import Arguments
from locutor.recipe.config import Config
from locutor.recipe.plan import Plan

ROOT = Path(__file__).parents[1]
SMALL = "system={ubm: {gaussians: 8}}"
SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """Outside data, which lies beside the project and may be absent."""
    if not (SHARED / "librispeech").is_dir():
        pytest.skip("needs the outside data in ../shared")
    return SHARED


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The manifest of a few synthetic voices."""
    options = SampleOptions(targets=8, background=12, sessions=2, seconds=2)
    return sample_manifest(options, tmp_path_factory.mktemp("tiny"))


@pytest.fixture
def own_copy(tiny, tmp_path):
    """The same, free to edit."""
    return shutil.copytree(tiny.parent, tmp_path / "corpus") / tiny.name


@pytest.fixture
def plan(tiny, tmp_path, monkeypatch):
    """Plan a run in an empty folder from `--config` words."""
    monkeypatch.chdir(tmp_path)

    def planned(*words, corpus=tiny, small=True):
        return Plan(
            Config.of(Arguments.parse(["--config", f"corpus={corpus}", *[SMALL] * small, *words]).settings), Graph()
        )

    return planned


class Folder:
    """A place to run the launcher, as a user would."""

    def __init__(self, path, corpus):
        self.path, self.corpus = path, corpus
        path.mkdir(parents=True, exist_ok=True)

    def start(self, *words, options=(), **popen):
        settings = [f"corpus={self.corpus}", "name=tiny", SMALL, "metrics={resamples: 100}", *words]
        command = [sys.executable, "-m", "locutor", "run", *options, "--config", *settings]
        environment = os.environ | {"PYTHONPATH": str(ROOT / "lib")}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.path, env=environment, **pipes, **popen)

    def run(self, *words, options=(), status=0, **popen):
        with self.start(*words, options=options, **popen) as process:
            output = process.communicate()[0]
        assert process.returncode == status, output
        return output

    def table(self, name):
        with (self.path / "results/tiny" / name).open(encoding="utf-8") as file:
            return list(csv.DictReader(file, delimiter="\t"))

    def tables(self):
        return {path.relative_to(self.path): path.read_bytes() for path in self.path.glob("results/**/*.tsv")}

    def times(self, pattern):
        return {path: path.stat().st_mtime_ns for path in self.path.glob(pattern)}


@pytest.fixture(scope="session")
def folder_at(tiny):
    return lambda path, corpus=tiny: Folder(path, corpus)


class Outcome(NamedTuple):
    out: str
    err: str


@pytest.fixture
def locutor(capsys):
    """Run a command in this process, and check its status."""

    def run(*words, status=0):
        with pytest.raises(SystemExit) as ending:
            run_command([str(word) for word in words])
        outcome = Outcome(*capsys.readouterr())
        assert ending.value.code == status, outcome
        return outcome

    return run


@pytest.fixture(scope="session")
def few_voices(tmp_path_factory):
    options = SampleOptions(targets=4, background=12, sessions=2, seconds=1.5)
    return sample_manifest(options, tmp_path_factory.mktemp("voices")).parent


@pytest.fixture
def forget_plugins(monkeypatch):
    """Leaves the registry and the vocabulary as they were. A test may call it sooner, to act as a fresh process."""
    registry.methods_in("mask")
    tables = [registry._BY_NAME, registry._BY_CLASS, loading._loaded]
    tables += [facts.FRAME_FACTS, facts.UTTERANCE_FACTS, facts.DESCRIPTIONS]
    before = [dict(table) for table in tables]
    monkeypatch.setattr(sys, "path", list(sys.path))

    def forget():
        for table, content in zip(tables, before, strict=True):
            table.clear()
            table.update(content)

    yield forget
    forget()


@pytest.fixture(scope="session")
def speech(tiny, tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("speech")):
        return read_corpus(tiny)
