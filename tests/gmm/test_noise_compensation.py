"""PMC, Jacobian adaptation and VTS against Monte Carlo sums of speech and noise."""

from dataclasses import replace

import numpy as np
import pytest

from locutor.features.cepstra import cosine_basis
from locutor.gmm.jacobian import Jacobians
from locutor.gmm.log_bands import BandMixture, BandUbm, Noise, band_mixture
from locutor.gmm.mixture import Mixture
from locutor.gmm.noise_model import measure_noise, quiet_frames
from locutor.gmm.pmc import LogNormal, LogNormalSpeakers, speaker_means, speaker_offsets
from locutor.gmm.sampled_pmc import Sampled, realign
from locutor.gmm.statistics import accumulate
from locutor.gmm.training import maximise
from locutor.gmm.vts import estimate_clean, refine_noise

BANDS = 4
BASIS = cosine_basis(BANDS, 0, BANDS)
NOISE = Noise(np.float32([0.5, -1, 1, 0]), np.float32(0.08 * np.eye(BANDS) + 0.04), -0.4)
SILENCE = Noise(np.full(BANDS, -30, np.float32), NOISE.covariance)
DYNAMICS = np.float32([0.3])


def speech(spread=0.3):
    """Three Gaussians over cepstra and their deltas."""
    rng = np.random.default_rng(0)
    means = np.hstack([rng.normal(0.5, 1.5, (3, BANDS)) @ BASIS, rng.normal(0, 0.3, (3, BANDS))])
    variances = rng.uniform(0.5, 1.5, means.shape) * np.repeat([spread**2, 0.05], BANDS)
    ubm = Mixture(np.array([0.5, 0.3, 0.2]), means, variances)
    bands = ubm.weights, means[:, :BANDS] @ BASIS.T, (BASIS * variances[:, None, :BANDS]) @ BASIS.T
    return BandUbm(ubm, BandMixture(*map(np.float32, bands)), BASIS)


def noisy_frames(ubm, noise, draws=60_000):
    """(draws, gaussians, dimensions), with deltas by finite differences in time."""
    rng, step = np.random.default_rng(1), 1e-4
    static, slope = (x @ BASIS.T for x in np.split(rng.normal(ubm.means, ubm.deviations, (draws, 3, 2 * BANDS)), 2, 2))
    added, drift = rng.multivariate_normal(np.zeros(BANDS), noise.covariance, (2, draws, 1))
    now, later = (
        np.log(np.exp(static + t * slope + noise.log_gain) + np.exp(noise.mean + added + t * DYNAMICS**0.5 * drift))
        for t in (0, step)
    )
    return np.concatenate([now @ BASIS, (later - now) / step @ BASIS], axis=2)


@pytest.mark.parametrize("pmc", [LogNormal(speech()), Sampled(speech(), 1024, 0), Sampled(speech(1.5), 1024, 0)])
def test_pmc_matches_monte_carlo_in_static_and_delta_moments(pmc):
    frames, noisy = noisy_frames(pmc.model.ubm, NOISE), pmc.combine(NOISE, DYNAMICS).ubm
    np.testing.assert_allclose((noisy.means - frames.mean(axis=0)) / frames.std(axis=0), 0, atol=0.06)
    np.testing.assert_allclose(noisy.variances, frames.var(axis=0), rtol=0.15)


def test_the_log_normal_approximation_fails_on_broad_gaussians():
    model = speech(2)
    truth = noisy_frames(model.ubm, NOISE).mean(axis=0)
    errors = [
        abs(pmc.combine(NOISE, DYNAMICS).ubm.means - truth).max() for pmc in (LogNormal(model), Sampled(model, 64, 0))
    ]
    assert errors[0] > 4 * errors[1]


@pytest.mark.parametrize("pmc", [LogNormal(speech()), Sampled(speech(), 64, 0), Sampled(speech(2), 16, 2)])
def test_pmc_changes_nothing_without_noise(pmc):
    ubm, combined = pmc.model.ubm, pmc.combine(SILENCE, DYNAMICS)
    for name, array in combined.ubm.arrays().items():
        np.testing.assert_allclose(array, ubm.arrays()[name], atol=1e-4, rtol=1e-4)
    means = ubm.means + np.random.default_rng(2).normal(size=(2, *ubm.means.shape))
    np.testing.assert_allclose(speaker_means(pmc.model, combined, speaker_offsets(pmc.model, means)), means, atol=1e-4)


def test_speakers_that_follow_the_ubm_are_close_to_speakers_combined_exactly():
    model = speech(1)
    combined, ubm = Sampled(model, 1024, 0).combine(NOISE, DYNAMICS), model.ubm
    offsets = ubm.deviations * np.random.default_rng(3).normal(size=ubm.means.shape)

    def relative_error(size, dimensions):
        means = ubm.means + size * offsets
        exact = noisy_frames(replace(ubm, means=means), NOISE).mean(axis=0) - noisy_frames(ubm, NOISE).mean(axis=0)
        followed = speaker_means(model, combined, speaker_offsets(model, means[None]))[0] - combined.ubm.means
        return np.linalg.norm((followed - exact)[:, :dimensions]) / np.linalg.norm(exact[:, :dimensions])

    assert relative_error(0.03, BANDS) < 0.02  # the static part is the exact derivative
    assert relative_error(0.3, 2 * BANDS) < 0.15  # and offsets as large as a speaker's, with deltas, stay close


@pytest.mark.parametrize("loudness", [-30, 0, 30])
def test_many_speakers_get_the_means_of_their_own_log_normal_combinations(loudness):
    model, noise = speech(1), replace(NOISE, mean=NOISE.mean + loudness)
    means = model.ubm.means + model.ubm.deviations * np.random.default_rng(3).normal(size=(3, *model.ubm.means.shape))
    for own, found in zip(means, LogNormalSpeakers.of(model, means).noisy_means(noise), strict=True):
        bands = replace(model.bands, means=model.bands.means + (own - model.ubm.means)[:, :BANDS] @ model.inverse)
        alone = LogNormal(replace(model, ubm=replace(model.ubm, means=own), bands=bands))
        np.testing.assert_allclose(found, alone.combine(noise, DYNAMICS).ubm.means, atol=1e-4)


def test_realigning_is_an_iteration_of_em():
    ubm = speech(2).ubm
    frames = np.float32(noisy_frames(ubm, NOISE, 200).swapaxes(0, 1))
    start = Mixture(ubm.weights, frames.mean(axis=1), frames.var(axis=1))
    expected = maximise(start, accumulate(start, np.repeat(frames, [5, 3, 2], axis=0).reshape(-1, 2 * BANDS)), 0)
    for name, array in realign(start, frames, ubm.weights).arrays().items():
        np.testing.assert_allclose(array, expected.arrays()[name], atol=1e-3)


def test_jacobian_adaptation_is_the_derivative_at_each_models_own_noise():
    rng, model = np.random.default_rng(4), speech()
    clean, references = rng.normal(size=(2, 3, BANDS)), NOISE.mean + 0.01 * rng.normal(size=(2, 1, BANDS))
    target = NOISE.mean + np.array([0.03, -0.02, 0.02, 0.03])
    means = np.concatenate([np.logaddexp(clean, references) @ BASIS, np.ones((2, 3, BANDS))], axis=2)
    adapted = Jacobians.at(model, means, references, 1).adapt(target)
    np.testing.assert_allclose(adapted[..., :BANDS], np.logaddexp(clean, target) @ BASIS, atol=4e-4)
    np.testing.assert_array_equal(adapted[..., BANDS:], 1)
    slopes = 5 / (np.exp(clean - references) + 5)
    np.testing.assert_allclose(Jacobians.at(model, means, references, 5).slopes, np.moveaxis(slopes, 0, -1), atol=1e-4)


def clean_and_noisy(model, noise, count=20_000):
    rng = np.random.default_rng(5)
    source = rng.choice(3, count, p=model.ubm.weights)
    clean = rng.normal(model.ubm.means[source], model.ubm.deviations[source])[:, :BANDS] @ BASIS.T
    return clean, np.logaddexp(clean + noise.log_gain, rng.multivariate_normal(noise.mean, noise.covariance, count))


def test_vts_is_close_to_the_monte_carlo_conditional_mean():
    model = speech()
    clean, noisy = clean_and_noisy(model, NOISE, 200_000)
    expected = []
    for heard in noisy[:20]:  # weigh each draw of speech by the density of the noise that would complete it
        fits = (clean + NOISE.log_gain < heard).all(axis=1)
        added = np.log(np.exp(heard) - np.exp(clean[fits] + NOISE.log_gain))
        distances = ((added - NOISE.mean) @ np.linalg.inv(NOISE.covariance) * (added - NOISE.mean)).sum(axis=1)
        expected.append(np.average(clean[fits], axis=0, weights=np.exp(-distances / 2 - added.sum(axis=1))))
    zeroth, first = (abs(estimate_clean(model.bands, NOISE, noisy[:20], order) - expected).mean() for order in (0, 1))
    assert first < 0.04 < zeroth < 0.25 < abs(noisy[:20] - expected).mean()


@pytest.mark.parametrize("order", [0, 1])
def test_vts_changes_nothing_without_noise(order):
    clean, _ = clean_and_noisy(speech(), SILENCE, 300)
    np.testing.assert_allclose(estimate_clean(speech().bands, SILENCE, clean, order), clean, atol=1e-4)


def test_vts_finds_a_planted_noise_from_a_wrong_start():
    _, noisy = clean_and_noisy(speech(), NOISE, 3000)
    noise = replace(NOISE, mean=NOISE.mean + np.array([0.5, -0.5, -0.5, 0.5]))
    for _ in range(4):
        noise = refine_noise(speech().bands, noise, noisy)
    np.testing.assert_allclose(noise.mean, NOISE.mean, atol=0.1)


def test_band_moments_recover_the_level_that_the_features_leave_out():
    model = speech(0.15)  # narrow enough for the shape alone to tell the Gaussians apart
    clean, _ = clean_and_noisy(model, SILENCE)
    shape = Mixture(model.ubm.weights, model.ubm.means[:, 1:BANDS], model.ubm.variances[:, 1:BANDS])
    found = band_mixture(shape, clean @ BASIS[:, 1:], clean)
    np.testing.assert_allclose(found.means, model.bands.means, atol=0.01)
    np.testing.assert_allclose(found.covariances, model.bands.covariances, atol=0.005)


def test_the_noise_is_measured_in_pauses_and_not_in_digital_silence():
    log_bands = np.random.default_rng(6).multivariate_normal(NOISE.mean, NOISE.covariance, 6000)
    energies = np.repeat([0, 0.25, 2], 2000)
    log_bands[:2000], log_bands[4000:] = -18, 4
    quiet = quiet_frames(energies)
    noise = measure_noise(log_bands[quiet], energies[quiet])
    np.testing.assert_allclose(noise.mean, NOISE.mean, atol=0.03)
    np.testing.assert_allclose(noise.covariance, NOISE.covariance, atol=0.015)
    assert noise.log_gain == pytest.approx(np.log(0.75))
