import shutil
from pathlib import Path

import pytest

from locutor.errors import Refusal
from locutor.owned import LEDGER, Ledger, Origin, publishing

OURS, OTHER = Origin("speech", "here"), Origin("other speech", "there")
OLD, NEW = {"a": "old", "sub/b": "old", "gone/c": "old"}, {"a": "new", "sub/b": "new", "d": "new"}


def publish(folder, files, origin=OURS, overwrite=False):
    with publishing(folder, Ledger(origin), overwrite) as fresh:
        for name, text in files.items():
            (fresh / name).parent.mkdir(exist_ok=True)
            (fresh / name).write_text(text)


def visible(folder):
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_publishing_that_is_killed_at_any_step_can_be_repeated(tmp_path, monkeypatch):
    """A copy of the folder before each rename is what `kill -9` would leave there."""
    folder, copies, rename = tmp_path / "folder", [], Path.replace
    publish(folder, OLD)
    (folder / "mine").write_text("mine")

    def copy_and_rename(*paths):
        copies.append(shutil.copytree(folder, tmp_path / str(len(copies))))
        return rename(*paths)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", copy_and_rename)
        publish(folder, NEW)
    assert len(copies) > len(NEW)
    for copy in copies:
        publish(copy, NEW)
        assert visible(copy) == NEW | {"mine": "mine"}
        assert Ledger.read(copy).is_in_place(copy, unedited=True)


def test_files_of_another_origin_are_not_deleted_even_where_no_name_clashes(tmp_path):
    publish(tmp_path, OLD)
    with pytest.raises(Refusal, match="another corpus"):
        publish(tmp_path, {"feats.ark": ""}, OTHER)
    assert visible(tmp_path) == OLD


def test_an_edited_file_that_is_no_longer_written_stays(tmp_path):
    publish(tmp_path, OLD)
    (tmp_path / "gone/c").write_text("mine")
    publish(tmp_path, NEW)
    assert visible(tmp_path) == NEW | {"gone/c": "mine"}


@pytest.mark.parametrize("obstacle", ["d", "d/inner", "sub"])
def test_a_users_file_or_folder_in_the_way_stops_everything(tmp_path, obstacle):
    publish(tmp_path, {"a": "old"})
    (tmp_path / obstacle).parent.mkdir(exist_ok=True)
    (tmp_path / obstacle).write_text("mine")
    with pytest.raises(Refusal, match="Move it away"):
        publish(tmp_path, NEW)
    assert visible(tmp_path) == {"a": "old", obstacle: "mine"}


def test_a_checkout_of_the_ledger_does_not_disown_the_files_that_git_ignores(tmp_path):
    publish(tmp_path, OLD)
    committed = {name: (tmp_path / name).read_bytes() for name in (LEDGER, "a")}
    publish(tmp_path, NEW)
    for name, content in committed.items():
        (tmp_path / name).write_bytes(content)
    publish(tmp_path, {"a": "third", "sub/b": "third"})
    assert visible(tmp_path) == {"a": "third", "sub/b": "third"}


def test_a_failure_removes_only_a_folder_that_it_made(tmp_path):
    (tmp_path / "mine").mkdir()
    for name in ("mine", "new"):
        with pytest.raises(FileNotFoundError):
            publish(tmp_path / name, {"too/deep/file": ""})
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]
