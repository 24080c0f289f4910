"""The user's settings win, or are refused by name, in the recipe, in `export` and in the library alike."""

import warnings
from pathlib import Path

import pytest

import locutor
from locutor import api
from locutor.errors import Refusal
from locutor.methods.registry import name_of
from locutor.model.trained import TrainedSystem
from locutor.recipe.arguments import Arguments
from locutor.recipe.config import Config
from locutor.recipe.single_system import SingleSystem
from locutor.yaml_text import load_yaml


@pytest.fixture(params=["run", "export", "train"])
def resolve(request, plan, tiny, monkeypatch):
    """A function from a config's `system`, as text, to the system that would be trained and the notes on it."""

    def in_run(text):
        planned = plan("run=evaluate", f"system={text}", small=False)
        return planned.expansions["evaluate"].variants[0].system, planned.experiments["evaluate"].context.notes

    def in_export(text):
        with warnings.catch_warnings(record=True, action="always") as caught:
            chosen = SingleSystem(None, Arguments.parse(["--config", f"corpus={tiny}", f"system={text}"]))
        return chosen.system, [str(each.message) for each in caught]

    def in_train(text):
        with warnings.catch_warnings(record=True, action="always") as caught:
            trained = locutor.train(locutor.read_corpus(tiny), load_yaml(text, ""))
        return trained.bands[0].system, [str(each.message) for each in caught]

    if request.param == "train":  # it plans in full, and computes nothing
        monkeypatch.setattr(api, "run_in_memory", lambda *_: None)
        monkeypatch.setattr(api.Training, "packed", lambda self, *_: TrainedSystem(self.bands))
    return {"run": in_run, "export": in_export, "train": in_train}[request.param]


def banks(system):
    return [(name_of(bank := member.chosen("filterbank")), bank.bands) for member in system.parts]


def test_the_user_wins_over_every_member_of_a_preset(resolve):
    assert set(banks(resolve("{preset: best-clean, filterbank: {method: mel, bands: 50}}")[0])) == {("mel", 50)}
    assert {bands for _, bands in banks(resolve("{preset: best-clean, filterbank: {bands: 50}}")[0])} == {50}


def test_another_method_does_not_inherit_a_presets_options(resolve):
    system, _ = resolve("{preset: best-clean, features: plp}")
    assert {name_of(member.chosen("features")) for member in system.parts} == {"plp"}


@pytest.mark.parametrize(
    ("text", "slot"),
    [("{cohort: extreme}", "cohort"), ("{noise: martin}", "noise"), ("{fuse: [{cohort: extreme}, {}]}", "cohort")],
)
def test_a_setting_that_nothing_reads_is_refused(resolve, text, slot):
    with pytest.raises(Refusal, match=f"system.{slot} has no effect"):
        resolve(text)


@pytest.mark.parametrize(
    ("text", "cautioned"),
    [
        ("{}", True),
        ("{ubm: {iterations: 2}}", True),
        ("{ubm: {gaussians: 8}}", False),
        ("{fuse: [{ubm: {gaussians: 8}}, {}]}", True),
        ("{fuse: [{ubm: {gaussians: 8}}, {ubm: {gaussians: 4}}]}", False),
    ],
)
def test_the_caution_about_the_ubms_size_appears_only_where_the_user_left_it_open(resolve, text, cautioned):
    assert any("ubm.gaussians" in note for note in resolve(text)[1]) == cautioned


def test_nor_does_it_appear_in_a_sweep_of_that_size(plan):
    planned = plan("run=evaluate", "sweep={ubm.gaussians: [4, 8]}", small=False)
    assert not any("ubm.gaussians" in note for note in planned.experiments["evaluate"].context.notes)


def test_the_user_wins_over_a_preset_that_export_names(plan, tiny):
    words = ["--config", f"corpus={tiny}", "system={filterbank: {method: mel, bands: 50}, ubm: {gaussians: 8}}"]
    assert set(banks(SingleSystem("best-clean", Arguments.parse(words)).system)) == {("mel", 50)}


@pytest.mark.parametrize(
    ("sweep", "expected"),
    [
        ("{filterbank.bands: [24, 50]}", [{("linear", 24), ("mel", 24)}, {("linear", 50), ("mel", 50)}]),
        ("{filterbank: [{method: mel, bands: 50}, {method: linear, bands: 40}]}", [{("mel", 50)}, {("linear", 40)}]),
    ],
)
def test_a_sweep_reaches_every_member_of_a_preset(plan, sweep, expected):
    system = "system={preset: best-clean, features: {coefficients: 12}}"
    variants = plan("run=evaluate", system, f"sweep={sweep}").expansions["evaluate"].variants
    assert [set(banks(variant.system)) for variant in variants] == expected


def test_a_sweep_over_methods_reaches_every_member_of_a_preset(plan):
    planned = plan("run=evaluate", "system={preset: best-clean}", "sweep={features: [plp, cepstra]}")
    systems = [variant.system for variant in planned.expansions["evaluate"].variants]
    assert [{name_of(x.chosen("features")) for x in system.parts} for system in systems] == [{"plp"}, {"cepstra"}]


@pytest.mark.parametrize("words", [["--config", "run=[fa,mf,lnorm]"], ["--configfile", "mine.yaml"]])
def test_an_explicit_run_beside_systems_runs_them_all(plan, words):
    Path("mine.yaml").write_text("run: [fa, mf, lnorm]")
    config = Config.of(Arguments.parse([*words, "--config", "systems={a: {}}"]).settings)
    assert list(config.chosen_experiments()) == ["fa", "mf", "lnorm", "evaluate"]
