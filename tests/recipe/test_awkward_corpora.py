"""Corpora as people really have them, from the folder to the page."""

import csv
import shutil

import pytest
import soundfile

from locutor.errors import Refusal

IDS = ["<b>x", "$(x)", "a_b%", "=1+1", "007", "7", "José Ñ", "o'h{a}"]


def test_awkward_ids_and_paths_stay_text_through_a_run(folder_at, tiny, tmp_path):
    corpus = tmp_path / "l'été {0} <i>"
    with tiny.open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    names = dict(zip(sorted({row["speaker"] for row in rows if row["role"] == "enrol"}), IDS, strict=True))
    for row in rows:
        role = {"background": "train"}.get(row["role"], row["role"])
        session = corpus / role / names.get(row["speaker"], row["speaker"]) / row["session"]
        session.mkdir(parents=True, exist_ok=True)
        shutil.copy(tiny.parent / row["path"], session)
    folder = folder_at(tmp_path / "run", corpus)
    folder.run("run=[evaluate]")
    scores = folder.table("evaluate/metrics.tsv")[0]["scores"]
    assert {trial["model"] for trial in folder.table(f"evaluate/{scores}")} == set(IDS)
    page = (folder.path / "results/tiny/report.html").read_text(encoding="utf-8")
    assert "&lt;i&gt;" in page
    assert "<i>" not in page
    assert "<b>x" not in page
    assert "<pre>locutor run --config " in page  # a command that can be pasted


def test_one_narrowband_recording_sets_the_rate_of_the_whole_system(plan, own_copy):
    path = next(own_copy.parent.glob("*/*.wav"))
    soundfile.write(path, soundfile.read(path)[0][::2], 8000)
    planned = plan("run=[evaluate]", corpus=own_copy)
    assert any("mixed rates (8000, 16000 Hz)" in note for note in planned.experiments["evaluate"].context.notes)
    with pytest.raises(Refusal, match="would upsample"):
        plan("run=[evaluate]", "system={rate: 16000}", corpus=own_copy)
