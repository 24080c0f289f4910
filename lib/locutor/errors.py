"""The two ways to tell a user about their input: refuse it, or go on and say so in the results."""

import difflib
from collections.abc import Iterable, Sequence

CAUTION = "Caution: "  # marks a note without which the figures would mislead; a run prints these when it ends


class Refusal(ValueError):
    """Input that cannot be used. Each fault names its place, its cause and a remedy, and is shown without traceback."""

    def __init__(self, *faults: str) -> None:
        super().__init__(*faults)
        self.faults = faults

    def __str__(self) -> str:
        if len(self.faults) == 1:
            return self.faults[0]
        return "\n  - ".join([f"{len(self.faults)} faults:", *self.faults])


class Caveat(UserWarning):
    """Something that a reader of the results must know, such as a reduced rank. The recipe copies it into them."""


def unknown(what: str, name: object, choices: Iterable[str]) -> str:
    """Say that `name` is not one of `choices`, and offer the nearest."""
    valid = sorted(choices)
    nearest = difflib.get_close_matches(str(name), valid, n=1, cutoff=0.5)
    hint = f"Did you mean '{nearest[0]}'? " if nearest else ""
    return f"unknown {what} '{name}'. {hint}" + (f"Choose from: {', '.join(valid)}." if valid else "There are none.")


def some(names: Sequence[str], shown: int = 4) -> str:
    """The first few for a message, and how many more there are."""
    return ", ".join(names[:shown]) + (f" and {len(names) - shown:,} more" if len(names) > shown else "")
