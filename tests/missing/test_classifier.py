import numpy as np
import pytest
from scipy.special import expit

from locutor.missing.classifier import Classifier, cues
from locutor.missing.training_noise import varied_noise


def test_posteriors_follow_bayes_rule_with_each_bands_own_prior(rng):
    priors = np.array([0.2, 0.7])
    reliable = rng.random((20000, 2)) < priors
    seen = rng.normal(size=(20000, 2, 2))
    seen[..., 0] += 2 * reliable
    expected = expit(2 * seen[..., 0] - 2 + np.log(priors / (1 - priors)))
    assert np.abs(Classifier.train(seen, reliable, 2, rng).posteriors(seen) - expected).mean() < 0.015


def test_a_band_that_is_always_reliable_in_training_stays_so(rng):
    seen = rng.normal(size=(500, 1, 3))
    assert Classifier.train(seen, np.ones((500, 1), bool), 2, rng).posteriors(seen).min() > 0.95


def test_cues_do_not_depend_on_the_level(rng):
    noisy, noise = rng.lognormal(size=(2, 50, 8))
    assert cues(100 * noisy, 100 * noise) == pytest.approx(cues(noisy, noise), abs=1e-5)


def test_training_noises_have_unit_power_and_run_from_white_to_brown(rng):
    noises = np.array([varied_noise(8000, 8000, rng) for _ in range(60)])
    power = np.abs(np.fft.rfft(noises)) ** 2
    falls_db = 10 * np.log10(power[:, 500:1000].mean(axis=1) / power[:, 2000:4000].mean(axis=1)) / 2  # per octave
    assert np.mean(noises**2, axis=1) == pytest.approx(1, rel=1e-4)
    assert (falls_db.min(), falls_db.max()) == pytest.approx((0, 6), abs=0.6)
