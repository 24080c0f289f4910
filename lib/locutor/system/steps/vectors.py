"""One vector for each utterance."""

from locutor.system.step import Step

VECTORS: dict[str, type[Step]] = {}
