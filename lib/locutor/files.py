"""Writing that a crash cannot leave half done, and noticing that a file has changed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def signature(path: Path | str) -> str:
    """Text that changes whenever the file may have, or nothing where it is absent.

    A copy can keep the size and the modification time of the file that it replaces, but not its status-change time.
    """
    try:
        status = Path(path).stat()
    except OSError:
        return ""
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary name with the same suffix, and rename it to `path` once the block has succeeded."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomically(path) as partial:
        partial.write_text(text, encoding="utf-8")


def write_if_changed(path: Path, text: str) -> None:
    """Leave an equal file alone, so that its time triggers no rerun."""
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        write_text(path, text)
