import shutil
import subprocess

import kaldiio
import numpy as np
import pytest
import soundfile

from encoded_audio import encode
from locutor.corpus import kaldi_audio
from locutor.corpus.kaldi_folders import write_data_folders
from locutor.errors import Refusal
from locutor.io.audio import read
from small_corpora import burst, divide, labelled, load, record, write

MANIFEST = """utterance,path,speaker,sex,role,channel,start,end
z1,plain one.wav,a,m,background,,,
y2,it's.flac,a-b,,background,,,
x3,memo.m4a,a,m,background,,,
w4,law.sph,a-b,,background,,,
v5,call.wav,c,f,enrol,0,,
u6,call.wav,d,f,enrol,1,,
t7,long.flac,c,f,test,,0.25,0.75
s8,long.flac,d,f,test,,1,
r9,other call.wav,c,f,test,1,0.5,1.004
q0,voice.opus,d,f,test,,,
"""


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """Every kind of source, under ids that sort against their speakers."""
    top = tmp_path_factory.mktemp("kaldi")
    for name in ("plain one.wav", "it's.flac", "long.flac"):
        record(top / name, 2)
    record(top / "law.sph", 1, format="NIST", subtype="ULAW")
    for name in ("call.wav", "other call.wav"):
        soundfile.write(top / name, np.column_stack([burst((name, side), 1) for side in "ab"]), 8000)
    encode(top / "memo.m4a", burst("memo", 1), 8000, "ipod", "aac")
    encode(top / "voice.opus", burst("voice", 1), 8000, "ogg", "libopus")
    corpus = load(top, write(top / "m.csv", MANIFEST))
    split = divide(corpus).evaluation
    write_data_folders(corpus, split, top / "k")
    return corpus, split, top / "k"


def fields(path):
    return [line.split() for line in path.read_text().splitlines()] if path.exists() else []


@pytest.mark.parametrize("role", ["background", "enrol", "test"])
def test_a_folder_keeps_the_rules_of_kaldis_validate_data_dir(written, role):
    folder = written[2] / role
    utt2spk, segments = fields(folder / "utt2spk"), fields(folder / "segments")
    assert utt2spk == sorted(utt2spk) == [[u, speaker] for speaker, *own in fields(folder / "spk2utt") for u in own]
    assert all(len(row) == 4 and float(row[3]) > float(row[2]) for row in segments)
    recordings = sorted({row[1] for row in segments}) or [name for name, _ in utt2spk]
    assert [row[0] for row in fields(folder / "wav.scp")] == recordings
    assert len(fields(folder / "spk2gender")) == (0 if role == "background" else 2)


def test_the_folders_read_back_as_the_same_protocol_with_no_shell(written, tmp_path):
    corpus, split, folder = written
    again = load(tmp_path, folder)
    assert {u.id: (u.speaker, u.sex, u.digest) for u in again.utterances.values()} == {
        u.id: (u.speaker, u.sex, u.digest) for u in corpus.utterances.values()
    }
    other = divide(again).evaluation
    assert (other.background, other.models) == (split.background, split.models)
    assert labelled(other.trials) == labelled(split.trials)


def test_only_our_own_commands_are_read_without_permission(tmp_path):
    record(tmp_path / "k/a.flac")
    write(tmp_path / "k/utt2spk", "a s\n")
    write(tmp_path / "k/wav.scp", f"a {kaldi_audio.FLAC} a.flac |\n")
    assert load(tmp_path, tmp_path / "k").utterances["a"].seconds == 0.1
    write(tmp_path / "k/wav.scp", f"a {kaldi_audio.FLAC} a.flac | sox - -t wav - speed 0.9 |\n")
    with pytest.raises(Refusal, match="allow_commands"):
        load(tmp_path, tmp_path / "k")


@pytest.mark.skipif(not shutil.which("extract-segments"), reason="needs Kaldi's programs on PATH")
@pytest.mark.parametrize("role", ["background", "enrol", "test"])
def test_kaldis_own_programs_read_the_samples_that_we_do(written, tmp_path, role):
    corpus, _, top = written
    folder, archive = top / role, tmp_path / "audio.ark"
    program = ["extract-segments", "scp:wav.scp", "segments"] if role == "test" else ["wav-copy", "scp:wav.scp"]
    subprocess.run([*program, f"ark:{archive}"], cwd=folder, check=True)
    names = dict(fields(folder / "utt2name"))
    heard = {names[key]: audio for key, audio in kaldiio.load_ark(str(archive))}
    assert heard.keys() == {u.id for u in corpus.utterances.values() if u.role == role}
    for name, (rate, samples) in heard.items():
        ours, our_rate = read(corpus.utterances[name])
        assert rate == our_rate
        np.testing.assert_allclose(samples / 32768, ours, atol=2**-16)
