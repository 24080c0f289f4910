"""Scoring against models that are moved to each test's channel."""

from locutor.system.step import Step

SCORERS: dict[str, type[Step]] = {}
