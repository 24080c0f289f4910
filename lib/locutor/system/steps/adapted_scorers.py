"""Other ways to adapt the UBM to a speaker."""

from locutor.system.step import Step

SCORERS: dict[str, type[Step]] = {}
