import json
from pathlib import Path

from locutor.cli.recipe import clean


def test_many_unused_stages_are_counted_by_folder(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for number in range(30):
        (tmp_path / f"exp/ubm/em-{number:012}").mkdir(parents=True)
    clean(yes=True)
    listed, removed = capsys.readouterr().out.splitlines()
    assert listed.endswith("30 in exp/ubm/")
    assert removed.startswith("Removed 30 ")


def test_a_cache_that_version_0_1_left_is_emptied(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    old = ["exp/ubm/em-a5e144399f48/done.json", "exp/lists/91af66284da9.npz", "exp/lists/0be2f8b229f3.json"]
    plans = {"fa.json": {"job": "report", "stages": ["exp/ubm/em-a5e144399f48"]}, "report.html.json": {"job": "page"}}
    files = dict.fromkeys([*old, "results/x/fa/metrics.tsv"]) | {f"exp/plans/x/{x}": plans[x] for x in plans}
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(json.dumps(content))
    clean(yes=True)
    assert [name for name in files if not Path(name).exists()] == old
