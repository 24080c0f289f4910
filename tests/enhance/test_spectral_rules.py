import numpy as np
import pytest
import scipy
from scipy.special import i0e, i1e

from locutor.enhance import mmse, subtraction
from locutor.features.spectrum import Framing
from locutor.methods.enhancers import Berouti
from locutor.methods.registry import methods_in
from locutor.methods.spectra import Spectrum


def test_plain_subtraction_is_equation_8():
    assert subtraction.subtract(np.array([[5.0, 1.0]]), np.array([[2.0, 2.0]])).tolist() == [[3, 0]]


@pytest.mark.parametrize(("snr_db", "factor"), [(-10, 4.75), (-5, 4.75), (0, 4), (10, 2.5), (20, 1), (30, 1)])
def test_berouti_uses_the_papers_factor_and_floor(snr_db, factor):
    power = np.zeros((1, 100))
    power[0, 0] = 100 * 10 ** (snr_db / 10)
    speech = subtraction.berouti(power, np.ones_like(power), 4, 0.02)
    assert speech[0, :2] == pytest.approx([power[0, 0] - factor, 0.02])


def test_non_linear_subtraction_takes_more_amplitude_from_noisier_bins():
    amplitudes, noise = np.array([[1.0, 2.0, 50.0]] * 3), np.full((3, 3), 4 / np.pi)  # a mean amplitude of 1
    speech = subtraction.non_linear(amplitudes**2, noise, memory=0.5, peak=3, decay=0.5, floor=0)
    assert np.sqrt(speech[-1]) == pytest.approx([0, 2 - 3 / 2, 50 - 1])


def test_the_prior_snr_is_equation_15():
    prior = mmse.prior_snr(np.array([[16.0], [8.0], [0.0], [0.0]]), np.full((4, 1), 2.0), 0.75, 2)
    assert prior[:, 0] == pytest.approx([3, 2.5, 1.625, 0.96875])
    assert not mmse.prior_snr(np.ones((3, 2)), np.ones((3, 2))).any()


@pytest.mark.parametrize(("prior", "posterior"), [(0.1, 0.5), (1, 2), (10, 1), (30, 40)])
def test_the_amplitude_gain_gives_the_posterior_mean_by_quadrature(prior, posterior):
    amplitude, phase = np.linspace(0, 20, 4001)[:, None], np.linspace(0, 2 * np.pi, 200, endpoint=False)
    misfit = np.abs(posterior**0.5 - amplitude * np.exp(1j * phase)) ** 2
    density = amplitude * np.exp(-(amplitude**2) / prior - misfit)
    expected = (amplitude * density).sum() / density.sum()
    assert mmse.amplitude_gain(np.array(prior), np.array(posterior)) * posterior**0.5 == pytest.approx(expected, 1e-3)


def test_the_wiener_gain_has_the_least_error(rng):
    speech, noise = 3**0.5 * rng.standard_normal(200000), rng.standard_normal(200000)
    best = scipy.optimize.minimize_scalar(lambda gain: np.mean((gain * (speech + noise) - speech) ** 2)).x
    assert mmse.wiener_gain(3.0) == pytest.approx(best, abs=0.005)


@pytest.mark.parametrize("method", [name for name, method in methods_in("enhance").items() if not method.learns_from])
def test_nothing_changes_where_there_is_no_noise(method, rng):
    power = rng.exponential(size=(20, 9)).astype(np.float32)
    power[5] = 0
    heard = {"power": power, "noise": np.zeros_like(power), "framing": Framing(16, 8, 0.97)}
    enhanced = methods_in("enhance")[method]().apply(heard, None)["power"]
    assert enhanced.dtype == np.float32
    assert enhanced == pytest.approx(power, rel=1e-4)


def test_berouti_measures_a_frames_snr_without_pre_emphasis(rng):
    noise = rng.standard_normal(64000)
    samples = noise + 18**0.5 * np.sin(2 * np.pi * 300 * np.arange(64000) / 16000)  # 10 dB over the noise, with it
    heard = Spectrum().apply({"samples": samples.astype(np.float32), "rate": 16000, "level": 1}, None)
    estimate = np.broadcast_to(heard["analyse"](noise).mean(axis=0), heard["power"].shape)
    heard |= {"noise": estimate, "subtracted": estimate}

    def factor(**options):
        return np.mean(Berouti(**options).apply(heard, None)["subtracted"] / estimate)

    assert factor() == pytest.approx(2.5, abs=0.03)
    assert factor(frame_snr="pre-emphasised") > 3.9


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_the_amplitude_gain_is_that_of_scipys_bessel_functions_at_any_snr(precision):
    prior, posterior = np.meshgrid([0, *np.logspace(-6, 12, 40)], np.logspace(-8, 12, 300))
    x = prior / (1 + prior) * posterior
    expected = np.sqrt(np.pi * x) / (2 * posterior) * ((1 + x) * i0e(x / 2) + x * i1e(x / 2))
    np.testing.assert_allclose(
        mmse.amplitude_gain(prior.astype(precision), posterior.astype(precision)), expected, 3e-6
    )
