import tracemalloc

import numpy as np
import pytest
import soundfile

from locutor.corpus.settings import RawFormat
from locutor.errors import Refusal
from locutor.io import audio
from locutor.io.audio import audio_files, read, read_channels, read_file
from locutor.io.decoding import libsndfile
from locutor.io.utterance import Utterance
from small_corpora import burst, record

TONE = 0.3 * np.sin(2 * np.pi * 300 * np.arange(32000) / 8000)
FORMATS = [
    *(("WAV", subtype) for subtype in ("PCM_16", "PCM_24", "FLOAT", "ALAW", "ULAW", "GSM610")),
    *(("NIST", subtype) for subtype in ("PCM_16", "ULAW")),
    ("FLAC", "PCM_16"),
    ("AIFF", "PCM_16"),
    ("OGG", "VORBIS"),
    ("MP3", "MPEG_LAYER_III"),
]


@pytest.mark.parametrize(("container", "subtype"), FORMATS)
def test_every_format_is_read_whole_and_by_segment(tmp_path, container, subtype):
    soundfile.write(path := tmp_path / "A.WAV", TONE, 8000, subtype, format=container)
    samples, rate = read_file(path)
    assert (samples.dtype, rate, len(samples)) == (np.float32, 8000, 32000)
    assert np.corrcoef(samples, TONE)[0, 1] > 0.95
    segment, _ = read(Utterance("a", str(path), "s", start=1.001, end=2.0))
    assert np.corrcoef(segment, TONE[8008:16000])[0, 1] > 0.95


@pytest.mark.parametrize(("container", "subtype"), FORMATS)
def test_a_truncated_file_is_refused_by_name(tmp_path, container, subtype):
    path = record(tmp_path / "cut.wav", 6, subtype=subtype, format=container)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(Refusal, match=r"cut\.wav.*cut short"):
        read_file(path)


@pytest.mark.parametrize(
    ("samples", "cause"),
    [([], "no samples"), (TONE[:80], "under one frame"), (0 * TONE, "silent"), (np.append(TONE, np.nan), "NaN")],
)
def test_useless_samples_are_refused_by_name(tmp_path, samples, cause):
    soundfile.write(tmp_path / "bad.wav", np.array(samples, float), 8000, "FLOAT")
    with pytest.raises(Refusal, match=rf"bad\.wav \(utterance 'u1'\).*{cause}"):
        read(Utterance("u1", str(tmp_path / "bad.wav"), "s"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such file"),
        (b"", "empty"),
        (b"some words\n" * 50, "not a known audio format"),
        (b"NIST_1A\n   1024\nsample_coding -s26 pcm,embedded-shorten-v2.00\n", r"wav\.scp.*sph2pipe -f wav"),
    ],
)
def test_what_is_not_audio_is_refused(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "x.sph").write_bytes(content)
    with pytest.raises(Refusal, match=cause):
        read_file(tmp_path / "x.sph")


def test_a_wav_written_to_a_pipe_is_not_taken_for_truncated(tmp_path):
    content = bytearray(record(path := tmp_path / "a.wav").read_bytes())
    content[4:8] = content[40:44] = b"\xff\xff\xff\x7f"
    path.write_bytes(content)
    assert len(read_file(path)[0]) == 800


def test_identical_channels_are_mono_and_others_need_a_choice(tmp_path):
    soundfile.write(tmp_path / "same.wav", np.column_stack([TONE, TONE]), 8000, "FLOAT")
    soundfile.write(tmp_path / "opposed.wav", np.column_stack([TONE, -TONE]), 8000, "FLOAT")
    np.testing.assert_allclose(read_file(tmp_path / "same.wav")[0], TONE, atol=1e-7)
    np.testing.assert_allclose(read_file(tmp_path / "opposed.wav", 1)[0], -TONE, atol=1e-7)
    assert read_channels(tmp_path / "opposed.wav")[0].shape == (32000, 2)
    with pytest.raises(Refusal, match=r"channels differ.*`channel`"):
        read_file(tmp_path / "opposed.wav")
    with pytest.raises(Refusal, match="no channel 2"):
        read_file(tmp_path / "opposed.wav", 2)


def test_files_from_other_tools_give_their_known_samples(shared):
    for name in ("stereo.sph", "stereo.wav"):
        assert read_file(shared / "formats" / name, 1)[0][:2].tolist() == [16000 / 32768, 16001 / 32768]
    samples, rate = read_file(shared / "formats/signed-8-bit.sph")
    assert (len(samples), rate) == (46242, 16000)


def test_a_segment_may_overshoot_by_a_rounding_error_only(tmp_path):
    path = str(record(tmp_path / "a.wav", 1))
    assert len(read(Utterance("u", path, "s", start=0.5, end=1.01))[0]) == 4000
    with pytest.raises(Refusal, match=r"'u'.*ends at 2 s.*lasts 1\.00 s"):
        read(Utterance("u", path, "s", end=2.0))
    with pytest.raises(Refusal, match="starts at 3 s"):
        read(Utterance("u", path, "s", start=3.0))


def test_raw_audio_is_read_after_its_header_and_a_real_header_wins(tmp_path):
    counts = (burst("raw") * 32768).astype(">i2")
    (tmp_path / "a.raw").write_bytes(b"\x01" * 21 + counts.tobytes())
    raw = RawFormat(rate=11025, endian="big", header_bytes=21).model_dump()
    samples, rate = read(Utterance("a", str(tmp_path / "a.raw"), "s", raw=raw))
    assert (rate, samples.tolist()) == (11025, (counts / 32768).tolist())
    assert read(Utterance("b", str(record(tmp_path / "b.wav")), "s", raw=raw))[1] == 8000


def test_a_long_recording_costs_the_memory_of_one_channel(tmp_path, monkeypatch):
    monkeypatch.setattr(libsndfile, "BLOCK", 4096)
    soundfile.write(tmp_path / "long.wav", np.tile(TONE[:, None], (15, 4)), 8000)
    tracemalloc.start()
    samples, _ = read_file(tmp_path / "long.wav")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(samples) == 480000
    assert peak < 1.2 * samples.nbytes


def test_a_recording_over_the_limit_is_refused_but_its_segments_are_not(tmp_path, monkeypatch):
    monkeypatch.setattr(audio, "MAX_SECONDS", 1)
    path = record(tmp_path / "a.wav", 2)
    with pytest.raises(Refusal, match="over the limit"):
        read_file(path)
    assert len(read(Utterance("a", str(path), "s", start=1.5))[0]) == 4000


def test_a_folder_gives_its_audio_without_hidden_files_or_loops(tmp_path):
    wanted = [record(tmp_path / "a/B.WAV", format="WAV"), record(tmp_path / "b/a.flac")]
    record(tmp_path / "a/._B.wav")
    (tmp_path / "a/notes.txt").touch()
    (tmp_path / "a/loop").symlink_to(tmp_path)
    assert audio_files(tmp_path) == wanted
