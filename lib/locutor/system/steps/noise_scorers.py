"""Scoring against models that are adapted to each test's noise."""

from locutor.system.step import Step

SCORERS: dict[str, type[Step]] = {}
