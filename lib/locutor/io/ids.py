"""One recording under the spellings that toolkits give it: with a suffix, a longer path or the side of a call."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property

from locutor.io.decoding.formats import SUFFIXES

SIDES = {"a": "a", "b": "b", "0": "a", "1": "b", "left": "a", "right": "b"}  # as a manifest's `channel`

Index = dict[str, list[str]]


def bare(name: str) -> str:
    """A path with forward slashes and composed accents, and without an audio suffix."""
    name = unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./")
    stem, dot, suffix = name.rpartition(".")
    return stem if dot + suffix.lower() in SUFFIXES else name


def split_side(name: str) -> tuple[str, str]:
    """`call.sph:A` is `call.sph` and `a`. The side is empty where there is none."""
    return (name[:-2], name[-1].lower()) if name[-2:] in (":a", ":b", ":A", ":B") else (name, "")


def with_side(name: str, side: str) -> str:
    return f"{name}:{side}" if side else name


class IdIndex:
    """Finds which of some ids a name may mean."""

    def __init__(self, ids: Iterable[str]) -> None:
        self.ids = dict.fromkeys(ids)

    def matches(self, name: str, shorten: bool = True) -> list[str]:
        """The ids that fit best. With `shorten`, an id may also be just the end of the name's path."""
        if name in self.ids:
            return [name]
        for spellings in _spellings(name):
            if found := _under(self._whole, spellings) or _under(self._tails, spellings):
                return found
            for tails in zip(*map(_tails, spellings), strict=True) if shorten else ():
                if found := _under(self._whole, tails):
                    return found
        return []

    @cached_property
    def _whole(self) -> Index:
        index: Index = {}
        for name in self.ids:
            stem, side = split_side(name)
            index.setdefault(with_side(bare(stem), side), []).append(name)
        return index

    @cached_property
    def _tails(self) -> Index:
        index: Index = {}
        for path, names in self._whole.items():
            for tail in {path.replace("/", "-"), *_tails(path)} - {path}:
                index.setdefault(tail, []).extend(names)
        return index


def _under(index: Index, keys: Iterable[str]) -> list[str]:
    found = [index[key] for key in keys if key in index]
    return found[0] if len(found) == 1 else [name for names in found for name in names]


def _tails(path: str) -> list[str]:
    """What is left as each leading folder is taken off."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(1, len(parts))]


def _spellings(name: str) -> Iterator[list[str]]:
    """Groups of equally good spellings, the best first. Kaldi writes `call_A` for a side, and dashes for slashes."""
    written, side = split_side(name)
    stem = bare(written)
    if side:
        yield [f"{stem}:{side}", *(f"{stem}{mark}{letter}" for mark in "_-" for letter in (side, side.upper()))]
    yield [stem]
    if "/" in stem:
        yield [stem.replace("/", "-")]
    if not side:
        if re.search(r"[_-][abAB]$", stem):
            yield [f"{stem[:-2]}:{stem[-1].lower()}"]
        yield [f"{stem}:a", f"{stem}:b"]
