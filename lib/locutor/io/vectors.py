"""Vectors that were computed elsewhere, by utterance id: Kaldi `.ark` or `.scp`, NumPy `.npz`, or a folder of `.npy`.

These files can come from anyone. kaldiio's loaders run commands and unpickle, so only its number parsers are used.
"""

import mmap
import re
import struct
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO
from zipfile import BadZipFile

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from locutor.arrays import Array
from locutor.errors import Refusal
from locutor.io.ids import IdIndex

Entries = Iterator[tuple[str, Array]]
SHOWN = 10
UNREADABLE = (OSError, ValueError, TypeError, EOFError, AssertionError, BadZipFile, struct.error)


@dataclass(frozen=True)
class Vectors:
    """Finite float32 vectors of one size."""

    rows: Mapping[str, int]
    matrix: Array

    def take(self, keys: Iterable[str]) -> Array:
        return self.matrix[[self.rows[key] for key in keys]]


def read_embeddings(path: Path) -> dict[str, Array]:
    """Each vector by its key."""
    vectors = read_vectors(path)
    return dict(zip(vectors.rows, vectors.matrix, strict=True))


def read_vectors(path: Path) -> Vectors:
    reader = _folder if path.is_dir() else {".ark": _ark, ".scp": _scp, ".npz": _npz}.get(path.suffix.lower())
    if reader is None:
        raise Refusal(f"{path}: give vectors as an .ark, .scp or .npz file, or as a folder of <utterance>.npy files.")
    try:
        if reader is _ark and (regular := _regular_ark(path)):
            return regular
        entries = [(key, np.atleast_1d(np.squeeze(vector)).astype(np.float32)) for key, vector in reader(path)]
    except Refusal:
        raise
    except UNREADABLE as error:
        raise Refusal(f"{path}: cannot be read as vectors of plain numbers ({error!s:.200}). Write it again.") from None
    _check(path, entries)
    return Vectors({key: row for row, (key, _) in enumerate(entries)}, np.array([vector for _, vector in entries]))


class VectorTable:
    """A file's vectors under the corpus's utterance ids. Its keys may keep the audio's suffix, or more or less path."""

    def __init__(self, path: Path) -> None:
        self.path, self.vectors = path, read_embeddings(path)
        self._index, self._owners = IdIndex(self.vectors), dict[str, str]()

    def find(self, utterance: str) -> Array | None:
        """None where no key fits. It refuses where two keys fit one utterance, or one key has fitted two."""
        # The prefix `background/` tells an utterance from its namesake in the main corpus, so it cannot be dropped.
        keys = self._index.matches(utterance, shorten=not utterance.startswith("background/"))
        remedy = "Key the vectors by the corpus's ids."
        if len(keys) > 1:
            raise Refusal(f"{self.path}: the vector of '{utterance}' could be '{keys[0]}' or '{keys[1]}'. {remedy}")
        if keys and (other := self._owners.setdefault(keys[0], utterance)) != utterance:
            raise Refusal(f"{self.path}: '{keys[0]}' could be the vector of '{other}' or of '{utterance}'. {remedy}")
        return self.vectors[keys[0]] if keys else None


def vector_files(path: Path) -> list[Path]:
    """Every file that holds the vectors."""
    arks = {ark for _, ark, _ in _index(path)} if path.suffix.lower() == ".scp" else set()
    return sorted(path.rglob("*.npy")) if path.is_dir() else [path, *sorted(arks)]


def _check(path: Path, entries: list[tuple[str, Array]]) -> None:
    if not entries:
        raise Refusal(f"{path}: it holds no vectors.")
    size = Counter(vector.size for _, vector in entries).most_common(1)[0][0] or 1
    problems = {
        "appear more than once": [key for key, count in Counter(key for key, _ in entries).items() if count > 1],
        "are not one vector of the same size as the others": [key for key, v in entries if v.shape != (size,)],
        "hold NaN or infinity": [key for key, vector in entries if not np.isfinite(vector).all()],
    }
    remedy = "Give each utterance one finite vector."
    if faults := [f"{path}: {len(x)} ids, such as '{x[0]}', {what}. {remedy}" for what, x in problems.items() if x]:
        raise Refusal(*faults)


def _folder(path: Path) -> Entries:
    for file in sorted(path.rglob("*.npy")):
        yield file.relative_to(path).with_suffix("").as_posix(), np.load(file, allow_pickle=False)


def _npz(path: Path) -> Entries:
    with np.load(path, allow_pickle=False) as archive:
        yield from archive.items()


def _regular_ark(path: Path) -> Vectors | None:
    """The usual archive, of binary float32 vectors, read all at once. Nothing if any entry needs a closer look."""
    with path.open("rb") as file:
        if not (first := re.match(rb"[!-~]+( \0BFV \x04(.{4}))", file.read(1000), re.DOTALL)):
            return None
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    if not 0 < (size := 4 * struct.unpack("<i", first[2])[0]) < len(content):
        return None
    keys = re.findall(rb"([!-~]+)%b.{%d}|.+" % (re.escape(first[1]), size), content, re.DOTALL)
    rows = dict(zip(map(bytes.decode, keys), range(len(keys)), strict=True))
    if "" in rows or len(rows) < len(keys):  # whatever follows the last regular entry gives an empty key
        return None
    ends = np.cumsum(np.fromiter(map(len, keys), int) + len(first[1]) + size)
    matrix = sliding_window_view(np.frombuffer(content, np.uint8), size)[ends - size].view("<f4")
    return Vectors(rows, matrix) if np.isfinite([matrix.min(), matrix.max()]).all() else None


def _ark(path: Path) -> Entries:
    from kaldiio.matio import read_token

    with path.open("rb") as file:
        while key := (read_token(file) or "").strip():
            yield key, _kaldi_vector(file, key)


def _scp(path: Path) -> Entries:
    for ark, entries in groupby(_index(path), itemgetter(1)):
        with ark.open("rb") as file:
            for key, _, offset in entries:
                file.seek(offset)
                yield key, _kaldi_vector(file, key)


def _index(path: Path) -> list[tuple[str, Path, int]]:
    """Each line's id, archive and offset. A relative archive is sought beside the list, then in the folders above."""
    entries, faults, found = [], [], dict[str, Path | None]()
    for number, line in enumerate(path.read_text(encoding="utf-8-sig", errors="replace").splitlines(), 1):
        if not line.strip():
            continue
        key, *rest = line.split(maxsplit=1)
        name, _, offset = "".join(rest).strip().rpartition(":")
        if name not in found:
            found[name] = next((folder / name for folder in path.absolute().parents if (folder / name).is_file()), None)
        if not (name and offset.isdecimal()):
            faults.append(f"line {number}: expected `id file.ark:offset`. Commands are not run: use `copy-vector`.")
        elif ark := found[name]:
            entries.append((key, ark, int(offset)))
        else:
            faults.append(f"line {number}: there is no file {name}. Correct the path.")
    if faults:
        more = [f"{path}: {len(faults) - SHOWN} more lines are faulty."] if len(faults) > SHOWN else []
        raise Refusal(*(f"{path}, {fault}" for fault in faults[:SHOWN]), *more)
    return entries


def _kaldi_vector(file: BinaryIO, key: str) -> Array:
    from kaldiio.matio import read_matrix_or_vector

    start = file.tell()
    binary = file.read(2) == b"\0B"
    file.seek(start)
    if binary:
        return read_matrix_or_vector(file)
    text = file.readline().strip()
    if not (text.startswith(b"[") and text.endswith(b"]")):
        raise ValueError(f"'{key}' is not a Kaldi vector")
    return np.array(text[1:-1].split(), float)
