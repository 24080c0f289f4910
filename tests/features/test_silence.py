"""Silence of any length and place leaves a recording's frames, measures and scores as they were."""

import numpy as np
import pytest
import soundfile

from locutor import Speakers, TrainedSystem
from locutor.features.detection import detect_speech
from locutor.features.silence import without_silence
from locutor.methods.step import Resources
from locutor.pipeline import chain
from locutor.pipeline.audio_input import observation_of
from locutor.pipeline.routes import Pipeline
from locutor.pipeline.system import System

RATE = 16000
PLACES = {"before": 0, "within": 20000, "after": None}


@pytest.fixture
def speech(tiny):
    """A zero at either end could not be told from the padding beside it."""
    return np.trim_zeros(soundfile.read(tiny.parent / "tf001/tf001-s1-1.wav", dtype="float32")[0])


def heard(samples, **settings):
    route = Pipeline(System.parse(settings), Resources(RATE)).routes("test", "test", [()], {"frames"}, before="ubm")[0]
    return next(chain.Chain.prepare(route, {}).run([observation_of(samples, RATE)], {"frames"}))


def padded(speech, padding, place):
    return np.insert(speech, len(speech) if PLACES[place] is None else PLACES[place], padding.astype(np.float32))


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(("seconds", "value"), [(0.03, 0), (1.234, 0), (28, 0), (700, 0), (5, 0.25)])
def test_digital_silence_changes_nothing(speech, place, seconds, value):
    found, expected = heard(padded(speech, np.full(round(seconds * RATE), value), place)), heard(speech)
    np.testing.assert_array_equal(found.pop("frames"), expected.pop("frames"))
    assert found == expected


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("seconds", [28, 700])
@pytest.mark.parametrize("kind", ["dither", "room"])
def test_long_faint_noise_adds_no_speech_and_keeps_the_snr(speech, rng, place, seconds, kind):
    deviation = 2**-16 if kind == "dither" else speech[:1000].std()
    found, expected = heard(padded(speech, rng.normal(0, deviation, seconds * RATE), place)), heard(speech)
    assert found["label:speech_seconds"] == pytest.approx(expected["label:speech_seconds"], rel=0.1)
    assert found["label:estimated_snr_db"] == pytest.approx(expected["label:estimated_snr_db"], abs=3)


def test_an_ordinary_utterance_is_untouched(speech):
    assert without_silence(speech, RATE) is speech


def test_every_channel_loses_the_same_samples(speech):
    pair = np.column_stack([speech, -speech])
    np.testing.assert_array_equal(without_silence(np.pad(pair, [(8000, 0), (0, 0)]), RATE), pair)


def test_silent_frames_are_never_speech():
    assert np.flatnonzero(detect_speech(np.r_[np.zeros(500), 1, 2, 1e-5], 30, 3)).tolist() == [500, 501]


def test_a_long_recordings_level_speech_and_snr_are_those_of_the_whole(speech, rng, monkeypatch):
    """Its second piece holds only a murmur, 35 dB down, which alone would pass for speech."""
    whole = np.concatenate([speech, speech[::-1] / 56])[: 2 * len(speech) - 1000]
    whole += rng.normal(0, speech.std() / 200, len(whole))
    expected = heard(whole, normalise="none", features={"c0": True})
    monkeypatch.setattr(chain, "PIECE_SECONDS", 2)
    found = heard(whole, normalise="none", features={"c0": True})
    assert found["label:speech_seconds"] == pytest.approx(expected["label:speech_seconds"], abs=0.03)
    assert found["label:estimated_snr_db"] == pytest.approx(expected["label:estimated_snr_db"], abs=0.5)
    np.testing.assert_allclose(found["frames"][:100], expected["frames"][:100], atol=0.01)


def test_the_padded_case_scores_as_its_speech_does(shared):
    case = shared / "cases/mostly-zeros"
    system, speakers = TrainedSystem.load(case / "v.system"), Speakers.load(case / "p.speakers")
    plain, with_zeros = system.score(speakers, [case / "speech.flac", case / "padded.flac"]).llr.T
    np.testing.assert_allclose(with_zeros, plain, atol=0.05)
    assert speakers.names[with_zeros.argmax()] == "s02"
