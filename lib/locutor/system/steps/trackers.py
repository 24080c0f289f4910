"""Estimating the noise's power spectrum."""

from locutor.system.step import Step

TRACKERS: dict[str, type[Step]] = {}
