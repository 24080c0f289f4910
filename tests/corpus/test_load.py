import json
import os
import shutil
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
import soundfile

from locutor.cli.check import check
from locutor.corpus import checks as inspection
from locutor.errors import Refusal
from locutor.io.audio import read, samples_digest
from locutor.io.utterance import Utterance
from small_corpora import burst, divide, load, record, tree, write

TINY = {"targets": "2", "background": "2", "sessions": "2", "utterances": "1", "seconds": "1.5"}


def test_different_faults_are_refused_together(tmp_path):
    tree(tmp_path, 2, 1)
    rows = "s0/v0/0.wav,a,x,enrol\ngone.wav,a,m,test\ns0/v0/1.wav,a,m,background\n"
    with pytest.raises(Refusal) as refusal:
        load(tmp_path, write(tmp_path / "m.csv", "path,speaker,sex,role\n" + rows))
    table, audio, leak = refusal.value.faults
    assert "line 2, sex" in table
    assert "gone.wav" in audio
    assert "speaker 'a' is evaluated and is also in the background" in leak


def test_many_faults_of_one_kind_do_not_bury_another(tmp_path):
    (tmp_path / "z.wav").touch()
    rows = "".join(f"{name}.wav,s\n" for name in [*range(30), "z"])
    with pytest.raises(Refusal, match=r"(?s)and 10 more.*z\.wav.*empty"):
        load(tmp_path, write(tmp_path / "m.csv", "path,speaker\n" + rows))


def test_skipped_audio_is_listed_and_counted(tmp_path):
    tree(tmp_path / "c")[0].write_bytes(b"")
    corpus = load(tmp_path, tmp_path / "c", on_bad_audio="skip")
    assert (len(corpus.utterances), list(corpus.dropped)) == (15, ["s0/v0/0"])
    assert "dropped as bad audio: s0/v0/0" in corpus.notes[0]
    trials = write(tmp_path / "trials", "s0 s0/v0/0 target\ns1 s0/v1/0 nontarget\n")
    with pytest.raises(Refusal, match="never shortened"):
        load(tmp_path, tmp_path / "c", on_bad_audio="skip", trials=str(trials))


@pytest.mark.parametrize("role", ["background", "enrol", "test"])
def test_a_role_that_skipping_empties_is_refused(tmp_path, role):
    files = {name: tree(tmp_path / "c" / name, 2, 1, prefix=name[0]) for name in ("background", "enrol", "test")}
    for file in files[role][1:]:
        file.write_bytes(b"")
    assert len(load(tmp_path, tmp_path / "c", on_bad_audio="skip").dropped) == 3
    files[role][0].write_bytes(b"")
    with pytest.raises(Refusal, match=rf"(?s)the {role} set .* no usable recording.*0\.wav.*empty"):
        load(tmp_path, tmp_path / "c", on_bad_audio="skip")


@pytest.mark.parametrize(("emptied", "named"), [("bg", "the background corpus"), ("c", "the corpus")])
def test_a_corpus_that_skipping_empties_is_refused(tmp_path, emptied, named):
    files = {name: tree(tmp_path / name, prefix=name) for name in ("c", "bg")}
    for file in files[emptied]:
        file.write_bytes(b"")
    with pytest.raises(Refusal, match=rf"- {named} \S+/{emptied} has no usable recording"):
        load(tmp_path, tmp_path / "c", background=str(tmp_path / "bg"), on_bad_audio="skip")


def test_the_sample_and_the_output_of_commands_stay_in_the_cache(tmp_path):
    record(tmp_path / "k/r.wav")
    write(tmp_path / "k/wav.scp", "a cat r.wav |\n")
    write(tmp_path / "k/utt2spk", "a s\n")
    for corpus in (load(tmp_path, "sample", sample=TINY), load(tmp_path, tmp_path / "k", allow_commands=True)):
        assert all(Path(u.path).is_relative_to(tmp_path / "cache") for u in corpus.utterances.values())
    assert not (tmp_path / "data").exists()


def test_audio_replaced_with_its_size_and_time_kept_is_noticed(tmp_path):
    first, *_ = tree(tmp_path / "c")
    before, status = load(tmp_path, tmp_path / "c").utterances["s0/v0/0"], first.stat()
    first.write_bytes(record(tmp_path / "other.wav").read_bytes())
    os.utime(first, ns=(status.st_atime_ns, status.st_mtime_ns))
    after = load(tmp_path, tmp_path / "c").utterances["s0/v0/0"]
    assert (first.stat().st_size, first.stat().st_mtime_ns) == (status.st_size, status.st_mtime_ns)
    assert after.signature != before.signature
    assert before.digest != after.digest == samples_digest(read(after)[0])


def test_only_changed_audio_is_decoded_again(tmp_path, monkeypatch):
    files = tree(tmp_path / "c")
    before, decoded, read = load(tmp_path, tmp_path / "c"), [], inspection.read
    monkeypatch.setattr(inspection, "read", lambda utterance: decoded.append(utterance.id) or read(utterance))
    assert load(tmp_path, tmp_path / "c") == before
    record(files[0], 0.2)
    after = load(tmp_path, tmp_path / "c").utterances["s0/v0/0"]
    assert (decoded, after.seconds) == (["s0/v0/0"], 0.2)
    assert after.signature != before.utterances["s0/v0/0"].signature
    assert Utterance(**json.loads(json.dumps(asdict(after)))) == after


def test_the_summary_gives_rates_clipping_and_a_planted_snr(tmp_path):
    gate = np.repeat([0.01, 1, 1, 1], 8000)  # the pause is 40 dB down, and the mean 1.2 dB
    for speaker, rate, gain in (("a", 8000, 1), ("b", 16000, 1), ("c", 16000, 4)):
        (tmp_path / speaker).mkdir()
        soundfile.write(tmp_path / speaker / "1.wav", np.clip(gain * gate * burst(speaker, 4), -1, 1), rate)
    corpus = load(tmp_path, tmp_path)
    (row,) = corpus.summary
    assert (corpus.rate, row["rates_hz"], row["speakers"], row["clipped"]) == (8000, "8000, 16000", 3, 1)
    assert row["median_snr_db"] == pytest.approx(38.8, abs=1)
    assert "mixed rates" in corpus.notes[0]


def test_a_copy_of_an_enrolment_under_another_name_is_a_leak(tmp_path):
    shutil.copy(record(tmp_path / "a.wav"), tmp_path / "b.wav")
    for other, cause in (("s,test", "tested against itself"), ("t,background", "same audio")):
        with pytest.raises(Refusal, match=cause):
            load(tmp_path, write(tmp_path / "m.csv", f"path,speaker,role\na.wav,s,enrol\nb.wav,{other}\n"))


def test_overlapping_segments_are_a_leak_and_adjoining_ones_are_not(tmp_path):
    record(tmp_path / "a.wav", 2)
    text = "path,speaker,role,start,end\na.wav,s,enrol,0,1\na.wav,s,test,{},2\n"
    assert len(load(tmp_path, write(tmp_path / "m.csv", text.format(1))).utterances) == 2
    with pytest.raises(Refusal, match="tested against itself"):
        load(tmp_path, write(tmp_path / "m.csv", text.format(0.5)))


def test_a_separate_background_frees_every_speaker_for_evaluation(tmp_path):
    tree(tmp_path / "c")
    tree(tmp_path / "other", 2, prefix="b")
    split = divide(load(tmp_path, tmp_path / "c", background=str(tmp_path / "other"))).evaluation
    assert (list(split.models), {name[:2] for name in split.background}) == (["s0", "s1", "s2", "s3"], {"b0", "b1"})
    tree(tmp_path / "other", 1)
    with pytest.raises(Refusal, match="speaker 's0' is evaluated and is also in the background"):
        divide(load(tmp_path, tmp_path / "c", background=str(tmp_path / "other")))


def test_the_sample_is_seeded_labelled_and_keyed_by_its_options(tmp_path):
    first, second = (load(tmp_path / place, "sample", sample=TINY) for place in "ab")
    other = load(tmp_path / "a", "sample", sample=TINY | {"seed": 1})
    digests = [[u.digest for u in corpus.utterances.values()] for corpus in (first, second, other)]
    assert digests[0] == digests[1]
    assert set(digests[0]).isdisjoint(digests[2])
    assert first.synthetic
    assert "synthetic voices" in first.description
    assert not divide(first).same_session


def test_the_sample_has_pauses_for_noise_trackers(tmp_path):
    assert 25 < load(tmp_path, "sample", sample=TINY).summary[-1]["median_snr_db"] < 45


def test_planning_imports_nothing_heavy():
    code = "import sys, locutor.corpus.protocol.build; print({'pandas', 'numba', 'pooch', 'scipy'} & set(sys.modules))"
    library = Path(inspection.__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=library, text=True).strip() == "set()"


def test_check_prints_the_summary_and_the_protocol_and_leaves_nothing(tmp_path, capsys, monkeypatch):
    files = tree(tmp_path / "c")
    monkeypatch.chdir(tmp_path)
    check("c")
    printed = capsys.readouterr().out
    assert all(words in printed for words in ("c (4 speakers", "median_snr_db", "seeded rule", "No other faults."))
    assert f"{len(files)} recordings hold no speech, or too little" in printed  # they are bursts of 0.1 s
    assert [path.name for path in tmp_path.iterdir()] == ["c"]
    files[0].write_bytes(b"")
    with pytest.raises(Refusal, match="empty"):
        check("c")


def test_check_shows_the_speakers_that_it_inferred_and_the_audio_that_it_left_out(tmp_path, capsys):
    tree(tmp_path / "c")
    write(tmp_path / "c/s0/v0/old.SHN", "shorten")
    check(str(tmp_path / "c"))
    printed = capsys.readouterr().out
    assert "layout tree. Its speakers include s0 (sessions v0, v1), s1" in printed
    assert "1 audio files of c are left out: s0/v0/old.SHN. Convert .shn" in printed


def test_audio_that_a_manifest_reaches_through_a_link_is_not_left_out(tmp_path):
    tree(tmp_path / "c/audio", 1, 1)
    (tmp_path / "link").symlink_to(tmp_path / "c/audio")
    write(tmp_path / "c/manifest.csv", "path,speaker\n../link/s0/v0/0.wav,s\n")
    assert load(tmp_path, tmp_path / "c").notes[0] == "1 audio files of c are left out: audio/s0/v0/1.wav."


def test_one_setting_chooses_the_channel_of_every_stereo_file(tmp_path, capsys):
    first, *_ = tree(tmp_path / "c")
    soundfile.write(first, np.column_stack([burst("left"), burst("right")]), 8000, "FLOAT")
    with pytest.raises(Refusal, match=r"--channel.*`channel` in the config"):
        check(str(tmp_path / "c"))
    check(str(tmp_path / "c"), channel=1)
    assert "No other faults." in capsys.readouterr().out
    for channel, side in enumerate(("left", "right")):
        corpus = load(tmp_path, tmp_path / "c", channel=channel)
        np.testing.assert_array_equal(read(corpus.utterances["s0/v0/0"])[0], burst(side))
        assert corpus.utterances["s0/v0/1"].channel is None


def test_a_list_past_the_limit_is_refused_before_any_audio_is_decoded(tmp_path, monkeypatch):
    monkeypatch.setattr("locutor.io.trial_lists.MAX_TRIALS", 2)
    monkeypatch.delattr(inspection, "read")
    tree(tmp_path / "speech", 2, 1)
    trials = write(tmp_path / "trials", "a x target\nb x nontarget\nc x nontarget\n")
    with pytest.raises(Refusal, match="over 2 trials"):
        load(tmp_path, tmp_path / "speech", trials=str(trials))
