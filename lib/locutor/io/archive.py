"""The container of exported systems and enrolled speakers: a zip of JSON sections and the arrays that they name.

Nothing in it is pickled, so opening a stranger's file runs no code. Each section is read only when it is asked for.
"""

import hashlib
import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile, ZipFile, ZipInfo

import numpy as np

from locutor import __version__
from locutor.arrays import Array
from locutor.errors import Refusal
from locutor.files import replacing

FORMAT_VERSION = 4
KINDS = {
    "locutor-system": "an exported system",
    "locutor-speakers": "a file of enrolled speakers",
    "locutor-cohort": "the cohort of a system",
}
ARRAY = "$array"  # {"$array": "name.npy"} stands for an array in a section
DAMAGE = (BadZipFile, zlib.error, TokenError, EOFError, LookupError, ValueError, TypeError, RuntimeError, OSError)


def write_archive(path: Path, kind: str, sections: Mapping[str, Any], replace: bool, private: bool = False) -> None:
    with pending_archive(path, kind, sections, replace, private):
        pass


@contextmanager
def pending_archive(
    path: Path, kind: str, sections: Mapping[str, Any], replace: bool, private: bool = False
) -> Iterator[None]:
    """Write an archive that takes the place of `path` only once the block has succeeded.

    Equal contents give equal bytes, since no entry carries the time. Only a file of its own kind gives way.
    """
    if path.exists() and path.stat().st_size and not replace and not _is_archive(path, kind):
        raise Refusal(f"{path} exists, and is not {KINDS[kind]}. Name another file, or give replace=True.")
    header = {"kind": kind, "version": FORMAT_VERSION, "written_by": f"locutor {__version__}"}
    with replacing(path, private) as file:
        with ZipFile(file, "w") as archive:
            for section, content in {"format": header, **sections}.items():
                _write_section(archive, section, content)
        file.flush()
        yield


def _write_section(archive: ZipFile, section: str, content: Any) -> None:
    text, arrays = _separated(section, content)
    archive.writestr(ZipInfo(f"{section}.json"), text)
    for name, array in arrays.items():
        with archive.open(ZipInfo(name), "w", force_zip64=True) as entry:
            np.save(entry, array, allow_pickle=False)


def saved_section(path: Path, kind: str, section: str) -> Any:
    """What an earlier file of this kind holds there, or None if there is no such file."""
    if not (path.is_file() and _is_archive(path, kind)):
        return None
    with (archive := Archive(path, kind)).reading():
        return archive.read(section)


def _is_archive(path: Path, kind: str) -> bool:
    try:
        Archive(path, kind)
    except Refusal:
        return False
    return True


def content_digest(content: Any) -> str:
    text, arrays = _separated("", content)
    digest = hashlib.sha256(text.encode())
    for array in arrays.values():
        digest.update(f"{array.dtype}{array.shape}".encode() + array.tobytes())
    return digest.hexdigest()[:16]


def _separated(section: str, content: Any) -> tuple[str, dict[str, Array]]:
    arrays: dict[str, Array] = {}

    def set_aside(value: Array | np.generic) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        arrays[name := f"{section}/{len(arrays)}.npy"] = value
        return {ARRAY: name}

    return json.dumps(content, default=set_aside), arrays


class Archive:
    """An open file of one kind. It stays open, so that later sections come from the same file as the first."""

    def __init__(self, path: Path, kind: str) -> None:
        self.path = path
        if not path.is_file():
            raise Refusal(f"{path}: there is no such file. Name {KINDS[kind]}.")
        with path.open("rb") as file:
            if b"format.json" not in file.read(64):  # the name of the zip's first entry
                raise Refusal(f"{path}: this is not {KINDS[kind]}. Check the order of the arguments.")
        with self.reading():
            self._zip = ZipFile(path)
            header = self.read("format")
            self.written_by, self.version = header["written_by"], header["version"]
            if header["kind"] != kind:
                raise Refusal(f"{path}: this is {KINDS[header['kind']]}, where {KINDS[kind]} is needed.")
            if header["version"] > FORMAT_VERSION:
                raise Refusal(
                    f"{path}: {self.written_by} wrote this in format version {header['version']}, and locutor "
                    f"{__version__} reads up to version {FORMAT_VERSION}. Upgrade locutor."
                )

    def read(self, section: str) -> Any:
        with self.reading():
            return json.loads(self._zip.read(f"{section}.json"), object_hook=self._array_or_mapping)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Refuse the file if what it holds cannot be made sense of. The zip's checksums catch changed bytes."""
        try:
            yield
        except Refusal:
            raise
        except DAMAGE:
            raise Refusal(f"{self.path}: the file is cut short or damaged. Copy it again, or make it anew.") from None

    def _array_or_mapping(self, mapping: dict[str, Any]) -> Any:
        if list(mapping) != [ARRAY]:
            return mapping
        with self._zip.open(mapping[ARRAY]) as entry:
            array = np.lib.format.read_array(entry, allow_pickle=False)
            entry.read()  # the checksum is compared only at the entry's end
        return array
