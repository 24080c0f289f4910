from typing import NamedTuple

import pytest

from locutor.cli.main import run_command
from locutor.corpus.sample.recordings import sample_manifest
from locutor.corpus.settings import SampleOptions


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
