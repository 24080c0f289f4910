import numpy as np
import pytest
import scipy

from locutor.features.plp import equal_loudness, plp
from locutor.features.rasta import rasta

CENTRES_HZ = np.linspace(200, 3700, 20)


def test_plp_is_the_cepstrum_of_the_all_pole_fit_to_the_loudness(rng):
    bands = rng.lognormal(0, 2, (4, 20))
    for band, cepstra in zip(bands, plp(np.log(bands), CENTRES_HZ, 8), strict=True):
        loudness = np.cbrt(band * equal_loudness(CENTRES_HZ))
        lags = np.fft.ifft(np.r_[loudness[0], loudness, loudness[-1], loudness[::-1]]).real
        predictor = scipy.linalg.solve_toeplitz(lags[:8], lags[1:9])
        model = (lags[0] - predictor @ lags[1:9]) / np.abs(np.fft.fft(np.r_[1, -predictor], 4096)) ** 2
        np.testing.assert_allclose(cepstra, np.fft.ifft(np.log(model)).real[:9], atol=1e-5)


def test_loudness_rises_by_12_db_an_octave_at_first_and_is_flat_at_last():
    low, double, high = equal_loudness(np.array([5, 10, 1e6]))
    assert (double / low, high) == pytest.approx((16, 1), rel=0.01)


def test_plp_of_a_pure_tone_or_of_silence_is_finite():
    assert np.isfinite(plp(np.log(np.vstack([np.eye(20) * 1e6, np.zeros(20)]) + 1e-8), CENTRES_HZ, 20, 1)).all()


@pytest.mark.parametrize("hz", [0.1, 1, 4, 20])
def test_rasta_has_the_published_transfer_function(hz):
    phases, z = np.exp(2j * np.pi * hz / 100 * np.arange(3000)), np.exp(2j * np.pi * hz / 100)
    response = 0.1 * z**2 * (2 + z**-1 - z**-3 - 2 * z**-4) / (1 - 0.98 / z)
    np.testing.assert_allclose(rasta(phases.real[:, None])[900:-2, 0], (response * phases).real[900:-2], atol=1e-6)


def test_rasta_removes_a_fixed_channel_from_the_first_frame_on(rng):
    frames = rng.standard_normal((40, 3))
    np.testing.assert_allclose(rasta(frames + np.array([30, -2, 7])), rasta(frames), atol=1e-9)
