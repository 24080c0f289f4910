"""Stages' values on disk, each in a folder `exp/<rule>/<label>-<fingerprint>/`.

A value is pickled with its arrays laid out beside it, so that reading maps them and copies nothing. Like Python's
bytecode, the cache is this machine's own and is trusted. Files that are meant to be shared are in `io.archive`.
"""

import fcntl
import json
import mmap
import os
import pickle
import struct
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from locutor.engine.stage import LISTS, Ref
from locutor.errors import Refusal
from locutor.files import atomically, write_text

T = TypeVar("T")
EXP = Path("exp")
ALIGNMENT = 64  # bytes
FOOTER = struct.Struct("<Q")  # where the pickle begins, after the arrays


@dataclass(frozen=True)
class Record:
    """`done.json`, which is written last."""

    caveats: list[str] = field(default_factory=list)
    cpu_seconds: float = 0.0
    peak_mb: int = 0  # of its job, up to the end of this stage


class Cache:
    def folder(self, ref: Ref[Any]) -> Path:
        return EXP / ref.rule / ref.name

    def has(self, ref: Ref[Any]) -> bool:
        return (self.folder(ref) / "value").exists() and (
            ref.rule == LISTS or (self.folder(ref) / "done.json").exists()
        )

    def save(self, ref: Ref[T], value: T, record: Record | None = None) -> None:
        """A stage is finished once it has its record. The planner's lists need none."""
        buffers: list[pickle.PickleBuffer] = []
        body, spans = pickle.dumps(value, protocol=5, buffer_callback=buffers.append), []
        with atomically(self.folder(ref) / "value") as partial, partial.open("wb") as file:
            for buffer in buffers:
                file.write(bytes(-file.tell() % ALIGNMENT))
                spans.append((file.tell(), file.write(buffer.raw())))
            footer = FOOTER.pack(file.tell())
            file.write(pickle.dumps((body, spans)) + footer)
        if record:
            write_text(self.folder(ref) / "done.json", json.dumps(asdict(record)))

    def load(self, ref: Ref[T]) -> T:
        """The map is copy-on-write, so that compiled code sees ordinary arrays. It ends with the last of them."""
        with (self.folder(ref) / "value").open("rb") as file:
            mapped = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
        body, spans = pickle.loads(mapped[FOOTER.unpack(mapped[-FOOTER.size :])[0] :])
        return pickle.loads(body, buffers=(mapped[start : start + size] for start, size in spans))

    def caveats(self, refs: Iterable[Ref[Any]]) -> list[str]:
        records = (Record(**json.loads((self.folder(ref) / "done.json").read_bytes())) for ref in refs)
        return sorted({caveat for record in records for caveat in record.caveats})


def lock_cache() -> int:
    """Exclude other runs until this process, and every child that it hands the descriptor to, has ended.

    The system frees the lock however they end, so none is ever stale.
    """
    EXP.mkdir(exist_ok=True)
    return _lock(EXP.resolve() / "lock", EXP.stat().st_ino)


@cache
def _lock(path: Path, _folder_inode: int) -> int:
    lock = os.open(path, os.O_CREAT | os.O_RDWR, 0o666)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise Refusal("another run is at work in this folder. Wait for it to end, or use another folder.") from None
    return lock
