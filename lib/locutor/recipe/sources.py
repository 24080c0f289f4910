"""A fingerprint of the code that a module runs, so that an edit reruns what depends on it and nothing else."""

import hashlib
import re
from functools import cache
from pathlib import Path

from locutor.recipe.home import PACKAGE

IMPORT = re.compile(r"^\s*from (locutor[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def source_digest(modules: frozenset[str]) -> str:
    """Covers the modules, and every module of this package that they import at any depth."""
    seen, pending = set(), list(modules)
    while pending:
        if (module := pending.pop()) not in seen:
            seen.add(module)
            pending += _read(module)[1]
    return hashlib.sha256("".join(_read(module)[0] for module in sorted(seen)).encode()).hexdigest()


@cache
def _read(module: str) -> tuple[str, list[str]]:
    """A module's digest, which covers data files of the same stem, and its imports. A function's name has neither."""
    path = PACKAGE.parent / Path(*module.split(".")).with_suffix(".py")
    if not path.is_file():
        return "", []
    text = path.read_text(encoding="utf-8")
    imported = IMPORT.findall(text)
    names = [f"{parent}.{name}" for parent, names in imported for name in re.findall(r"\w+", names) if name.islower()]
    content = b"".join(file.read_bytes() for file in sorted(path.parent.glob(f"{path.stem}.*")))
    return hashlib.sha256(content).hexdigest(), [parent for parent, _ in imported] + names
