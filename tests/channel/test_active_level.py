import numpy as np
import pytest
import scipy

from locutor.channel.level import active_power, estimate_snr_db, to_db

RATE = 8000


def p56_level_db(samples):
    """Method B of ITU-T P.56, sample by sample: two 30 ms smoothers, a 200 ms hangover and a ladder of thresholds."""
    pole, envelope = np.exp(-1 / (0.03 * RATE)), np.abs(samples)
    for _ in range(2):
        envelope = scipy.signal.lfilter([1 - pole], [1, -pole], envelope)
    held = scipy.ndimage.maximum_filter1d(envelope, 1601, origin=800, mode="constant")
    thresholds = held.max() * 2.0 ** -np.arange(1, 12)
    levels = to_db(np.array([samples @ samples / np.sum(held >= threshold) for threshold in thresholds]))
    return np.interp(15.9, levels - to_db(thresholds**2), levels)


def bursts(rng, pause_seconds):
    talk = [rng.uniform(0.3, 1) * np.hanning(2400) * rng.standard_normal(2400) for _ in range(40)]
    return np.concatenate([np.r_[np.concatenate(talk[i::5]), np.zeros(int(pause_seconds * RATE))] for i in range(5)])


def test_a_steady_tone_is_active_throughout():
    assert active_power(0.2 * np.sin(np.arange(RATE)), RATE) == pytest.approx(0.02, rel=1e-3)


@pytest.mark.parametrize("pause_seconds", [0, 1, 20])
def test_the_active_level_follows_p56(rng, pause_seconds):
    samples = bursts(rng, pause_seconds)
    assert to_db(active_power(samples, RATE)) == pytest.approx(p56_level_db(samples), abs=0.3)


def test_the_active_level_of_real_speech_follows_p56(shared):
    import soundfile

    for path in sorted((shared / "librispeech").rglob("*.flac"))[::150]:
        samples = scipy.signal.resample_poly(soundfile.read(path)[0], 1, 2)
        assert to_db(active_power(samples, RATE)) == pytest.approx(p56_level_db(samples), abs=0.5)


def test_longer_pauses_leave_the_level_and_a_gain_scales_it():
    brief, long = (bursts(np.random.default_rng(0), seconds) for seconds in (1, 20))
    assert active_power(1e-3 * long, RATE) == pytest.approx(1e-6 * active_power(brief, RATE), rel=0.01)


@pytest.mark.parametrize("samples", [np.zeros(800), np.ones(1)])
def test_silence_and_a_single_sample_have_a_usable_level(samples):
    assert 0 < active_power(samples, RATE) <= 1


@pytest.mark.parametrize("snr_db", [5, 15, 30])
def test_the_blind_snr_finds_a_planted_one(rng, snr_db):
    speech = bursts(rng, 1)
    noise = rng.standard_normal(len(speech)) * speech.std() / 10 ** (snr_db / 20)
    assert estimate_snr_db(speech + noise, RATE) == pytest.approx(snr_db, abs=1)
