from dataclasses import replace

import numpy as np
import pytest
import soundfile

from locutor.corpus.load import Corpus
from locutor.errors import Refusal
from locutor.io.audio import read
from locutor.io.score_keys import read_scored, with_speakers
from locutor.io.utterance import Utterance
from locutor.report.records import write_scores
from locutor.report.row import Row
from small_corpora import burst, divide, labelled, load, record, tree, write


def kaldi(folder, speakers, **files):
    write(folder / "wav.scp", "".join(f"{name} {record(folder.parent / f'{name}.wav')}\n" for name in speakers))
    for file, values in {"utt2spk": speakers, **files}.items():
        write(folder / file, "".join(f"{name} {value}\n" for name, value in values.items()))


@pytest.fixture
def sre(tmp_path):
    """Models 7 and 8 are one person, and nobody enrolled the speaker of t3."""
    kaldi(tmp_path / "sre/train", {"b0-a": "b0", "b1-a": "b1"})
    kaldi(tmp_path / "sre/enroll", {f"{model}-e": model for model in "789"})
    kaldi(tmp_path / "sre/test", {f"t{n}": f"t{n}" for n in range(4)})
    targets = {"7t1", "8t1", "7t2", "8t2", "9t0"}
    lines = [f"{m} t{n} {'' if f'{m}t{n}' in targets else 'non'}target\n" for m in "789" for n in range(4)]
    write(tmp_path / "sre/test/trials", "".join(lines))
    return tmp_path / "sre"


def test_tests_that_are_their_own_speakers_get_those_of_eval(sre, tmp_path):
    corpus = load(tmp_path, sre)
    protocol = divide(corpus)
    assert corpus.summary[-1]["speakers"] == 5
    assert protocol.same_session
    assert "Caution: no sessions are named" in " ".join(protocol.notes)
    assert not any("disagree" in note for note in corpus.notes)
    ours = protocol.evaluation.trials
    write_scores(tmp_path / "scores", Row("", "", ours, np.arange(12.0)))
    scored = read_scored(tmp_path / "scores")
    theirs, _ = with_speakers(scored.listed, scored.target)
    assert ours.model_speakers.tolist() == theirs.model_speakers.tolist() == ["7", "7", "9"]
    assert ours.test_speakers.tolist() == theirs.test_speakers.tolist() == ["9", "7", "7", "~t3"]


def test_their_sessions_are_compared_with_their_true_speakers(sre, tmp_path):
    write(sre / "enroll/utt2session", "7-e x\n8-e y\n9-e z\n")
    write(sre / "test/utt2session", "t0 z\nt1 x\nt2 w\nt3 x\n")
    assert "2 of the target trials are same-session" in " ".join(divide(load(tmp_path, sre)).notes)


def test_a_recording_of_its_own_is_no_known_session(sre, tmp_path):
    write(sre / "enroll/segments", "".join(f"{m}-e {m}-e 0 0.1\n" for m in "789"))
    write(sre / "test/segments", "".join(f"t{n} t{n} 0 0.1\n" for n in range(4)))
    assert "Caution: no sessions are named" in " ".join(divide(load(tmp_path, sre)).notes)


def test_one_name_for_all_the_tests_merges_no_speakers(sre, tmp_path):
    write(sre / "test/utt2spk", "".join(f"t{n} unknown\n" for n in range(4)))
    assert divide(load(tmp_path, sre)).evaluation.trials.test_speakers.tolist() == ["9", "7", "7", "~t3"]


def test_they_leak_by_overlapping_their_enrolment(sre, tmp_path):
    write(sre / "test/wav.scp", "".join(f"t{n} {sre}/{'9-e' if n == 0 else f't{n}'}.wav\n" for n in range(4)))
    write(sre / "test/segments", "".join(f"t{n} t{n} 0 0.09\n" for n in range(4)))
    with pytest.raises(Refusal, match="'t0' shares its audio with '9-e'"):
        load(tmp_path, sre)


def test_a_second_model_of_a_background_speaker_still_leaks(sre, tmp_path):
    write(sre / "train/utt2spk", "b0-a 8\nb1-a b1\n")
    with pytest.raises(Refusal, match="speaker '8' is evaluated"):
        load(tmp_path, sre)


@pytest.mark.parametrize("unnamed", ["enrol", "test"])
def test_sessions_that_one_side_does_not_name_are_not_called_different(unnamed):
    roles = ("enrol", "test")
    made = [
        Utterance(f"{s}{role}", f"/{s}{role}", s, role * (role != unnamed), role=role) for s in "ab" for role in roles
    ]
    made.append(replace(made[0], id="c", path="/c", speaker="c", role="background"))
    protocol = divide(Corpus("", "", True, {utterance.id: utterance for utterance in made}, 8000))
    assert protocol.same_session
    assert "Caution: no sessions are named to compare in all target trials" in " ".join(protocol.notes)


@pytest.mark.parametrize("layout", ["channels in a manifest", "whole files"])
def test_sides_reach_the_two_channels_of_a_call(tmp_path, layout):
    tree(tmp_path / "train", speakers=2)
    sides = {call: np.stack([burst(call + side) for side in "ab"], axis=1) for call in ("one", "two")}
    for call, samples in sides.items():
        soundfile.write(tmp_path / f"{call}.sph", samples, 8000, format="NIST")
    rows = "one.sph,ana,A\none.sph,bo,B\ntwo.sph,bo,A\ntwo.sph,ana,B\n"
    rows = "one.sph,ana,\ntwo.sph,bo,\n" if layout == "whole files" else rows
    key = "1,two,a,nontarget,Y\n1,two,b,target,Y\n2,two,a,target,Y\n2,two,b,nontarget,Y\n"
    corpus = load(
        tmp_path,
        write(tmp_path / "manifest.csv", "path,speaker,channel\n" + rows),
        background=str(tmp_path / "train"),
        trials=str(write(tmp_path / "key.csv", key)),
        enrolment=str(write(tmp_path / "core.trn", "1 f phonecall/tel/one.sph:A\n2 f phonecall/tel/one.sph:B\n")),
    )
    split = divide(corpus).evaluation
    assert [corpus.utterances[own[0]].channel for own in split.models.values()] == [0, 1]
    assert corpus.summary[-1]["speakers"] == 4
    assert len(split.trials) == 4
    for model, test, target in labelled(split.trials):
        channel = int((model == "1") == target)
        assert read(corpus.utterances[test])[0] == pytest.approx(sides["two"][:, channel], abs=1e-4)


def test_sides_find_kaldis_ids_and_never_the_other_side(tmp_path):
    kaldi(tmp_path / "c/train", {"b": "x"})
    kaldi(tmp_path / "c/enroll", {"e": "7"})
    kaldi(tmp_path / "c/test", {name: name for name in ("one_A", "one_B", "two_A")})
    trials = write(tmp_path / "key", "7 tel/one.sph:B target\n7 tel/one.sph:A nontarget\n")
    split = divide(load(tmp_path, tmp_path / "c", trials=str(trials))).evaluation
    assert labelled(split.trials) == {("7", "one_B", True), ("7", "one_A", False)}
    with pytest.raises(Refusal, match="such as 'two:b'"):
        load(tmp_path, tmp_path / "c", trials=str(write(trials, "7 two b target\n7 one a nontarget\n")))
