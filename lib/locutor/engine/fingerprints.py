"""All that a stage's value depends on: its options, its parents, its input files, its code and its libraries."""

import hashlib
import json
import platform
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

import numpy as np

from locutor.engine.stage import Ref
from locutor.files import signature
from locutor.methods.registry import registration_of
from locutor.methods.step import Method
from locutor.options import Options
from locutor.sources import code_of, source_of

COMPANIONS = {"numba": ["llvmlite"]}  # libraries that compute for one that we import
DISTRIBUTIONS = {"sklearn": "scikit-learn", "yaml": "pyyaml", "markdown_it": "markdown-it-py"}  # spares a slow search


@dataclass(frozen=True)
class Description:
    """A value as JSON, and what it refers to."""

    text: str
    parents: frozenset[Ref[object]] = frozenset()
    modules: frozenset[str] = frozenset()  # that define its classes
    files: frozenset[Path] = frozenset()  # outside files that its methods read

    @property
    def digest(self) -> str:
        return digest(self.text)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]


@dataclass
class Fingerprints:
    """Describes frozen values, and remembers how each file was when it first looked."""

    signatures: dict[Path, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)  # of the libraries, by the names that import them
    _described: dict[int, tuple[object, Description]] = field(default_factory=dict)  # holds the value, and so its id
    _code: dict[frozenset[str], tuple[str, frozenset[Path]]] = field(default_factory=dict)

    def describe(self, value: object) -> Description:
        if isinstance(value, Ref):
            return Description(json.dumps(str(value)), frozenset([value]))
        if isinstance(value, Options) or is_dataclass(value):
            if id(value) not in self._described:
                self._described[id(value)] = value, self._describe_object(value)
            return self._described[id(value)][1]
        if isinstance(value, Mapping):
            parts = list(map(self.describe, value.values()))
            return _joined(
                "{%s}", [f"{json.dumps(str(k))}: {x.text}" for k, x in zip(value, parts, strict=True)], parts
            )
        if isinstance(value, list | tuple | set | frozenset):
            parts = list(map(self.describe, value if isinstance(value, list | tuple) else sorted(value)))
            return _joined("[%s]", [each.text for each in parts], parts)
        if isinstance(value, np.ndarray):
            content = hashlib.sha256(repr(value.tolist()).encode() if value.dtype == object else value.tobytes())
            return Description(json.dumps(f"{value.dtype}{value.shape} {content.hexdigest()}"))
        return Description(json.dumps(value, default=repr))

    def code(self, modules: frozenset[str]) -> tuple[str, frozenset[Path]]:
        """The digest of the modules' source and of their libraries' versions, and their source files."""
        if modules not in self._code:
            code = code_of(file for module in modules for file in source_of(module))
            self._signatures_of(code.files)
            libraries = sorted(code.libraries.union(*(COMPANIONS.get(each, ()) for each in code.libraries)))
            self.versions |= {name: library_version(name) for name in libraries}
            versions = [platform.python_version(), *(self.versions[name] for name in libraries)]
            self._code[modules] = digest(json.dumps([code.digest(), libraries, versions])), code.files
        return self._code[modules]

    def _describe_object(self, value: object) -> Description:
        content = (
            {x.name: getattr(value, x.name) for x in fields(value) if x.compare}
            if is_dataclass(value)
            else dict(vars(value))
        )
        name, files = type(value).__name__, list[Path]()
        if isinstance(value, Method):
            name, files = str(registration_of(value) or name), list(value.files())
            content |= {"files": digest(json.dumps(self._signatures_of(files)))} if files else {}
        inner = self.describe({"is": name, **content})
        modules = {each.__module__ for each in type(value).__mro__ if _is_fingerprinted(each.__module__)}
        return Description(inner.text, inner.parents, inner.modules | modules, inner.files.union(files))

    def _signatures_of(self, files: Iterable[Path]) -> list[tuple[str, str]]:
        listed = list(files)
        self.signatures |= {file: signature(file) for file in listed if file not in self.signatures}
        return [(str(file), self.signatures[file]) for file in listed]


def _joined(form: str, texts: list[str], parts: list[Description]) -> Description:
    return Description(
        form % ", ".join(texts),
        frozenset().union(*(each.parents for each in parts)),
        frozenset().union(*(each.modules for each in parts)),
        frozenset().union(*(each.files for each in parts)),
    )


def _is_fingerprinted(module: str) -> bool:
    """The base classes of Python and pydantic are covered by their versions."""
    return module.partition(".")[0] not in ("builtins", "typing", "abc", "pydantic")


@cache
def library_version(module: str) -> str:
    try:
        return metadata.version(DISTRIBUTIONS.get(module, module))
    except metadata.PackageNotFoundError:
        return " ".join(map(metadata.version, metadata.packages_distributions().get(module, ())))
