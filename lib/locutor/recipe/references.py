"""How an experiment names its rows, and compares them."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Self

from locutor.errors import unknown

Pair = tuple[str, str]  # system, condition


def matches(reference: str, pairs: Iterable[Pair]) -> list[Pair]:
    """The rows that `system@condition`, or `system` alone, could mean."""
    return [pair for pair in pairs if reference in (pair[0], "@".join(pair))]


def fault(reference: str, pairs: Collection[Pair]) -> str | None:
    """Why a reference does not name exactly one row."""
    found = sorted(matches(reference, pairs))
    if len(found) > 1:
        return f"'{reference}' is ambiguous. Write one of: {', '.join(map('@'.join, found))}."
    if found:
        return None
    system, _, condition = reference.partition("@")
    if conditions := [pair[1] for pair in matches(system, pairs)]:
        return f"for system '{system}', {unknown('condition', condition, conditions)}"
    return unknown("system", system, {pair[0] for pair in pairs})


@dataclass(frozen=True)
class Comparison:
    """An inequality between sums of rows, rearranged to say that one signed sum is below zero."""

    terms: tuple[tuple[int, str], ...]  # sign, reference
    strict: bool

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `a < b` or `a - b <= c - d`. Signs need spaces around them, since names hold hyphens."""
        side = r"[^\s<>]+(?:\s+[-+]\s+[^\s<>]+)*"
        if not (found := re.fullmatch(rf"\s*({side})\s+([<>]=?)\s+({side})\s*", text)):
            raise ValueError(f"cannot read '{text}'. Write 'a < b', 'a <= b' or 'a - b < c - d', with the spaces.")
        left, operator, right = found.groups()
        lower, higher = (left, right) if operator.startswith("<") else (right, left)
        return cls((*_signed(lower, 1), *_signed(higher, -1)), strict="=" not in operator)


def _signed(side: str, sign: int) -> list[tuple[int, str]]:
    words = ["+", *side.split()]
    return [(sign if mark == "+" else -sign, name) for mark, name in zip(words[::2], words[1::2], strict=True)]
