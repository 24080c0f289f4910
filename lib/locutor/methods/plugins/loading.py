"""Running the plug-in files that a user names, and telling their errors from ours."""

import hashlib
import py_compile
import sys
import traceback
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path
from types import ModuleType

from locutor.errors import Refusal
from locutor.files import signature
from locutor.methods.registry import plugin_registrations
from locutor.sources import PACKAGE, code_of

PREFIX = "locutor_plugin_"  # so that a file named like another module hides nothing
CHECKED_BY_HASH = b"\x03"  # the flags of such bytecode

_loaded: dict[Path, str] = {}  # the signature of each file when it was run


def load_plugins(paths: Iterable[str | Path]) -> list[Path]:
    """Run each file, unless it has run as it now stands. It may import the files beside it."""
    files = [Path(path).expanduser().resolve() for path in paths]
    if faults := [f"plugins: {file} is not a file. Name a Python file." for file in files if not file.is_file()]:
        raise Refusal(*faults)
    for file in files:
        if _loaded.get(file) != (current := signature(file)):
            _run(file)
            _loaded[file] = current
    return files


def _run(file: Path) -> None:
    module = ModuleType(f"{PREFIX}{hashlib.sha256(bytes(file)).hexdigest()[:8]}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    for imported in code_of([file]).files - {file}:
        if not imported.is_relative_to(PACKAGE):
            _cache_by_content(imported)
    exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))


def _cache_by_content(source: Path) -> None:
    """Python's usual bytecode misses an edit that keeps a file's size within one second. That of PEP 552 does not."""
    cached = Path(cache_from_source(str(source)))
    with suppress(OSError):  # a folder that cannot be written is not being edited
        if not cached.is_file() or cached.read_bytes()[4:5] != CHECKED_BY_HASH:
            py_compile.compile(str(source), invalidation_mode=py_compile.PycInvalidationMode.CHECKED_HASH, quiet=2)


def explain(error: Exception) -> str | None:
    """The message of an error in the user's input or machine. None where a traceback is what helps."""
    if isinstance(error, Refusal):
        return str(error)
    frames = [frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__)]
    plugins = {each.method.__module__ for each in plugin_registrations()}
    in_plugin = any(name in plugins or name.startswith(PREFIX) for name in frames)
    return str(error) if isinstance(error, OSError) and not in_plugin else None
