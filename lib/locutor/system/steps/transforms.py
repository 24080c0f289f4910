"""Transforms of the frames that are learnt from background speech."""

from locutor.system.step import Step

TRANSFORMS: dict[str, type[Step]] = {}
