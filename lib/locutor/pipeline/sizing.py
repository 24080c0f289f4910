"""Defaults that suit the amount of training speech."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from locutor.errors import CAUTION
from locutor.io.utterance import Utterance
from locutor.methods.ubm import Ubm
from locutor.pipeline.settings import Settings, layered, merged

SAMPLE_GAUSSIANS = 64  # the built-in sample only has to show that the code runs
SECONDS_PER_GAUSSIAN = 1  # twice the least that training accepts, since a development fold trains on two thirds


@dataclass(frozen=True)
class CorpusDefaults:
    settings: Settings = field(default_factory=dict)  # they lie beneath the user's
    caution: str = ""

    def beneath(self, layers: Iterable[Settings]) -> Settings:
        """They only ever make a UBM smaller, so a preset that is small enough keeps its own size."""
        preset = layered(*({"preset": layer["preset"]} for layer in layers if "preset" in layer))
        own = float(preset.get("ubm", {}).get("gaussians", math.inf))
        return self.settings if self.settings and self.settings["ubm"]["gaussians"] < own else {}

    def cautions(self, layers: Collection[Settings]) -> list[str]:
        """The caution, unless the layers above these defaults set the UBM's size, in each member of a fusion."""
        own = layered(*({key: x for key, x in layer.items() if key != "preset"} for layer in layers))
        members = own["fuse"] if isinstance(own.get("fuse"), list) and own["fuse"] else [{}]
        ubms = [merged(own, member).get("ubm") for member in members]
        chosen = all(isinstance(ubm, Mapping) and "gaussians" in ubm for ubm in ubms)
        return [self.caution] if self.caution and not chosen and self.beneath(layers) else []


def corpus_defaults(utterances: Collection[Utterance], synthetic: bool) -> CorpusDefaults:
    """Empty if there is speech enough for a UBM of the usual size."""
    if synthetic:
        return CorpusDefaults({"ubm": {"gaussians": SAMPLE_GAUSSIANS}})
    marked = sum(utterance.seconds for utterance in utterances if utterance.role == "background")
    seconds = marked or sum(utterance.seconds for utterance in utterances) / 2  # the seeded rule evaluates half
    gaussians, usual = (
        2 ** int(math.log2(max(seconds / SECONDS_PER_GAUSSIAN, 1))),
        Ubm.model_fields["gaussians"].default,
    )
    if gaussians >= usual:
        return CorpusDefaults()
    caution = f"{CAUTION}the corpus is small, so ubm.gaussians defaults to {gaussians} instead of {usual}."
    return CorpusDefaults({"ubm": {"gaussians": gaussians}}, caution)
