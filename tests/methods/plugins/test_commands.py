"""Plug-ins in files and installed packages, through the commands and the recipe's real jobs."""

import os
import py_compile
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

from locutor import Caveat, Refusal, TrainedSystem, register
from locutor.cli.main import run_command
from locutor.methods.plugins.loading import load_plugins

QUANTILE = '''\
# my_methods.py
import numpy as np
from locutor import register


@register("normalise", "quantile")
def subtract_quantile(frames: np.ndarray, quantile: float = 0.5) -> np.ndarray:
    """Subtract a quantile of each coefficient."""
    return frames - np.quantile(frames, quantile, axis=0)
'''
AUDIO = """\
import numpy as np
from locutor import register

register("corruption", "quieter")(lambda samples, gain=0.5: gain * samples)
register("corruption", "misspelt")(lambda sample: sample)
register("noise", "three-quarters")(lambda observed: 0.75 * observed)
register("enhance", "minus")(lambda power, noise, rng: power - noise)
"""
STANDARD = """\
import warnings
import numpy as np
from locutor import register
from settings_beside import RANDOM

@register("normalise", "standard", labels=["length"])
def standard(frames):
    print("printed by the plug-in")
    warnings.warn("warned by the plug-in")
    frames = np.random.default_rng(0).normal(size=frames.shape) if RANDOM else frames
    return {"frames": (frames - frames.mean(0)) / frames.std(0), "length": "odd" if len(frames) % 2 else "even"}
"""
INSTALLED = """\
from locutor import register
from locutor.methods.step import Corruption

@register("corruption", "unchanged")
class Unchanged(Corruption):
    def apply(self, observation, model):
        return {"samples": observation["samples"]}

register("corruption", "doubled")(lambda samples: 2 * samples)
"""


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my_methods.py").write_text(QUANTILE)
    return tmp_path


def locutor(*words, status=0, search=()):
    """A fresh process, which writes bytecode as Python usually does."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[3] / "lib"), *search])}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run([sys.executable, "-P", "-m", "locutor", *words], env=environment, **pipes)
    assert (done.returncode != 0) == bool(status), done.stdout
    return done.stdout


def install(source):
    (info := Path("site/mine-1.0.dist-info")).mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[locutor.methods]\nmine = installed_methods\n")
    Path("site/installed_methods.py").write_text(source)
    return [str(Path("site").resolve())]


def settings(tiny, *words):
    return "--config", f"corpus={tiny}", "name=tiny", "system={ubm: {gaussians: 8}}", "metrics.resamples=100", *words


def recipe_scores():
    files = Path("results/tiny/evaluate/scores").iterdir()
    return {file.stem: np.loadtxt(file, skiprows=1, usecols=3, delimiter="\t") for file in files}


@pytest.mark.parametrize(
    "words",
    [
        ["quantile", "--plugin", "my_methods.py"],
        ["normalise", "--config", "plugins=[my_methods.py]"],
        ["--config", "plugins=[my_methods.py]", "quantile"],
        ["--config", "plugins=my_methods.py"],
        [],
    ],
)
def test_the_catalogue_lists_a_plug_in(words, here, capsys):
    if not words:
        Path("config.yaml").write_text("plugins: [my_methods.py]\n")
    with pytest.raises(SystemExit, match="0"):
        run_command(["methods", *words])
    assert re.search(r"quantile +Subtract a .*\(from my_methods.py\)\s+quantile: 0.5", capsys.readouterr().out)


def test_degrade_and_enhance_run_plug_ins(here, speech, capsys):
    Path("audio.py").write_text(AUDIO)
    source = str(speech.tests[0].path)
    for command, *words in (
        ["degrade", "--method", "quieter"],
        ["enhance", "--method", "minus", "--noise", "three-quarters"],
    ):
        with pytest.raises(SystemExit, match="0"):
            run_command([command, source, f"{command}.wav", *words, "--plugin", "audio.py"])
        assert soundfile.read(f"{command}.wav")[0] == pytest.approx(soundfile.read(source)[0] / 2, abs=1e-3)
    with pytest.raises(SystemExit, match="2"):
        run_command(["degrade", source, "x.wav", "--method", "misspelt", "--plugin", "audio.py"])
    assert "Did you mean 'samples'?" in capsys.readouterr().err


def test_a_saved_system_waits_for_its_plug_in_and_notes_an_edit(here, train, scores_of, forget_plugins):
    load_plugins(["my_methods.py"])
    (system := train(normalise="quantile")).save("my.system")
    expected = scores_of(system)
    forget_plugins()
    with pytest.raises(Refusal, match=r"`normalise: quantile`.*--plugin my_methods.py"):
        TrainedSystem.load("my.system")
    load_plugins([Path("my_methods.py").rename("moved.py")])
    assert np.array_equal(scores_of(TrainedSystem.load("my.system")), expected)
    Path("moved.py").write_text(QUANTILE.replace("frames - np", "frames + np"))
    load_plugins(["moved.py"])
    with pytest.warns(Caveat, match="has been edited"):
        TrainedSystem.load("my.system")


def test_a_corruption_that_served_only_in_training_is_not_needed_afterwards(here, train, scores_of, forget_plugins):
    register("corruption", "clipped")(lambda samples: samples.clip(-0.05, 0.05))
    calibration = {"method": "logistic", "tests": ["none", "clipped"]}
    (system := train(augment={"background": ["clipped"]}, calibration=calibration, norm="s-norm")).save("my.system")
    expected = scores_of(system)
    train(augment={"enrol": ["clipped"]}).save("enrol.system")
    forget_plugins()
    assert np.array_equal(scores_of(TrainedSystem.load("my.system")), expected)
    with pytest.raises(Refusal, match="`corruption: clipped`"):
        TrainedSystem.load("enrol.system")


def test_two_files_cannot_share_a_name(here):
    Path("other.py").write_text(QUANTILE)
    with pytest.raises(Refusal, match=r"a method in my_methods.py \(line 6\) has this name"):
        load_plugins(["my_methods.py", "other.py"])


def test_the_recipe_runs_plug_ins_and_reruns_only_what_an_edit_reaches(here, tiny):
    Path("standard.py").write_text(STANDARD)
    (beside := Path("settings_beside.py")).write_text("RANDOM = 0\n")
    py_compile.compile(str(beside), invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    words = settings(
        tiny,
        "plugins=[my_methods.py, standard.py]",
        "systems={cmvn: {}, mine: {normalise: standard}, q: {normalise: quantile}}",
        "conditions={same: {test: [unchanged, doubled]}}",
        "sweep={normalise.quantile: [0.25, 0.5]}",
        "breakdowns=[length]",
    )
    output = locutor("run", *words, search=(search := install(INSTALLED)))
    assert "printed by the plug-in" in output and "warned by the plug-in" in output
    before = recipe_scores()
    cmvn, mine, *swept = (before[name] for name in sorted(before))
    assert mine == pytest.approx(cmvn, abs=1e-3) and len(swept) == 2 and not np.allclose(*swept)
    assert "odd" in next(Path("results/tiny/evaluate").glob("breakdown-*.tsv")).read_text()

    stages, status = {*Path("exp").glob("*/*")}, beside.stat()
    beside.write_text("RANDOM = 1\n")
    os.utime(beside, ns=(status.st_atime_ns, status.st_mtime_ns))
    locutor("run", *words, search=search)
    after = recipe_scores()
    assert [np.allclose(before[name], after[name], atol=0.01) for name in sorted(before)] == [True, False, True, True]
    added = [each.parent.name for each in {*Path("exp").glob("*/*")} - stages]
    assert added.count("ubm") == 1 and "features" not in added


@pytest.mark.parametrize("body", ["open('absent.npy')", "register('filter', 'x')(lambda frames: open('absent.npy'))"])
def test_an_error_in_a_plug_in_shows_its_traceback_on_import_and_in_a_job(body, here, tiny):
    Path("broken.py").write_text(f"from locutor import register\n{body}\n")
    output = locutor("run", *settings(tiny, "plugins=[broken.py]", "systems={x: {filter: x}}"), status=1)
    assert 'broken.py", line 2' in output and "FileNotFoundError" in output


def test_a_broken_installed_package_is_named_with_its_traceback(here):
    output = locutor("methods", status=1, search=install("open('absent.npy')\n"))
    assert 'installed_methods.py", line 1' in output and "The installed plug-in `mine` failed" in output
