"""Scoring through a mask."""

from locutor.system.step import Step

SCORERS: dict[str, type[Step]] = {}
