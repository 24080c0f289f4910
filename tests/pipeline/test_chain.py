import numpy as np
import pytest

from locutor.errors import Refusal
from locutor.methods.facts import DESCRIPTIONS, is_label, recording
from locutor.methods.registry import methods_in
from locutor.methods.slots import FAMILIES
from locutor.methods.step import Resources, Scorer
from locutor.pipeline import chain, scoring
from locutor.pipeline.chain import Chain
from locutor.pipeline.routes import Pipeline
from locutor.pipeline.settings import layered
from locutor.pipeline.system import System


def frames_of(samples, rate=16000):
    route = Pipeline(System.parse(), Resources(16000)).test()[0]
    links = [link for link in route if link.place != "ubm"]
    return next(Chain.prepare(links, {}).run([recording(samples, rate)], {"frames"}))["frames"]


@pytest.fixture
def bursts(rng):
    return rng.standard_normal(96000) * np.repeat(np.tile([1, 1, 0.001], 8), 4000)


def test_every_method_speaks_the_vocabulary_of_facts():
    for slot in FAMILIES:
        for method in methods_in(slot).values():
            named = [
                fact for role in ("needs", "gives", "invalidates", "learns_from") for fact in getattr(method, role, ())
            ]
            assert all(fact in DESCRIPTIONS or is_label(fact) for fact in named), method


def test_features_do_not_depend_on_the_level(bursts):
    np.testing.assert_allclose(frames_of(bursts), frames_of(bursts / 1000), atol=1e-3)


def test_digital_silence_and_clipping_give_finite_features(bursts):
    bursts[20000:50000] = 0
    frames = frames_of(np.clip(bursts, -0.1, 0.1))
    assert np.isfinite(frames).all()
    np.testing.assert_allclose(frames.std(axis=0), 1, atol=1e-3)


def test_a_long_recording_goes_through_in_pieces(bursts, monkeypatch):
    whole = frames_of(bursts)
    monkeypatch.setattr(chain, "PIECE_SECONDS", 1.5)
    pieces = frames_of(bursts)
    assert 0 < len(whole) - len(pieces) < 12
    assert np.corrcoef(whole[:80].ravel(), pieces[:80].ravel())[0, 1] > 0.99


def test_narrowband_audio_is_never_upsampled(bursts):
    with pytest.raises(Refusal, match="sampled at 8000 Hz"):
        frames_of(bursts, 8000)


def test_settings_survive_a_round_trip():
    members = [{"norm": "s-norm"}, {"scorer": {"method": "eigenchannel", "rank": "5"}, "deltas": "none"}]
    system = System.parse(
        {"fuse": members, "calibration": "logistic", "augment": {"enrol": ["white", ["pink", "clip"]]}}
    )
    assert System.parse(system.settings()) == system


def test_options_pass_from_the_default_method_only_to_those_that_have_them():
    merged = layered({"scorer": {"relevance": 16, "top": 5}}, {"scorer": "eigenchannel"})
    assert merged == {"scorer": {"method": "eigenchannel", "relevance": 16}}


@pytest.mark.parametrize("density", [0.01, 0.6])
def test_trials_get_their_own_scores_and_sparse_lists_fill_no_matrix(rng, density):
    cells = []

    class Planted(Scorer):
        def score(self, enrolled, tests, model):
            cells.append(len(enrolled["x"]) * len(tests))
            return 1000 * enrolled["x"][:, None] + np.array(tests)

    models, tests = rng.permutation(np.argwhere(rng.random((600, 300)) < density)).T
    scores = scoring.Scoring(Planted(), None).trials(lambda x: {"x": x}, range(300), models, tests)
    np.testing.assert_array_equal(scores, 1000 * models + tests)
    assert sum(cells) <= len(scores) / scoring.DENSE
