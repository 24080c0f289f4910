from dataclasses import astuple, replace

import numpy as np
import pytest
import soxr

from locutor.benchmark.fit_sound_classes import UNCLASSED, Examples, draw_examples, fit, gradients, slowed
from locutor.benchmark.sounds import unit
from locutor.corpus.sample import voices
from locutor.features.sound_classes import SoundClassifier


def loss(model, batch):
    shares, traits = batch.present / batch.present.sum(axis=1, keepdims=True), model.traits(batch.cues)
    posteriors = model.log_posteriors(np.einsum("wf,wft->wt", shares, traits))
    of_classes = -posteriors[np.arange(len(shares)), batch.classes][batch.classes != UNCLASSED].sum()
    of_frames = np.logaddexp(0, model.activity(traits) * np.where(batch.active, -1, 1)) * shares
    return of_classes + of_frames[np.isin(batch.classes, (0, UNCLASSED))].sum()


def test_the_gradients_are_those_of_the_loss(rng):
    weights = [rng.normal(size=shape) for shape in ((4, 5), (6, 1), (6, 4), (5, 3))]
    present, classes = np.arange(7) < np.array([7, 4, 7, 6])[:, None], np.array([0, 2, UNCLASSED, 1])
    batch = Examples(rng.normal(size=(4, 7, 3)), present, rng.random((4, 7)) < 0.5, classes)
    for layer, slope in enumerate(gradients(SoundClassifier(*weights), batch)):
        nudge = 1e-6 * rng.normal(size=slope.shape)
        moved = [each + nudge if number == layer else each for number, each in enumerate(weights)]
        change = loss(SoundClassifier(*moved), batch) - loss(SoundClassifier(*weights), batch)
        assert change == pytest.approx(np.vdot(slope, nudge), rel=1e-3)


def test_a_small_fit_learns_and_has_the_shape_of_the_shipped_one(rng):
    spoken = [voices.speak(rng, voices.draw_voice(rng, sex), voices.draw_room(rng), 6) for sex in "fmfm"]
    examples = draw_examples([unit(soxr.resample(each, voices.RATE, 8000)) for each in spoken], 150, rng)
    briefly, longer = fit(examples, rng, epochs=2), fit(examples, rng, epochs=60)
    examples = replace(examples, cues=examples.cues.astype("float32"))
    assert loss(longer, examples) < loss(briefly, examples) / 2
    assert [each.shape for each in astuple(longer)] == [each.shape for each in astuple(SoundClassifier.fitted())]


def test_slowing_keeps_the_pitch():
    slow = slowed(np.sin(2 * np.pi * 210 * np.arange(16000) / 8000), 2)
    assert len(slow) == pytest.approx(32000, rel=0.05)
    assert np.abs(np.fft.rfft(slow[8000:16000])).argmax() == pytest.approx(210, abs=1)
