"""Speakers and sessions as factors of a supervector."""

from locutor.system.step import Step

SCORERS: dict[str, type[Step]] = {}
