import os
import subprocess
import sys
from pathlib import Path

import kaldiio
import numpy as np
import pytest
import soundfile
from typer.main import get_command

import locutor as package
from locutor import api
from locutor.cli.main import app
from locutor.cli.methods import PAGES
from locutor.methods.registry import methods_in
from locutor.methods.slots import FAMILIES
from locutor.recipe.config import Config
from locutor.recipe.config_files import read_settings

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("command", get_command(app).commands)
def test_every_commands_help_shows_an_example(command, locutor):
    assert f"locutor {command}" in " ".join(locutor(command, "--help").out.partition("Example")[2].split())


def test_help_imports_no_numerical_library():
    script = "import sys, locutor.cli.main; sys.exit(bool({'numpy', 'pydantic', 'yaml'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": str(ROOT / "lib")}, check=True)


def test_the_version_is_the_same_everywhere(locutor):
    version = locutor("--version").out.split()[1]
    assert f'version = "{version}"' in (ROOT / "pyproject.toml").read_text()
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")
    assert f"## {version}" in (ROOT / "CHANGELOG.md").read_text()


def test_the_package_offers_the_apis_names():
    assert {name: getattr(package, name) for name in package.__all__} == {x: getattr(api, x) for x in api.__all__}


def test_init_writes_the_defaults_and_never_overwrites(locutor, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    locutor("init")
    assert Config.of(read_settings(Path("config.yaml"))).results_name("sample") == "sample"
    Path("config.yaml").write_text("name: mine\n")
    assert "exists already" in locutor("init", status=2).err
    assert Path("config.yaml").read_text() == "name: mine\n"


def test_methods_shows_a_slot_or_a_method_with_its_defaults(locutor):
    assert all(f"  {name} " in locutor("methods", "norm").out for name in methods_in("norm"))
    shown = locutor("methods", "map").out
    assert "relevance: 10" in shown
    assert "jfa" not in shown
    assert "Did you mean 'scorer'" in locutor("methods", "scorrer", status=2).err


def test_the_methods_page_is_current(locutor):
    written = (ROOT / "docs/methods.md").read_text(encoding="utf-8")
    assert written == locutor("methods", "--markdown").out, "run: locutor methods --markdown > docs/methods.md"


def test_the_methods_page_links_every_prose_page():
    assert set(PAGES) == {page.stem for page in ROOT.glob("docs/methods/*.md")}
    assert {slot for slots in PAGES.values() for slot in slots} <= set(FAMILIES)


def test_features_need_no_protocol_and_keep_kaldis_keys_whole(locutor, few_voices, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("speech/José M").mkdir(parents=True)
    for take in (1, 2):
        soundfile.write(f"speech/José M/take {take}.wav", *soundfile.read(few_voices / f"tf001/tf001-s1-{take}.wav"))
    locutor("features", "it's {here}", "--config", "corpus=speech", "system={features: {coefficients: 7}}")
    indexed, stored = kaldiio.load_scp("it's {here}/feats.scp"), dict(kaldiio.load_ark("it's {here}/feats.ark"))
    assert list(indexed) == list(stored) == Path("it's {here}/utt2spk").read_text(encoding="utf-8").split()[::2]
    assert len(stored) == 2
    for key, frames in stored.items():
        np.testing.assert_array_equal(indexed[key], frames)
        np.testing.assert_allclose(frames.std(axis=0), np.ones(14), atol=1e-3)


def test_features_train_a_front_end_that_learns(locutor, few_voices, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    system = "system={ubm: {gaussians: 8}, transform: {method: lda, dimensions: 5}}"
    locutor("features", "out", "-c", "1", "--config", f"corpus={few_voices}", system)
    assert {frames.shape[1] for _, frames in kaldiio.load_ark("out/feats.ark")} == {5}
    assert not Path("exp/score").exists()


def test_a_dry_run_works_where_the_path_looks_like_a_wildcard(locutor, few_voices, tmp_path, monkeypatch):
    (tmp_path / "Ana's take {2}").mkdir()
    monkeypatch.chdir(tmp_path / "Ana's take {2}")
    locutor("run", "-n", "--config", f"corpus={few_voices}", "run=evaluate", "system={ubm: {gaussians: 8}}")
    assert list(Path("exp").glob("ubm/*/stage.json"))
    assert not list(Path("exp").glob("*/*/done.json"))
