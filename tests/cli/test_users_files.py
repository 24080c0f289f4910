"""No command changes a file of the user's, whatever it is called."""

import shutil
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from locutor.cli.main import app
from locutor.errors import Refusal
from locutor.model.speakers import Speakers
from locutor.model.trained import TrainedSystem
from locutor.sources import PACKAGE
from tiny_networks import tiny_network

SAVED = Path(__file__).parents[1] / "model/format-1"
SYSTEM, RECORDING = SAVED / "sample.system", SAVED / "test.flac"
OWN_FILES = [
    *("my.system", "my.speakers", "b.wav", "b.png", "report.html", "data/speech/trials", "data/speech/test/wav.scp"),
    *(
        "data/train/utt2spk",
        "data/train/feats.scp",
        "results/speech/evaluate/metrics.tsv",
        "results/speech/report.html",
    ),
    *(
        "exp/tri1/final.mdl",
        "exp/ubm/final.dubm",
        "exp/train/log/1.log",
        "exp/lists/train.json",
        "exp/jobs/score/1.log",
    ),
]


def test_every_command_leaves_a_folder_full_of_a_users_files_unchanged(locutor, few_voices, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(few_voices, "speech")
    shutil.copy(RECORDING, "a.flac")
    for path in map(Path, OWN_FILES):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    Path("config.yaml").write_text("corpus: speech\nrun: [evaluate]\n")
    trials = [(model, test) for model in range(3) for test in range(6)]
    Path("trials").write_text("".join(f"m{m} t{t} {'' if t % 3 == m else 'non'}target\n" for m, t in trials))
    for name, sign in (("scores", 1), ("other", -1)):
        Path(name).write_text("".join(f"m{m} t{t} {m * t * sign + m}\n" for m, t in trials))
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    saved = f"{SYSTEM} {SAVED / 'sample.speakers'}"
    name = Speakers.load(SAVED / "sample.speakers").names[0]
    refused = ["init", "export my.system", "features data/train", f"enrol {SYSTEM} my.speakers alice a.flac"]
    refused += [
        f"{x} a.flac {outputs}" for x in ("enhance", "degrade") for outputs in ("b.wav", "c.wav --picture b.png")
    ]
    refused += [f"score {SYSTEM} speech trials --out my.system", "calibrate scores --key trials --out my.system"]
    Path("my.onnx").write_text("mine")
    before[tmp_path / "my.onnx"] = b"mine"
    refused += [f"quantise speech --model {tiny_network(tmp_path / 'tiny.onnx')} --out my.onnx"]
    done = [
        "match a.flac a.flac --model tiny.onnx",
        "run",
        "clean --yes",
        "check speech",
        "methods",
        "features data/speech",
        "degrade a.flac c.wav",
    ]
    done += ["eval scores trials", "compare scores other trials"]
    done += [f"verify {saved} {name} a.flac", f"identify {saved} a.flac"]
    for status, lines in ((2, refused), (0, done)):
        for line in lines:
            locutor(*line.split(), status=status)
            assert [path for path, content in before.items() if path.read_bytes() != content] == [], line
    commands = {command.name or command.callback.__name__ for command in app.registered_commands}
    assert {line.split()[0] for line in (*refused, *done)} == commands


def test_features_replace_their_own_earlier_selves_and_others_only_when_told(
    locutor, few_voices, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    words = "features", "mfcc", "--config", f"corpus={shutil.copytree(few_voices / 'tf001', 'speech/tf001')[:6]}"
    locutor(*words)
    locutor(*words)
    before, other = Path("mfcc/feats.ark").read_bytes(), "system={deltas: none}"
    assert "--replace" in locutor(*words, other, status=2).err
    assert Path("mfcc/feats.ark").read_bytes() == before
    locutor(*words, other, "--replace")
    assert Path("mfcc/feats.ark").stat().st_size < len(before)


def test_speakers_files_are_private_when_new_and_keep_their_mode_and_their_link(locutor, tmp_path):
    file, link = tmp_path / "vault/my.speakers", tmp_path / "link"
    link.symlink_to(file)
    locutor("enrol", SYSTEM, link, "alice", RECORDING)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    for mode in (0o600, 0o640):
        file.chmod(mode)
        locutor("enrol", SYSTEM, link, f"bob-{mode}", RECORDING)
        assert stat.S_IMODE(file.stat().st_mode) == mode
    assert link.is_symlink()
    assert len(Speakers.load(file).names) == 3


KILLED_WHILE_WRITING = """
import os, sys
import numpy as np
from locutor.cli.main import main

number = int(sys.argv.pop())
np.save = lambda *_, **__: os.kill(os.getpid(), number)
main()
"""


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_an_enrolment_that_is_killed_leaves_no_partial_file(number, tmp_path, monkeypatch):
    if number == signal.SIGKILL and sys.platform != "linux":
        pytest.skip("only Linux has files without a name")
    monkeypatch.setenv("PYTHONPATH", str(PACKAGE.parent))
    file = shutil.copy(SAVED / "sample.speakers", tmp_path)
    words = "enrol", SYSTEM, file, "newcomer", RECORDING, str(int(number))
    assert subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, *words]).returncode in (-number, 128 + number)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [(SAVED / "sample.speakers").read_bytes()]


@pytest.mark.parametrize(
    ("kind", "own", "foreign"), [(TrainedSystem, "system", "speakers"), (Speakers, "speakers", "system")]
)
def test_the_library_saves_over_a_foreign_file_only_when_told(kind, own, foreign, tmp_path):
    saved, path = kind.load(SAVED / f"sample.{own}"), tmp_path / "file"
    for content in (b"mine", (SAVED / f"sample.{foreign}").read_bytes()):
        path.write_bytes(content)
        with pytest.raises(Refusal, match="replace=True"):
            saved.save(path)
        assert path.read_bytes() == content
    saved.save(path, replace=True)
    kind.load(path)
