"""Deciding which bands of which frames are reliable."""

from locutor.system.step import Step

MASKS: dict[str, type[Step]] = {}
