from locutor.cli.recipe import clean


def test_many_unused_stages_are_counted_by_folder(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for number in range(30):
        (tmp_path / f"exp/ubm/em-{number:012}").mkdir(parents=True)
    clean(yes=True)
    listed, removed = capsys.readouterr().out.splitlines()
    assert listed.endswith("30 in exp/ubm/")
    assert removed.startswith("Removed 30 ")
