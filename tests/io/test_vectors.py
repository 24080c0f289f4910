import kaldiio
import numpy as np
import pytest

from locutor.errors import Refusal
from locutor.io.vectors import VectorTable, read_embeddings, vector_files

VECTORS = {"007": np.array([0, 1.5, -2e-7], np.float32), "a/é.1": np.array([3, 4, 5], np.float32)}


def assert_read(path):
    assert {key: v.tolist() for key, v in read_embeddings(path).items()} == {k: v.tolist() for k, v in VECTORS.items()}


@pytest.mark.parametrize("text", [False, True])
@pytest.mark.parametrize("name", ["x.ark", "x.scp"])
def test_kaldi_files_are_read(tmp_path, name, text):
    kaldiio.save_ark(str(tmp_path / "x.ark"), VECTORS, scp=str(tmp_path / "x.scp"), text=text)
    assert_read(tmp_path / name)


def test_an_archive_is_found_from_the_recipe_folder_and_counts_among_the_files(tmp_path, monkeypatch):
    (tmp_path / "my exp").mkdir()
    monkeypatch.chdir(tmp_path)
    kaldiio.save_ark("my exp/x.ark", VECTORS, scp="my exp/x.scp")
    monkeypatch.undo()
    assert_read(tmp_path / "my exp/x.scp")
    assert vector_files(tmp_path / "my exp/x.scp") == [tmp_path / "my exp/x.scp", tmp_path / "my exp/x.ark"]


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


def table(tmp_path, *keys):
    kaldiio.save_ark(str(tmp_path / "x.ark"), {key: np.full(2, float(place)) for place, key in enumerate(keys)})
    return VectorTable(tmp_path / "x.ark")


@pytest.mark.parametrize("key", ["s/v/1", "s/v/1.wav", "s/v/1.M4A", "/data/wav/s/v/1.flac", "s-v-1", "v/1.wav", "1"])
def test_a_key_may_keep_its_suffix_and_more_or_less_of_its_path(tmp_path, key):
    vectors = table(tmp_path, "t/w/1.wav", key)
    assert vectors.find("s/v/1").tolist() == [1, 1]
    assert vectors.find("s/v/11") is None
    assert vectors.find("background/s/v/1") is None


def test_an_ambiguous_key_is_refused(tmp_path):
    with pytest.raises(Refusal, match=r"could be 'a/1.wav' or 'b/1.wav'"):
        table(tmp_path, "a/1.wav", "b/1.wav").find("1")
    with pytest.raises(Refusal, match="of 'a/1' or of 'b/1'"):
        list(map(table(tmp_path, "1.wav").find, ["a/1", "b/1"]))


@pytest.mark.parametrize("last", [np.ones(3, np.float32), np.ones(3), np.ones((1, 3), np.float32)])
def test_an_archive_is_read_whole_whatever_its_numbers_spell_and_however_it_ends(tmp_path, last):
    header = np.frombuffer(b"ab \0BFV \x04\x03\0\0", np.float32)  # finite, and like the start of an entry
    vectors = {"a": header, "long/key.wav": -header, "z": last}
    kaldiio.save_ark(str(tmp_path / "x.ark"), vectors)
    found = read_embeddings(tmp_path / "x.ark")
    assert {key: x.tolist() for key, x in found.items()} == {key: x.ravel().tolist() for key, x in vectors.items()}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: content + content, "more than once"),
        (lambda content: content[:-4], "same size"),
        (lambda content: content[:-4] + np.float32("nan").tobytes(), "NaN"),
    ],
)
def test_a_fault_in_an_otherwise_regular_archive_is_named(tmp_path, spoil, message):
    kaldiio.save_ark(str(path := tmp_path / "x.ark"), dict.fromkeys("abc", np.ones(3, np.float32)))
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(Refusal, match=message):
        read_embeddings(path)
