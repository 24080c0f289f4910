"""Noise reduction in the power spectrum."""

from locutor.system.step import Step

ENHANCERS: dict[str, type[Step]] = {}
