"""Noise reduction in the time domain."""

from locutor.system.step import Step

SIGNAL_FILTERS: dict[str, type[Step]] = {}
