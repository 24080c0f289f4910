"""Options that are one number, or a range from which each utterance or call draws its own."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field


def as_sequence(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else (given,)


def _as_pair(given: Any) -> Any:
    if len(values := as_sequence(given)) not in (1, 2):
        raise ValueError("give one number, or a range as [low, high].")
    return values[0], values[-1]


def _ordered(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError(f"a range is [low, high], so write [{pair[1]:g}, {pair[0]:g}].")
    return pair


Db = Annotated[float, Field(ge=-100, le=200)]
Seconds = Annotated[float, Field(ge=0.02, le=10)]
DbRange = Annotated[tuple[Db, Db], BeforeValidator(_as_pair), AfterValidator(_ordered)]
SecondsRange = Annotated[tuple[Seconds, Seconds], BeforeValidator(_as_pair), AfterValidator(_ordered)]
