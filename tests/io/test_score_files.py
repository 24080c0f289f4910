import numpy as np
import pytest

from locutor.errors import Refusal
from locutor.io import trial_columns
from locutor.io.score_keys import read_scored, with_speakers

TRIALS = [("007", "NA", 1, 2.5), ("007", "no", 0, -0.25), ("1e3", "NA", 0, 0.5), ("1e3", "no", 1, 1.0)]
KEY = "{model} {test} {word}"


@pytest.fixture(params=["line by line", "large"])
def write(tmp_path, monkeypatch, request):
    """Every test runs through both parsers."""
    if request.param == "large":
        monkeypatch.setattr(trial_columns, "LARGE_BYTES", 0)

    def write(name, form, trials=TRIALS, head="", tail=""):
        cells = [
            {
                "model": m,
                "test": t,
                "bit": k,
                "word": ["nontarget", "target"][k],
                "score": s,
                "comma": str(s).replace(".", ","),
            }
            for m, t, k, s in trials
        ]
        (tmp_path / name).write_bytes((head + "".join(form.format(**line) + "\n" for line in cells) + tail).encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("head", "form", "keyed"),
    [
        ("", "{model} {test} {score}", True),
        ("", "{score} {model} {test}", True),
        ("", "M {model} 0 {test} {score}", True),
        ("", "{model}  {test} {score} {word}", False),
        ("", "{bit} {model} {test} {score}", False),
        ("", "{score} {word}", False),
        ("", "{bit} {score}", False),
        ("# a comment\n", "{comma} {word}", False),
        ("model\ttest\tlabel\tscore\n", "{model}\t{test}\t{word}\t{score}", False),
        ("model\tnote\ttest\tlabel\tscore\n", "{model}\t\t{test}\t{word}\t{score}", False),
        ("", "{model} {test} {score} {word} 21.5 19.25 0.25 0.5", False),
        ("", "bonafide {word} {score}", False),
        ("", "{model} {test} bonafide {word} {score}", False),
        ("spk\tfilename\tcm-score\tasv-score\tsasv-score\n", "{model}\t{test}\t9\t{score}\t9", True),
        ("spk\tfilename\tcm-score\tasv-score\tsasv-score\n", "{model}\t{test}\t-\t-\t{score}", True),
        ("# model test score\n# 007 no 9.5\n", "{model} {test} {score}", True),
        ("model,test,score\n# a comment\n", "{model},{test},{score}", True),
        ("", '"{model}", "{test}", {score}', True),
        ("\ufeffMy scores\r\n\r\nLLR;Test;Model ID;Note\r\n", "{comma};{test};{model};\r", True),
    ],
)
def test_every_form_gives_the_same_scores(write, head, form, keyed):
    key = write("key", "{bit} {model} {test}", TRIALS[::-1]) if keyed else None
    scored = read_scored(write("scores", form, head=head), key)
    assert [list(scores) for scores in scored.classes()] == [[2.5, 1.0], [-0.25, 0.5]]
    assert scored.listed is None or (scored.listed.models, scored.listed.tests) == (["007", "1e3"], ["NA", "no"])


@pytest.mark.parametrize(
    ("trials", "tail", "message"),
    [
        ([], "", "holds no scores"),
        (TRIALS[:3], "x y 0.5\n", r"1 of the 4 trials .* '1e3' against 'no'\. 1 scored .* 'x' against 'y'"),
        (TRIALS, "007 no 0.75\n", "another score or label, such as '007' against 'no'"),
        (TRIALS, "x y nan\nx z -inf\n", "line 5: 2 of 6 scores are NaN or infinite"),
        (TRIALS, "x y\n", "line 5: it has no score"),
        (TRIALS, "x y n/a\n", "line 5: the score 'n/a' is not a number"),
        (TRIALS, "x y 0.5 0.7\n", "line 5: it has 4 cells, not 3"),
    ],
)
def test_faulty_scores_are_refused(write, trials, tail, message):
    with pytest.raises(Refusal, match=message):
        read_scored(write("scores", "{model} {test} {score}", trials, tail=tail), write("key", KEY))


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ("{model} {test} {score}", "no labels"),
        ("{score} target", "no non-target trials"),
        ("{bit} {bit}", "could be `score label` or `label score`"),
    ],
)
def test_scores_that_cannot_be_labelled_are_refused(write, form, message):
    with pytest.raises(Refusal, match=message):
        read_scored(write("scores", form))


def test_a_line_that_lost_its_last_id_is_refused(write):
    with pytest.raises(Refusal, match="line 5: it has no test"):
        read_scored(write("scores", "{score} {model} {test}", tail="0.5 x\n"), write("key", KEY))


def test_repeated_and_spare_lines_are_left_out_with_a_note(write):
    scored = read_scored(write("scores", "{model} {test} {score}", TRIALS * 2, tail="x y 9.5\n"), write("key", KEY))
    assert list(scored.scores) == [2.5, -0.25, 0.5, 1.0]
    assert [note.split(" of ")[0] for note in scored.notes] == ["4 repeated lines", "1 scores"]


@pytest.mark.parametrize(
    ("trials", "speakers"),
    [
        ([("a1", "a2", 1), ("a2", "a3", 1), ("b1", "b2", 1), ("a1", "b1", 0)], 2),  # a recording on both sides
        ([("m", "n", 1), ("n", "m", 1), ("m", "m", 0)], 2),  # models and tests that merely share names
    ],
)
def test_target_trials_connect_a_speakers_recordings(write, trials, speakers):
    scored = read_scored(write("scores", "{model} {test} {score} {word}", [(*trial, 0.5) for trial in trials]))
    found, _ = with_speakers(scored.listed, scored.target)
    assert len(np.union1d(found.model_speakers, found.test_speakers)) == speakers
    assert list(found.model_speakers[found.model_index] == found.test_speakers[found.test_index]) == list(found.target)


@pytest.mark.parametrize("model", ["# 1", "#1", "#"])
@pytest.mark.parametrize("headed", [False, True])
def test_an_id_may_start_with_a_hash(write, model, headed):
    trials = [(model if m == "007" else m, *rest) for m, *rest in TRIALS]
    key = write("key", "{model}\t{test}\t{word}", trials, head="model\ttest\tlabel\n" * headed)
    scores = write("scores", "{model}\t{test}\t{score}", trials, head="model\ttest\tscore\n" * headed)
    assert list(read_scored(scores, key).scores) == [2.5, -0.25, 0.5, 1.0]


def test_a_trial_that_is_commented_out_stays_out(write):
    scored = read_scored(write("scores", "{model}\t{test}\t{score}\t{word}", tail="# 007\tx\t1.5\ttarget\n"))
    assert len(scored.scores) == 4
    assert "1 trials" in scored.notes[0]


def test_a_faulty_row_under_a_header_is_no_comment(write):
    with pytest.raises(Refusal, match="line 6: it has no score"):
        read_scored(write("s", "{model},{test},{word},{score}", head="model,test,label,score\n", tail="# 1,a,target\n"))


def test_stray_quotes_swallow_no_scores(write):
    head, tail = 'model,test,label,score,note\nx,y,target,9,"so\n', 'x,z,target,8,on"\n'
    assert len(read_scored(write("s", "{model},{test},{word},{score},ok", head=head, tail=tail)).scores) == 6


CALLS = [("m1", "a", 1, 2.5), ("m1", "b", 0, -1.5), ("m2", "a", 0, -0.5), ("m2", "b", 1, 1.5)]


@pytest.mark.parametrize(
    ("key_head", "key_form"),
    [
        ("", "{model},call,{test},{word},Y,N,N,N,N,Y,N,N,N,N"),
        ("who,file,ch,answer,scored,c1\n", "{model},sp12-01/data/call.sph,{test},known_{word},Y,N"),
        ("modelid\tsegment\tside\ttargettype\n", "{model}\tcall\t{test}\t{word}"),
        ("modelid\tsegmentid\tside\ttargettype\tgender\n", "{model}\tcall.sph\t{test}\t{word}\tmale"),
        ("", "{model} call.sph:{test} {word}"),
    ],
)
@pytest.mark.parametrize(
    ("head", "form"),
    [
        ("", "core core m {model} call {test} t {score}"),
        ("", "{model},call.sph,{test},{score}"),
        ("modelid\tsegmentid\tside\tLLR\n", "{model}\tcall\t{test}\t{score}"),
        ("", "{model} call_{test} {score}"),
    ],
)
def test_the_sides_of_a_call_are_two_tests(write, key_head, key_form, head, form):
    capitals = [(model, side.upper(), *rest) for model, side, *rest in CALLS]
    scored = read_scored(write("scores", form, capitals, head), write("key", key_form, CALLS[::-1], key_head))
    assert [list(scores) for scores in scored.classes()] == [[2.5, 1.5], [-1.5, -0.5]]


def test_a_missing_score_is_not_filled_from_a_similar_id(write):
    with pytest.raises(Refusal, match=r"1 of the 5 trials .* have no score"):
        read_scored(
            write("s", "{model} {test} {score}", tail="007 x 0.5\n"), write("key", KEY, tail="007 a/x target\n")
        )


def test_scores_without_sides_serve_only_where_a_call_has_one(write):
    head = "modelid segment side targettype\n"
    scored = read_scored(write("s", "{model} {test} {score}"), write("key", "{model} {test} a {word}", head=head))
    assert list(scored.scores) == [2.5, -0.25, 0.5, 1.0]
    with pytest.raises(Refusal, match=r"4 of the 4 trials .* have no score"):
        read_scored(write("s", "{model} call {score}", CALLS[::2]), write("key", "{model} call {test} {word}", CALLS))


@pytest.mark.parametrize(
    ("head", "form", "spoof"),
    [
        ("", "{model} {test} bonafide {word}", "007 x A01 spoof"),
        ("", "{model} {test} alaw ita_tx bonafide {word} notrim eval", "007 x alaw ita_tx A07 spoof notrim eval"),
        ("", "{model} {test} F bonafide {word}", "007 x F A11 spoof"),
        ("spk\tfilename\tcm-label\tasv-label\n", "{model}\t{test}\tbonafide\t{word}", "007\tx\tspoof\tspoof"),
    ],
)
def test_spoof_trials_are_left_out_and_counted(write, head, form, spoof):
    key = write("key", form, head=head + f"{spoof}\n" * 50)
    scored = read_scored(write("scores", "{model} {test} {score}", tail="007 x 9.5\n"), key)
    assert [list(scores) for scores in scored.classes()] == [[2.5, 1.0], [-0.25, 0.5]]
    assert scored.notes[0].startswith("1 spoof trials")
    assert not any("not in the key" in note for note in scored.notes)
