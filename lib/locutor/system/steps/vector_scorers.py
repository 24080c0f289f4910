"""Scoring one vector against another."""

from locutor.system.step import Step

SCORERS: dict[str, type[Step]] = {}
