"""Estimating clean band energies through a model of speech and noise."""

from locutor.system.step import Step

REPAIRS: dict[str, type[Step]] = {}
