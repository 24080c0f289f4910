"""A default UBM that a small corpus can train."""

import math
from collections.abc import Sequence
from typing import Any

from locutor.errors import CAUTION
from locutor.io.utterance import Utterance

USUAL_GAUSSIANS = 512
SECONDS_PER_GAUSSIAN = 1  # twice the least that training accepts, since a development fold trains on two thirds


def small_corpus_preset(utterances: Sequence[Utterance]) -> tuple[dict[str, Any], list[str]]:
    """System settings and a note that tells of them. Both are empty if there is speech enough for the usual size."""
    marked = sum(utterance.seconds for utterance in utterances if utterance.role == "background")
    seconds = marked or sum(utterance.seconds for utterance in utterances) / 2  # the seeded rule evaluates half
    gaussians = 2 ** int(math.log2(max(seconds / SECONDS_PER_GAUSSIAN, 1)))
    if gaussians >= USUAL_GAUSSIANS:
        return {}, []
    note = f"{CAUTION}the corpus is small, so ubm.gaussians defaults to {gaussians} instead of {USUAL_GAUSSIANS}."
    return {"ubm": {"gaussians": gaussians}}, [note]
