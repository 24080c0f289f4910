import numpy as np
import pytest

from locutor.errors import Refusal
from locutor.io import regular_lines, trial_columns
from locutor.io.score_files import read_score_file
from locutor.io.score_tables import read_side_by_side, write_score_table

TRIALS = [(f"é{i % 7}", f"00{i}", (i - 20) / 7) for i in range(60)]


@pytest.fixture(autouse=True)
def large(monkeypatch):
    monkeypatch.setattr(trial_columns, "LARGE_BYTES", 0)
    monkeypatch.setattr(regular_lines, "BLOCK_BYTES", 200)


def written(path, form, head="", odd=""):
    lines = [form.format(*trial) for trial in TRIALS]
    path.write_bytes("".join([head, *lines[:50], odd, *lines[50:]]).encode())
    return path


def listed(columns):
    models, tests = (np.array(words)[index].tolist() for words, index in (columns.models, columns.tests))
    return list(zip(models, tests, columns.scores.tolist(), strict=True))


@pytest.mark.parametrize("form", ["{} {} {}\n", "{}\t{}\t{}\r\n", "{},{},{}\r", " {:5} {}\t{:25} \n", "{} {} {}\n\n"])
@pytest.mark.parametrize("head", ["", "\ufeff", "\n# a comment\r\n\n"])
def test_usual_files_never_need_reading_line_by_line(tmp_path, monkeypatch, form, head):
    monkeypatch.delattr(trial_columns, "_read_lines")
    assert listed(read_score_file(written(tmp_path / "scores.gz", form, head))) == TRIALS


@pytest.mark.parametrize("odd", ["a\tb c 1\n", "a  1\n", "a b\n", "a b nan\n", "a b 0x1\n"])
def test_a_late_faulty_line_is_named(tmp_path, odd):
    with pytest.raises(Refusal, match="line 51"):
        read_score_file(written(tmp_path / "scores", "{} {} {}\n", odd=odd))


def test_a_written_table_gives_back_awkward_ids_and_the_very_same_numbers(tmp_path):
    (tmp_path / "in").write_text('model,test,score\n"a ""b""",c\td,0.1234567890123456789\nx,y,-1e-300\n')
    write_score_table(tmp_path / "out", table := read_side_by_side([tmp_path / "in"]), ["score"])
    assert table.listed.models == ['a "b"', "x"]
    assert listed(read_score_file(tmp_path / "out")) == listed(read_score_file(tmp_path / "in"))


def test_a_column_that_is_passed_over_may_not_be_missing_either(tmp_path):
    with pytest.raises(Refusal, match="line 52"):
        read_score_file(written(tmp_path / "scores", "x {} {} {}\n", "note model test score\n", " a b 1\n"))
