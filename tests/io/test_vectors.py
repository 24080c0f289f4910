import kaldiio
import numpy as np
import pytest

from locutor.errors import Refusal
from locutor.io.vectors import read_embeddings, signature

VECTORS = {"007": np.array([0, 1.5, -2e-7], np.float32), "a/é.1": np.array([3, 4, 5], np.float32)}


def assert_read(path):
    assert {key: v.tolist() for key, v in read_embeddings(path).items()} == {k: v.tolist() for k, v in VECTORS.items()}


@pytest.mark.parametrize("text", [False, True])
@pytest.mark.parametrize("name", ["x.ark", "x.scp"])
def test_kaldi_files_are_read(tmp_path, name, text):
    kaldiio.save_ark(str(tmp_path / "x.ark"), VECTORS, scp=str(tmp_path / "x.scp"), text=text)
    assert_read(tmp_path / name)


def test_an_archive_is_found_from_the_recipe_folder_and_joins_the_signature(tmp_path, monkeypatch):
    (tmp_path / "my exp").mkdir()
    monkeypatch.chdir(tmp_path)
    kaldiio.save_ark("my exp/x.ark", VECTORS, scp="my exp/x.scp")
    monkeypatch.undo()
    assert_read(tmp_path / "my exp/x.scp")
    before = signature(tmp_path / "my exp/x.scp")
    kaldiio.save_ark(str(tmp_path / "my exp/x.ark"), {"other": np.ones(2)})
    assert signature(tmp_path / "my exp/x.scp") != before


def test_numpy_files_are_read(tmp_path):
    np.savez(tmp_path / "x.npz", **VECTORS)
    (tmp_path / "a").mkdir()
    for key, vector in VECTORS.items():
        np.save(tmp_path / f"{key}.npy", vector[None])
    assert_read(tmp_path / "x.npz")
    assert_read(tmp_path)


def test_a_command_in_a_list_is_refused_and_not_run(tmp_path):
    (tmp_path / "x.scp").write_text(f"a touch {tmp_path}/ran |\nb gone.ark:3\n")
    with pytest.raises(Refusal, match=r"(?s)line 1.*Commands are not run.*line 2.*gone\.ark"):
        read_embeddings(tmp_path / "x.scp")
    assert not (tmp_path / "ran").exists()


def test_pickled_and_truncated_files_are_refused(tmp_path):
    kaldiio.save_ark(str(tmp_path / "pickled.ark"), VECTORS, write_function="pickle")
    np.savez(tmp_path / "pickled.npz", a=np.array([1.0, 2.0], object))
    kaldiio.save_ark(str(tmp_path / "cut.ark"), VECTORS)
    (tmp_path / "cut.ark").write_bytes((tmp_path / "cut.ark").read_bytes()[:-3])
    for name in ("pickled.ark", "pickled.npz", "cut.ark"):
        with pytest.raises(Refusal, match="cannot be read"):
            read_embeddings(tmp_path / name)


def test_every_fault_of_the_vectors_is_named(tmp_path):
    np.savez(tmp_path / "x.npz", **VECTORS, short=np.ones(2), broken=np.full(3, np.nan))
    with pytest.raises(Refusal, match=r"(?s)'short'.*'broken'"):
        read_embeddings(tmp_path / "x.npz")
