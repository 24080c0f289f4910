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
LOCAL_LEDGER = ".locutor-local.json"  # a copy that git ignores, so that a checkout does not disown the ignored files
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
    def read(cls, folder: Path, name: str = LEDGER) -> "Ledger | None":
        try:
            saved = json.loads((folder / name).read_bytes())
            return cls(Origin(**saved["origin"]), saved["details"], saved["files"])
        except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
            return None

    def write(self, folder: Path) -> None:
        for name in (LEDGER, LOCAL_LEDGER):
            write_text(folder / name, json.dumps(asdict(self), indent=1) + "\n")

    def is_in_place(self, folder: Path, unedited: bool = False) -> bool:
        return self == Ledger.read(folder) and all(
            _is_ours(folder / name, digest) if unedited else (folder / name).exists()
            for name, digest in self.files.items()
        )


def ledger_of(folder: Path) -> Ledger:
    """Of a folder that has just been published."""
    ledger = Ledger.read(folder)
    assert ledger
    return ledger


def conflicts(folder: Path, names: Iterable[str], origin: Origin) -> list[str]:
    """Why writing these files would lose something. A folder has one ledger, so it serves one origin."""
    ledger = Ledger.read(folder)
    foreign = ledger.files if ledger and not ledger.origin.matches(origin) else ()
    if found := [folder / name for name in foreign if _exists(folder / name)]:
        return [f"{found[0]} was made from another corpus or other settings."]
    written, faults = _written(folder), []
    for name in names:
        path = folder / name
        if blocking := [folder / x for x in Path(name).parents if _exists(folder / x) and not (folder / x).is_dir()]:
            faults.append(f"{blocking[0]} is in the way of a folder.")
        elif _exists(path) and name not in written:
            faults.append(f"{path} exists, and locutor has no record of writing it.")
        elif _exists(path) and not _is_ours(path, written[name]):
            faults.append(f"{path} has been edited since locutor wrote it.")
    return list(dict.fromkeys(faults))


def refuse_conflicts(folder: Path, names: Iterable[str], origin: Origin) -> None:
    if faults := conflicts(folder, names, origin):
        raise Refusal(*(f"{fault} Move it away, or give --replace." for fault in faults[:5]))


@contextmanager
def publishing(folder: Path, ledger: Ledger, overwrite: bool = False) -> Iterator[Path]:
    """Yield an empty folder to write in. Once the block has succeeded, its files take the place of our earlier ones."""
    staging, is_new = folder / STAGING, not folder.exists()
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
        if is_new and not any(folder.iterdir()):
            folder.rmdir()


def _move_in(staging: Path, folder: Path, new: Ledger) -> None:
    """While files are being swapped, the ledger owns both the old and the new, so that a killed run can be repeated."""
    old = _written(folder)
    Ledger(new.origin, {}, _either(old, new.files)).write(folder)
    for name in new.files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (staging / name).replace(folder / name)
    for name in old.keys() - new.files.keys():
        if (path := folder / name).resolve().is_relative_to(folder.resolve()) and _is_ours(path, old[name]):
            path.unlink()
            with suppress(OSError):
                path.parent.rmdir()
    new.write(folder)


def _written(folder: Path) -> Mapping[str, str]:
    """The digests that our files may have. After a checkout, some are as they were committed and some as made here."""
    ledger, local = Ledger.read(folder), Ledger.read(folder, LOCAL_LEDGER)
    if ledger and local and local.origin.matches(ledger.origin):
        return _either(ledger.files, local.files)
    return ledger.files if ledger else {}


def _either(first: Mapping[str, str], second: Mapping[str, str]) -> dict[str, str]:
    digests = {name: f"{first.get(name, '')} {second.get(name, '')}".split() for name in (*first, *second)}
    return {name: " ".join(dict.fromkeys(own)) for name, own in digests.items()}


def _exists(path: Path) -> bool:
    return path.exists() or path.is_symlink()


def _is_ours(path: Path, digests: str) -> bool:
    return path.is_file() and not path.is_symlink() and _digest(path) in digests.split()


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
