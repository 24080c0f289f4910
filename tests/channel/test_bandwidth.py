import io

import numpy as np
import pytest
import scipy.signal
import soundfile
import soxr

from locutor.channel.bandwidth import MUFFLED_TOP_HZ, TELEPHONE_TOP_HZ, bandwidth_hz
from locutor.channel.noise import at_snr
from locutor.corpus.sample import voices

RATE = 16000
RESAMPLERS = {
    "soxr": lambda x, rate: soxr.resample(x, 8000, rate),
    "fft": lambda x, rate: scipy.signal.resample(x, len(x) * rate // 8000),
    "polyphase": lambda x, rate: scipy.signal.resample_poly(x, rate // 100, 80),
    "linear": lambda x, rate: np.interp(np.arange(0, len(x), 8000 / rate), np.arange(len(x)), x),
    "hold": lambda x, rate: x[np.arange(len(x) * rate // 8000) * 8000 // rate],
}


@pytest.fixture(scope="module")
def speech():
    rng = np.random.default_rng(0)
    return voices.speak(rng, voices.draw_voice(rng, "m"), voices.draw_room(rng), 4)


def limited(samples, top_hz):
    return soxr.resample(soxr.resample(samples, RATE, 2 * top_hz), 2 * top_hz, RATE)


def with_hiss(samples, snr_db, rng):
    return samples + at_snr(rng.standard_normal(len(samples)), samples, RATE, snr_db)


@pytest.mark.parametrize("top_hz", [2000, 3400, 4000, 5600])
def test_a_planted_edge_is_found(speech, top_hz):
    assert bandwidth_hz(limited(speech, top_hz), RATE) == pytest.approx(top_hz, abs=200)


@pytest.mark.parametrize("rate", [16000, 44100, 48000])
@pytest.mark.parametrize("resampler", RESAMPLERS)
def test_telephone_speech_is_narrow_whatever_upsampled_it(speech, resampler, rate):
    saved = np.rint(RESAMPLERS[resampler](soxr.resample(speech, RATE, 8000), rate) * 32768) / 32768
    assert 3400 <= bandwidth_hz(saved, rate) < TELEPHONE_TOP_HZ


@pytest.mark.parametrize(("form", "subtype"), [("MP3", "MPEG_LAYER_III"), ("OGG", "OPUS")])
def test_a_codec_does_not_widen_it(speech, form, subtype):
    coded = io.BytesIO()
    soundfile.write(coded, limited(speech, 4000), RATE, subtype, format=form)
    coded.seek(0)
    assert 3400 <= bandwidth_hz(*soundfile.read(coded)) < TELEPHONE_TOP_HZ


@pytest.mark.parametrize("added", ["hiss", "whistle", "click", "clipping", "silence"])
def test_what_is_added_afterwards_does_not_widen_it(speech, added, rng):
    narrow, index = limited(speech, 4000), np.arange(len(speech))
    changed = {
        "hiss": with_hiss(narrow, 35, rng),
        "whistle": narrow + 0.02 * np.sin(2 * np.pi * 6100 * index / RATE),
        "click": narrow + 0.5 * (index == 20150),
        "clipping": np.clip(narrow, -0.6 * narrow.max(), 0.6 * narrow.max()),
        "silence": np.pad(narrow, 60 * RATE),
    }
    assert 3400 <= bandwidth_hz(changed[added], RATE) < TELEPHONE_TOP_HZ


@pytest.mark.parametrize("snr_db", [60, 20, 5])
def test_wideband_speech_stays_wide_in_noise(speech, snr_db, rng):
    assert bandwidth_hz(with_hiss(speech, snr_db, rng), RATE) > TELEPHONE_TOP_HZ


def test_speech_at_8_khz_has_the_band_of_a_telephone(speech):
    assert MUFFLED_TOP_HZ < bandwidth_hz(soxr.resample(speech, RATE, 8000), 8000) <= 4000


@pytest.mark.parametrize("samples", [np.zeros(0), np.ones(100), np.zeros(RATE)])
def test_with_nothing_to_measure_it_is_half_the_rate(samples):
    assert bandwidth_hz(samples, RATE) == RATE / 2


def test_the_upsampled_calls_are_told_from_their_originals(shared):
    def narrow(name):
        return bandwidth_hz(*soundfile.read(shared / f"cases/upsampled-phone/{name}.flac")) < TELEPHONE_TOP_HZ

    assert [narrow(name) for name in ("a", "b", "a-up", "b-up")] == [False, False, True, True]
