"""Folders of output that a user's own files may share.

A ledger in the folder lists what locutor wrote there, and from what. Nothing else is ever overwritten or deleted.
"""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from locutor.errors import Refusal
from locutor.files import write_text

LEDGER = ".locutor.json"
STAGING = ".locutor-partial"


@dataclass(frozen=True)
class Origin:
    """Digests of a corpus and settings. A corpus stays the same one when it is moved, and also when it is edited."""

    content: str
    location: str

    def matches(self, other: "Origin") -> bool:
        return self.content == other.content or self.location == other.location


@dataclass(frozen=True)
class Ledger:
    origin: Origin
    details: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)  # digests by relative path; two while one is being replaced

    @classmethod
    def read(cls, folder: Path) -> "Ledger | None":
        try:
            saved = json.loads((folder / LEDGER).read_bytes())
            return cls(Origin(**saved["origin"]), saved["details"], saved["files"])
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return None

    def write(self, folder: Path) -> None:
        write_text(folder / LEDGER, json.dumps(asdict(self), indent=1) + "\n")

    def is_in_place(self, folder: Path) -> bool:
        return self == Ledger.read(folder) and all((folder / name).exists() for name in self.files)


def conflicts(folder: Path, names: Iterable[str], origin: Origin) -> list[str]:
    """Why writing these files would lose something."""
    ledger, faults = Ledger.read(folder), []
    for name in names:
        if not _exists(path := folder / name):
            continue
        if not ledger or name not in ledger.files:
            faults.append(f"{path} exists, and locutor has no record of writing it.")
        elif not ledger.origin.matches(origin):
            faults.append(f"{path} was made from another corpus or other settings.")
        elif not _is_ours(path, ledger.files[name]):
            faults.append(f"{path} has been edited since locutor wrote it.")
    return faults


def refuse_conflicts(folder: Path, names: Iterable[str], origin: Origin) -> None:
    if faults := conflicts(folder, names, origin):
        raise Refusal(*(f"{fault} Move it away, or give --replace." for fault in faults[:5]))


@contextmanager
def publishing(folder: Path, ledger: Ledger, overwrite: bool = False) -> Iterator[Path]:
    """Yield an empty folder to write in. Once the block has succeeded, its files take the place of our earlier ones."""
    staging = folder / STAGING
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    try:
        yield staging
        paths = sorted(path for path in staging.rglob("*") if path.is_file())
        written = replace(ledger, files={path.relative_to(staging).as_posix(): _digest(path) for path in paths})
        if not overwrite:
            refuse_conflicts(folder, written.files, ledger.origin)
        _move_in(staging, folder, written)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        with suppress(OSError):
            folder.rmdir()  # if a failure left it empty


def _move_in(staging: Path, folder: Path, new: Ledger) -> None:
    """While files are being swapped, the ledger owns both the old and the new, so that a killed run can be repeated."""
    old = earlier.files if (earlier := Ledger.read(folder)) else {}
    both = {name: f"{old.get(name, '')} {new.files.get(name, '')}".strip() for name in (*old, *new.files)}
    Ledger(new.origin, {}, both).write(folder)
    for name in new.files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (staging / name).replace(folder / name)
    for name in old.keys() - new.files.keys():
        if (path := folder / name).resolve().is_relative_to(folder.resolve()) and _is_ours(path, old[name]):
            path.unlink()
            with suppress(OSError):
                path.parent.rmdir()
    new.write(folder)


def _exists(path: Path) -> bool:
    return path.exists() or path.is_symlink()


def _is_ours(path: Path, digests: str) -> bool:
    return path.is_file() and not path.is_symlink() and _digest(path) in digests.split()


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
