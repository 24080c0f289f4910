import numpy as np
import pytest

from locutor.errors import Refusal
from locutor.io import trial_lists
from locutor.io.enrolment_lists import read_enrolment
from locutor.io.trial_lists import read_trial_list
from small_corpora import divide, labelled, load, tree, write


def triples(listed):
    targets = [None] * len(listed.model_index) if listed.target is None else listed.target.tolist()
    rows = zip(listed.model_index, listed.test_index, targets, strict=True)
    return [(listed.models[model], listed.tests[test], target) for model, test, target in rows]


@pytest.mark.parametrize(
    "text",
    [
        "007 NA target\n007 1e3 nontarget\n",
        "1 007 NA\n0 007 1e3\n",
        "\ufeff007\tNA\tTarget\r\n\r\n007\t1e3\timp\r\n007\tNA\ttarget",
        "My trials\nTest;Model;Label;Score\nNA;007;target;1,5\n1e3;007;nontarget;0\n",
    ],
)
def test_each_form_gives_the_same_trials(tmp_path, text):
    assert triples(read_trial_list(write(tmp_path / "t", text))) == [("007", "1e3", False), ("007", "NA", True)]


def test_an_ndx_line_is_a_test_and_its_models(tmp_path):
    assert triples(read_trial_list(write(tmp_path / "t", "x a b c\n"))) == [(m, "x", None) for m in "abc"]
    assert triples(read_trial_list(write(tmp_path / "t.ndx", "x a\n"))) == [("a", "x", None)]
    assert triples(read_trial_list(write(tmp_path / "t", "a x\n"))) == [("a", "x", None)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "no trials"),
        ("a x target\na x nontarget\n", "both target and non-target, such as 'a' against 'x'"),
        ("a x target\nb x target\nc x targt\n", "line 3"),
        ("a x target\nb x target\nc x\n", "line 3"),
        ("s x - - bonafide\ns y - A01 spoof\n", "countermeasure"),
        ("model test side\na x c\n", "line 2: the side 'c'"),
        ("1 5 0\n0 6 1\n", "first or the last column"),
    ],
)
def test_a_bad_list_is_refused(tmp_path, text, cause):
    with pytest.raises(Refusal, match=cause):
        read_trial_list(write(tmp_path / "t", text))


def test_a_list_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(trial_lists, "MAX_TRIALS", 2)
    with pytest.raises(Refusal, match="over 2 trials"):
        read_trial_list(write(tmp_path / "t", "a x target\nb x nontarget\nc x nontarget\n"))


@pytest.mark.parametrize("seed", range(12))
def test_any_list_in_any_order_comes_back_sorted(tmp_path, seed):
    rng = np.random.default_rng(seed)
    wanted = sorted({(f"m,{m}", f"é{t}", bool((m + t) % 3)) for m, t in rng.integers(0, 12, (60, 2))})
    lines = [" \t;"[seed % 3].join([m, t, "target" if hit else "nontarget"]) for m, t, hit in wanted]
    assert triples(read_trial_list(write(tmp_path / "t", "\n".join(rng.permutation(lines + lines[:5]))))) == wanted


@pytest.mark.parametrize("text", ["a 1 2\nb 3\n", "model,utterance\na,2\nb,3\na,1\n", "a 1,2\nb 3\n"])
def test_an_enrolment_list_has_one_or_many_lines_per_model(tmp_path, text):
    assert read_enrolment(write(tmp_path / "e", text)) == {"a": ["1", "2"], "b": ["3"]}


@pytest.mark.parametrize("text", ["7 m tel/x.sph:A\n7 m tel/x.sph:B\n", "7,tel/x.sph,A\n7,tel/x.sph,B\n"])
def test_nists_index_files_are_not_alizes(tmp_path, text):
    found = triples(read_trial_list(write(tmp_path / "core.ndx", text)))
    assert [(model, test.lower()) for model, test, _ in found] == [("7", "tel/x.sph:a"), ("7", "tel/x.sph:b")]


@pytest.mark.parametrize(
    "text", ["7 f x1:a x2:b\n", "7 x1:a,x2:b\n", "7 x1 A\n7 x2 B\n", "modelid\tsegment\tside\n7\tx1\ta\n7\tx2\tb\n"]
)
def test_an_enrolment_keeps_its_sides(tmp_path, text):
    assert read_enrolment(write(tmp_path / "e", text)) == {"7": ["x1:a", "x2:b"]}


def test_an_enrolment_id_may_start_with_a_hash_or_hold_a_comma(tmp_path):
    path = write(tmp_path / "e", "# my models\n# 1\tx,y\n#2\tz\n")
    assert read_enrolment(path, "x,y".__eq__) == {"# 1": ["x,y"], "#2": ["z"]}


def test_an_enrolments_header_decides_its_separator(tmp_path):
    assert read_enrolment(write(tmp_path / "e", "model\tutterance\nAna Ruiz\tx\n")) == {"Ana Ruiz": ["x"]}


@pytest.fixture
def listed(tmp_path):
    tree(tmp_path / "c")

    def build(trials, enrolment=None):
        enrolment = enrolment and str(write(tmp_path / "enrolment", enrolment))
        return load(tmp_path, tmp_path / "c", trials=str(write(tmp_path / "trials", trials)), enrolment=enrolment)

    return build


def test_a_recording_may_enrol_in_one_trial_and_be_the_test_of_another(listed):
    split = divide(listed("1 s0/v0/0.wav s0/v1/0.wav\n0 s0/v1/0.wav s1/v0/0.wav\n")).evaluation
    assert labelled(split.trials) == {("s0/v0/0.wav", "s0/v1/0", True), ("s0/v1/0.wav", "s1/v0/0", False)}
    assert {name[:2] for name in split.background} == {"s2", "s3"}


def test_a_model_is_an_enrolment_entry_or_a_speaker_without_their_tests(listed):
    protocol = divide(listed("s0 s0/v1/0\nmine s0/v1/0\n", "mine s1/v0/0 s1/v0/1\n"))
    assert protocol.evaluation.models == {"mine": ("s1/v0/0", "s1/v0/1"), "s0": ("s0/v0/0", "s0/v0/1", "s0/v1/1")}
    assert protocol.evaluation.trials.target.tolist() == [False, True]
    assert protocol.same_session


def test_labels_stand_even_against_the_speakers(listed):
    corpus = listed("s0 s0/v1/0 nontarget\ns1 s0/v1/0 target\n")
    assert divide(corpus).evaluation.trials.target.tolist() == [False, True]
    assert "labels of 2 trials disagree" in corpus.notes[0]


@pytest.mark.parametrize(
    ("trials", "enrolment", "cause"),
    [
        ("s0 x target\ns0 y target\ns0 s1/v0/0 nontarget\n", None, "2 test ids.*such as 'x'.*such as 's0/v0/0'"),
        ("who s0/v0/0 target\n", None, "1 model ids"),
        ("s0 s0/v0/0 target\n", None, "no non-target trials"),
        ("s0 s1/v0/0 nontarget\n", None, "no target trials"),
        ("1 s0/v0/0 s0/v0/0\n0 s0/v0/0 s1/v0/0\n", None, "tested against itself"),
        ("m s0/v0/0 target\n", "m s0/v0/1 s1/v0/1\n", "speakers s0, s1"),
    ],
)
def test_trials_that_do_not_fit_the_corpus_are_refused(listed, trials, enrolment, cause):
    with pytest.raises(Refusal, match=cause):
        listed(trials, enrolment)
