"""Removing session variability from vectors."""

from locutor.system.step import Step

PROJECTIONS: dict[str, type[Step]] = {}
