import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

from encoded_audio import encode
from locutor.errors import Refusal
from locutor.io import audio
from locutor.io.audio import audio_files, duration, read, read_file
from locutor.io.utterance import Utterance

RATE = 16000
TIME = np.arange(12 * RATE) / RATE
SWEEP = 0.3 * np.sin(2 * np.pi * (150 * TIME + 10 * TIME**2))  # no two stretches of it are alike
VBR = {"coding": {"abr": "1"}, "bit_rate": 32000}
FRAGMENTS = {"movflags": "empty_moov", "frag_duration": "1000000"}
WRITTEN = {
    "memo.m4a": ("ipod", "aac", {}),
    "fast-start.M4A": ("ipod", "aac", {"movflags": "faststart"}),
    "lossless.m4a": ("ipod", "alac", {}),
    "browser.mp4": ("mp4", "aac", {"piped": True, **FRAGMENTS}),
    "stream.aac": ("adts", "aac", {}),
    "tagged.aac": ("adts", "aac", {"write_id3v2": "1", "write_apetag": "1"}),
    "counted.Mp3": ("mp3", "libmp3lame", VBR),
    "piped.mp3": ("mp3", "libmp3lame", {"piped": True, **VBR}),
    "untagged-mp3.wav": ("mp3", "libmp3lame", {"piped": True, "id3v2_version": "0", **VBR}),
    "mp3-inside.wav": ("wav", "libmp3lame", {}),
    "voice.opus": ("ogg", "libopus", {}),
    "flac.oga": ("ogg", "flac", {}),
    "saved.webm": ("webm", "libopus", {}),
    "browser.webm": ("webm", "libopus", {"piped": True}),
    "webm-named.wav": ("webm", "libopus", {"piped": True}),
    "piped.flac": ("flac", "flac", {"piped": True}),
    "piped.wav": ("wav", "pcm_s16le", {"piped": True}),
    "piped-rf64.wav": ("wav", "pcm_s16le", {"piped": True, "rf64": "always"}),
    "piped.aiff": ("aiff", "pcm_s16be", {"piped": True}),
    "piped.au": ("au", "pcm_s16be", {"piped": True}),
    "memo.caf": ("caf", "pcm_s16le", {}),
    "memo.wma": ("asf", "wmav2", {"bit_rate": 32000}),
    "packed.wv": ("wv", "wavpack", {}),
}
ID3V1 = b"TAG" + b"\xe9t\xe9".ljust(125, b"\0")
ID3V2 = b"ID3\3\0\0\0\0\x20\0" + bytes(4096)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    for name, (container, codec, options) in WRITTEN.items():
        encode(folder / name, SWEEP, RATE, container, codec, **options)
    return folder


def likeness(samples, expected):
    """The correlation at the best delay of up to a codec's few frames."""
    piece = expected[4096:12000]
    return np.correlate(samples[:16000], piece).max() / (piece @ piece)


@pytest.mark.parametrize("name", WRITTEN)
def test_what_a_phone_a_browser_or_a_pipe_writes_is_read_whole(folder, name):
    samples, rate = read_file(folder / name)
    assert (samples.dtype, rate, duration(folder / name)) == (np.float32, RATE, len(samples) / RATE)
    assert len(samples) / RATE == pytest.approx(12, abs=0.15)
    assert likeness(samples, SWEEP) == pytest.approx(1, abs=0.1)
    assert folder / name in audio_files(folder)


@pytest.mark.parametrize("name", WRITTEN)
def test_a_segment_is_that_stretch_of_the_whole(folder, name):
    whole, path = read_file(folder / name)[0], str(folder / name)
    for start, end in ((1.5, 2.0), (7.25, 9.0), (11.0, None)):
        segment = read(Utterance("u", path, "s", start=start, end=end))[0]
        expected = whole[round(start * RATE) : end and round(end * RATE)]
        slack = 16 if "webm" in name or "wma" in name else 0  # these containers keep time in milliseconds
        assert abs(len(segment) - len(expected)) <= slack
        shifts = range(-slack, slack + 1)
        assert min(np.abs(segment[100:4000] - expected[100 + by : 4000 + by]).max() for by in shifts) < 0.03
    with pytest.raises(Refusal, match=r"ends at 13 s.*lasts 1[12]\.\d\d s"):
        read(Utterance("u", path, "s", start=8.0, end=13.0))
    with pytest.raises(Refusal, match=r"starts at 20 s.*lasts 1[12]\.\d\d s"):
        read(Utterance("u", path, "s", start=20.0))


@pytest.mark.parametrize(
    "name", ["memo.m4a", "fast-start.M4A", "browser.mp4", "stream.aac", "counted.Mp3", "voice.opus", "saved.webm"]
)
def test_a_truncated_compressed_file_is_refused(folder, tmp_path, name):
    content = (folder / name).read_bytes()
    (tmp_path / name).write_bytes(content[: len(content) * 5 // 8 + 1])
    with pytest.raises(Refusal, match=f"{name}.*cut short"):
        read_file(tmp_path / name)


@pytest.mark.parametrize("name", ["counted.Mp3", "piped.mp3", "stream.aac", "piped.flac", "plain.flac", "plain.wav"])
def test_tags_before_and_after_the_audio_change_nothing(folder, tmp_path, name):
    if name.startswith("plain"):
        soundfile.write((folder := tmp_path) / name, SWEEP, RATE)
    tagged = tmp_path / f"tagged-{name}"
    tagged.write_bytes(ID3V2 + (folder / name).read_bytes() + ID3V1)
    np.testing.assert_array_equal(read_file(tagged)[0], read_file(folder / name)[0])


@pytest.mark.parametrize("name", ["counted.Mp3", "piped.mp3", "stream.aac", "voice.opus"])
def test_streams_joined_end_to_end_are_read_to_the_end(folder, tmp_path, name):
    (tmp_path / name).write_bytes(2 * (folder / name).read_bytes())
    assert len(read_file(tmp_path / name)[0]) / RATE == pytest.approx(24, abs=0.3)


@pytest.mark.parametrize("declared", [0, 2 * len(SWEEP) + 44, 0x7FFFF000, 0xFFFFFFFF])
def test_a_wav_whose_header_was_never_completed_gives_the_same_samples(tmp_path, declared):
    soundfile.write(path := tmp_path / "a.wav", SWEEP, RATE)
    content, expected = bytearray(path.read_bytes()), read_file(path)[0]
    content[4:8] = content[40:44] = declared.to_bytes(4, "little")
    path.write_bytes(content)
    np.testing.assert_array_equal(read_file(path)[0], expected)


def test_ogg_without_its_last_page_has_no_end_flag_and_is_read(folder, tmp_path):
    content = (folder / "voice.opus").read_bytes()
    (tmp_path / "android.opus").write_bytes(content[: content.rindex(b"OggS")])
    assert 10.9 < duration(tmp_path / "android.opus") <= 12


def test_amr_gives_160_samples_for_each_frame(tmp_path, rng):
    frames = (b"\x3c" + rng.bytes(31) for _ in range(50))  # 12.2 kbit/s, as in RFC 4867
    (tmp_path / "a.amr").write_bytes(b"#!AMR\n" + b"".join(frames))
    samples, rate = read_file(tmp_path / "a.amr")
    assert (len(samples), rate) == (8000, 8000)


def test_narrowband_opus_is_not_passed_off_as_wideband(tmp_path):
    assert read_file(encode(tmp_path / "call.webm", SWEEP[:8000], 8000, "webm", "libopus"))[1] == 8000


@pytest.mark.parametrize("name", ["a.mp3", "a.aac", "a.m4a", "a.webm"])
def test_text_under_the_name_of_audio_is_refused(tmp_path, name):
    (tmp_path / name).write_text("<html>Not found</html>\n" * 50)
    with pytest.raises(Refusal, match=name):
        read_file(tmp_path / name)


def test_headerless_samples_that_begin_like_mp3_stay_samples(tmp_path):
    (tmp_path / "a.wav").write_bytes(b"\xff\xfb" + (SWEEP * 32768).astype("<i2").tobytes())
    raw = {"rate": RATE, "channels": 1, "encoding": "PCM_16", "endian": "little", "header_bytes": 0}
    assert len(read(Utterance("u", str(tmp_path / "a.wav"), "s", raw=raw))[0]) == len(SWEEP) + 1
    with pytest.raises(Refusal):
        read_file(tmp_path / "a.wav")


def test_channels_that_differ_by_dither_or_codec_noise_are_mono(tmp_path, rng):
    speech = SWEEP[: 3 * RATE] * np.repeat([1, 0, 1], RATE)
    both = speech[:, None] + rng.triangular(-1, 0, 1, (len(speech), 2)) / 32768
    soundfile.write(tmp_path / "a.wav", both, RATE)
    encode(tmp_path / "a.m4a", both, RATE, "ipod", "aac", bit_rate=48000)
    encode(tmp_path / "a.opus", both, RATE, "ogg", "libopus", bit_rate=32000)
    for path in tmp_path.iterdir():
        np.testing.assert_array_equal(read_file(path)[0], read_file(path, 0)[0])


def test_the_noise_that_aac_substitutes_in_each_channel_is_not_a_second_speaker(tmp_path, rng, shared):
    speech = read_file(audio_files(shared / "librispeech")[1000])[0][: 4 * RATE]
    both = speech[:, None] + rng.triangular(-3, 0, 3, (len(speech), 2)) / 32768
    path = encode(tmp_path / "a.m4a", both, RATE, "ipod", "aac", bit_rate=64000)
    assert np.std(np.diff(audio.read_channels(path)[0])) > np.std(speech) * 10 ** (-audio.ALIKE_DB / 20)
    np.testing.assert_array_equal(read_file(path)[0], read_file(path, 0)[0])


def test_one_short_turn_on_a_second_channel_is_real_stereo(tmp_path):
    both = np.tile(SWEEP[:, None], (10, 2))
    both[5000:9000, 1] += SWEEP[:4000]
    soundfile.write(tmp_path / "a.wav", both, RATE)
    with pytest.raises(Refusal, match=r"channels differ.*--channel"):
        read_file(tmp_path / "a.wav")


def test_pyav_is_not_imported_for_wav_flac_or_sphere(tmp_path):
    for name in ("wav", "flac", "nist"):
        soundfile.write(tmp_path / f"a.{name}", SWEEP[:RATE], RATE)
    code = "import sys; from locutor.io.audio import *; [*map(read_file, sys.argv[1:])]; print('av' in sys.modules)"
    command = [sys.executable, "-c", code, *tmp_path.iterdir()]
    assert subprocess.check_output(command, cwd=Path(audio.__file__).parents[2], text=True) == "False\n"


@pytest.mark.parametrize(
    ("name", "seconds"),
    [
        ("mp3-vbr-cut/a.mp3", 2.09),
        ("ogg-no-eos/a.opus", 5.42),
        ("wav-zero-length/a.wav", 0.3),
        ("stereo-nearly-same/a.wav", 0.3),
    ],
)
def test_files_from_other_writers_have_their_known_lengths(shared, name, seconds):
    samples, rate = read_file(shared / "cases" / name)
    assert len(samples) / rate == pytest.approx(seconds, abs=0.02)
