"""Estimating the clean band energies behind unreliable ones."""

from locutor.system.step import Step

REPAIRS: dict[str, type[Step]] = {}
