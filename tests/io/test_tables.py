import csv

import numpy as np
import pytest

from locutor.corpus.readers.manifest import read_manifest
from locutor.errors import Refusal
from locutor.io.tables import read_table
from small_corpora import write

CLEAN = "path,speaker,sex,start,snr_db\na/1.wav,Muñoz,m,0.5,12.5\nb/1.wav,007,f,1,-3\n"
VARIANTS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".5", ",5"),
    "exponents": CLEAN.replace("0.5", "5E-01"),
    "tabs": CLEAN.replace(",", "\t"),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "blank rows": CLEAN.replace("\n", "\n\n,,,,\n"),
    "a title": "Recordings; spring, second round\n\n" + CLEAN,
    "headings in other words": CLEAN.replace(
        "path,speaker,sex,start,snr_db", " File , Speaker ID,GENDER,Start,SNR (dB)"
    ),
    "words for sex": CLEAN.replace(",m,", ",Male,").replace(",f,", ",F,"),
    "backslashes": CLEAN.replace("/", "\\"),
    "a decomposed accent": CLEAN.replace("ñ", "n\u0303"),
    "a repeated header": CLEAN + CLEAN.partition("\n")[0],
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_spreadsheet_export_reads_as_the_clean_file(tmp_path, variant):
    listing = read_manifest(write(tmp_path / "m.csv", VARIANTS[variant]))
    assert not listing.faults
    assert [(u.id, u.path, u.speaker, u.sex, u.start, u.labels) for u in listing.utterances] == [
        ("a/1-0.5", str(tmp_path / "a/1.wav"), "Muñoz", "m", 0.5, {"snr_db": 12.5}),
        ("b/1-1", str(tmp_path / "b/1.wav"), "007", "f", 1.0, {"snr_db": -3.0}),
    ]


def test_ids_stay_text(tmp_path):
    ids = ["007", "7", "1e3", "NA", "no", "<b>x", "$(x)", "a_b%", "=1+1"]
    text = "utterance,path,speaker,session\n" + "".join(f"{name},x.wav,{name},{name}\n" for name in ids)
    utterances = read_manifest(write(tmp_path / "m.csv", text)).utterances
    assert [(u.id, u.speaker, u.session) for u in utterances] == [(name,) * 3 for name in ids]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a.wav;s;x;;", "line 3, sex: unknown sex 'x'"),
        ("a.wav;s;m;enrl;", "Did you mean 'enrol'"),
        ("a.wav;s;m;;12 dB", "'12 dB' is not a number"),
        ("a.wav;s;m;;1,234", "'1,234' is ambiguous"),
        ("a.wav;;m;;", "line 3: there is no speaker"),
        (";s;m;;", "line 3: there is no path"),
        ("a.wav;s;m;;1;2", "6 cells under 5 headings"),
        ('a.wav;"s\tt";m;;', "holds a tab"),
    ],
)
def test_a_bad_cell_is_named_with_its_line(tmp_path, row, cause):
    (fault,) = read_manifest(write(tmp_path / "m.csv", f"path;speaker;sex;role;snr\nb.wav;s;m;;1.5\n{row}\n")).faults
    assert cause in fault


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"path,who\na,b\n", "no column is headed speaker. Found path, who"),
        (b"path,speaker,Speaker\na,b,c\n", "two columns"),
        (CLEAN.encode("cp1252"), "Save it as UTF-8"),
    ],
)
def test_a_file_that_is_no_manifest_is_refused(tmp_path, content, cause):
    (tmp_path / "m.csv").write_bytes(content)
    with pytest.raises(Refusal, match=cause):
        read_manifest(tmp_path / "m.csv")


@pytest.mark.parametrize("seed", range(30))
def test_any_cells_that_a_csv_writer_saves_come_back(tmp_path, seed):
    rng = np.random.default_rng(seed)
    letters = list("ab0 ,;|'\"é=#\\")
    cells = [["".join(rng.choice(letters, 5)).strip() or "x" for _ in range(3)] for _ in range(8)]
    with (tmp_path / "t").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=",;\t"[seed % 3]).writerows([["path", "speaker", "note"], *cells])
    assert [list(row.values()) for _, row in read_table(tmp_path / "t", ["path", "speaker"]).rows] == cells


@pytest.mark.parametrize("seed", range(30))
def test_a_garbled_manifest_is_read_or_refused_but_never_crashes(tmp_path, seed):
    rng, text = np.random.default_rng(seed), list(CLEAN)
    for place in rng.integers(0 if seed % 3 == 0 else 30, len(text), 6):
        text[place] = rng.choice(list(',;\t\n"\0 -.e9/'))
    try:
        listing = read_manifest(write(tmp_path / "m.csv", "".join(text)))
    except Refusal as refusal:
        assert "m.csv" in str(refusal)
    else:
        assert listing.utterances or listing.faults


def notes_table(separator, notes):
    rows = [["speaker", "path", "note", "votes"], *([f"s{n}", f"{n}.wav", note, "2"] for n, note in enumerate(notes))]
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.mark.parametrize("separator", "\t,;|")
@pytest.mark.parametrize(
    "notes",
    [
        ["a", '"Come in', "b", "c"],
        ["a", "b", "c", '"Come in'],
        ['"Come in', "b", 'she said"', "c"],
        ['"Come in', '"Go away', "b", '"Stay" he said'],
        ['"', '"', "a", 'a 5" disk'],
    ],
)
def test_a_stray_quote_is_text_and_swallows_no_row(tmp_path, separator, notes):
    table = read_table(write(tmp_path / "t", notes_table(separator, notes)), ["path", "speaker"])
    assert not table.faults
    assert [(line, row["note"], row["votes"]) for line, row in table.rows] == [
        (line, note, "2") for line, note in enumerate(notes, 2)
    ]


def test_quotes_in_two_cells_of_a_line_hide_no_tab(tmp_path):
    table = read_table(write(tmp_path / "t", 'path\tone\ttwo\tspeaker\na\t"x\ty"\ts\n'), ["path", "speaker"])
    assert [row["speaker"] for _, row in table.rows] == ["s"]


@pytest.mark.parametrize("note", ["two\nlines", 'first, a ""word""\n\nthen, more'])
def test_a_cell_that_a_spreadsheet_broke_over_lines_is_one_cell(tmp_path, note):
    table = read_table(write(tmp_path / "t", notes_table(",", [f'"{note}"', "b"])), ["path", "speaker"])
    assert [row["note"] for _, row in table.rows] == [note.replace('""', '"'), "b"]


def test_quotes_around_what_may_be_rows_are_refused(tmp_path):
    with pytest.raises(Refusal, match="line 2: a quote opens here and closes 2 lines below"):
        read_table(write(tmp_path / "t", 'path,speaker,note\na,s,"x\nb,s\nc,s,y"\n'), ["path", "speaker"])


def test_a_stray_quote_makes_no_new_speaker(tmp_path):
    (fault,) = read_table(write(tmp_path / "t", 'path,speaker\na,"s\nb,s\n'), ["path", "speaker"]).faults
    assert 'line 2: the quote in "s is never closed' in fault


def test_a_title_with_a_space_does_not_make_the_space_the_separator(tmp_path):
    (path := tmp_path / "a.tsv").write_text("My corpus\npath\tspeaker\nfirst take.wav\tAna Ruiz\n")
    assert read_table(path, ("path", "speaker")).rows == [(3, {"path": "first take.wav", "speaker": "Ana Ruiz"})]
