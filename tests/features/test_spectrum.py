import numpy as np
import pytest
import scipy

from locutor.features import filterbank
from locutor.features.cepstra import append_deltas, cosine_basis, deltas, log_energies
from locutor.features.detection import detect_speech
from locutor.features.spectrum import Framing, frame_energies, power_spectrum, preemphasise


@pytest.mark.parametrize("rate", [8000, 16000, 22050])
def test_power_spectrum_is_the_windowed_periodogram_of_each_frame(rng, rate):
    samples, framing = rng.standard_normal(3 * rate).astype(np.float32), Framing.at(rate)
    window = np.hamming(framing.length)
    frames = [samples[at : at + framing.length] for at in range(0, len(samples) - framing.length + 1, framing.shift)]
    expected = np.abs(np.fft.rfft(3 * window * frames, framing.fft_size)) ** 2 / (window @ window)
    np.testing.assert_allclose(power_spectrum(samples, framing, gain=3), expected, rtol=1e-3, atol=1e-4)
    np.testing.assert_allclose(frame_energies(samples, framing), np.mean(np.square(frames), axis=1), rtol=1e-5)


def test_unit_white_noise_has_unit_power_in_every_bin(rng):
    power = power_spectrum(rng.standard_normal(160000).astype(np.float32), Framing.at(8000))
    np.testing.assert_allclose(power.mean(axis=0), 1, atol=0.12)


def test_a_signal_shorter_than_a_frame_gives_one_frame():
    assert power_spectrum(np.ones(7, np.float32), Framing.at(16000)).shape == (1, 257)


def test_preemphasis_is_a_first_difference_that_repeats_the_first_sample(rng):
    samples = rng.standard_normal(50)
    np.testing.assert_allclose(preemphasise(samples, 0.9), samples - 0.9 * np.r_[samples[0], samples[:-1]])


def test_scales_pass_through_their_defining_points():
    assert filterbank.mel(1000) == pytest.approx(1000, abs=0.02)
    assert filterbank.bark(1000) == pytest.approx(6 * np.log(5 / 3 + np.sqrt(25 / 9 + 1)))


@pytest.mark.parametrize("scale", [filterbank.mel, filterbank.linear, filterbank.bark])
def test_filters_are_triangles_of_unit_area_evenly_spaced_on_their_scale(scale):
    edges, positions = np.linspace(scale(100), scale(3800), 22), scale(np.arange(129) * 8000 / 256)
    triangles = np.array([np.interp(positions, edges[i : i + 3], [0, 1, 0]) for i in range(20)]).T
    filters = filterbank.triangular_filters(scale, 20, 129, 8000, 100, 3800)
    np.testing.assert_allclose(filters, triangles / triangles.sum(axis=0), atol=1e-6)
    np.testing.assert_allclose(scale(filterbank.band_centres_hz(filters, 8000)), edges[1:-1], rtol=0.03)


def test_bands_that_miss_every_bin_are_an_error():
    with pytest.raises(ValueError, match="too narrow"):
        filterbank.triangular_filters(filterbank.mel, 128, 65, 8000, 20, 3800)


@pytest.mark.parametrize("first", [0, 1])
def test_cepstra_are_the_orthonormal_cosine_transform(rng, first):
    bands = rng.uniform(0.1, 9, (5, 30))
    expected = scipy.fft.dct(np.log(bands), norm="ortho")[:, first : first + 12]
    np.testing.assert_allclose(log_energies(bands) @ cosine_basis(30, first, 12), expected, atol=1e-5)


def test_digital_silence_has_a_finite_logarithm():
    assert np.isfinite(log_energies(np.zeros((2, 4), np.float32))).all()


@pytest.mark.parametrize("count", [1, 3, 20])
def test_deltas_are_least_squares_slopes(rng, count):
    frames = rng.standard_normal((count, 3))
    padded = np.pad(frames, ((2, 2), (0, 0)), "edge")
    slopes = [np.polyfit(np.arange(5), padded[t : t + 5], 1)[0] for t in range(count)]
    np.testing.assert_allclose(deltas(frames, 2), slopes, atol=1e-12)


def test_appended_deltas_are_the_derivatives_of_a_parabola():
    t = np.arange(20.0)
    expected = np.column_stack([t**2, 2 * t, np.full(20, 2)])
    np.testing.assert_allclose(append_deltas(t[:, None] ** 2, 2, 2)[4:-4], expected[4:-4])


@pytest.mark.parametrize("gain", [1e-6, 1, 1e6])
def test_speech_is_near_the_loud_frames_and_clear_of_the_noise(gain):
    def kept(*levels):
        return detect_speech(gain * np.repeat(levels, 20), range_db=30, margin_db=3)[::20].tolist()

    assert kept(1e-6, 5e-4, 2e-3, 1) == [False, False, True, True]
    assert kept(0.1, 0.15, 0.25, 1) == [False, False, True, True]


@pytest.mark.parametrize("energies", [np.zeros(9), np.ones(1), np.linspace(1, 1.1, 50), np.r_[np.zeros(99), 1]])
def test_some_frames_always_count_as_speech(energies):
    assert detect_speech(energies, 30, 3)[energies.argmax()]


def test_digital_silence_is_not_speech_even_when_it_fills_most_of_a_recording():
    energies = np.r_[np.zeros(950), np.geomspace(0.01, 1, 50)]
    speech = detect_speech(energies, 30, 3)
    assert speech[-30:].all()
    assert not speech[:950].any()
