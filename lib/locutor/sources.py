"""The code that a module runs: the source files that it imports at any depth, and the libraries that they import.

Imports are read from the text, so those inside functions count too, and nothing has to be imported to find them.
"""

import ast
import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from locutor.files import signature

PACKAGE = Path(__file__).resolve().parent
IMPORT = re.compile(rb"^[ \t]*(from +[\w.]+ +import +(?:\([^)]*\)|.*)|import +.*)", re.MULTILINE)
BOOKKEEPING = {PACKAGE / "methods" / "registry.py"}  # it computes nothing, and leads to every contract
LIBRARY_FOLDERS = {"site-packages", "dist-packages"}


@dataclass(frozen=True)
class Code:
    files: frozenset[Path]
    libraries: frozenset[str]  # by the names that import them

    def digest(self) -> str:
        """Of the files' contents, wherever they lie."""
        return hashlib.sha256(
            "".join(sorted(_read(file, signature(file))[0] for file in self.files)).encode()
        ).hexdigest()


def code_of(sources: Iterable[Path]) -> Code:
    """All that the given source files import."""
    files, libraries, pending = set(), set[str](), list(sources)
    while pending:
        if (file := pending.pop()) not in files and file not in BOOKKEEPING:
            files.add(file)
            imported = _read(file, signature(file))[1]
            pending += imported.files
            libraries |= imported.libraries
    return Code(frozenset(files), frozenset(libraries))


def source_of(module: str) -> list[Path]:
    """The file of an imported module. One that was typed into an interpreter has none."""
    file = getattr(sys.modules.get(module), "__file__", None)
    return [Path(file).resolve()] if file and Path(file).is_file() else []


@cache
def _read(file: Path, _signature: str) -> tuple[str, Code]:
    """A file's digest and its direct imports. One of our modules also reads the data files of its own stem."""
    text, files, libraries = file.read_bytes(), set[Path](), set[str]()
    if file.is_relative_to(PACKAGE):
        files |= set(file.parent.glob(f"{file.stem}.*"))
    for level, (first, *rest) in _imports(text) if file.suffix == ".py" else ():
        if level:
            files.update(_modules(file.parents[level - 1], [first, *rest]))
        elif first == PACKAGE.name:
            files.update(_modules(PACKAGE, rest))  # without the package's own __init__, which offers everything
        elif first not in sys.stdlib_module_names and (root := _location(first)):
            if LIBRARY_FOLDERS.isdisjoint(root.parts) or file.is_relative_to(root):
                files.update(_modules(root.parent, [first, *rest]))
            else:
                libraries.add(first)
    return hashlib.sha256(text).hexdigest(), Code(frozenset(files), frozenset(libraries))


def _imports(text: bytes) -> Iterator[tuple[int, list[str]]]:
    """Each imported name as its leading dots and its parts. The last part may be a function's and not a module's."""
    for line in IMPORT.findall(text):
        try:
            statement = ast.parse(line).body[0]
        except SyntaxError:  # prose in a docstring
            continue
        if isinstance(statement, ast.Import):
            yield from ((0, alias.name.split(".")) for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            parents = statement.module.split(".") if statement.module else []
            yield from ((statement.level, [*parents, alias.name]) for alias in statement.names)


def _modules(folder: Path, parts: list[str]) -> Iterator[Path]:
    """The source files that importing a dotted name from `folder` runs."""
    for part in parts:
        folder /= part
        yield from filter(Path.is_file, (folder / "__init__.py", folder.with_name(f"{part}.py")))


def _location(name: str) -> Path | None:
    """The folder of a top-level package, or the file of a top-level module."""
    if name == "__main__" or not (spec := find_spec(name)):
        return None
    place = next(iter(spec.submodule_search_locations or ()), spec.origin)
    return Path(place).resolve() if place else None
