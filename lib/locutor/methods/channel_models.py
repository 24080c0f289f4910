"""What feature mapping and model synthesis share: a mixture for each channel, and finding an utterance's channel."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat

from locutor.arrays import Arrays
from locutor.errors import Caveat, Refusal
from locutor.gmm.channels import adapt_to_channel, cluster_channels, likeliest_channel
from locutor.gmm.mixture import Mixture
from locutor.gmm.statistics import Statistics, accumulate
from locutor.gmm.training import sample_frames
from locutor.methods.facts import Observation
from locutor.methods.step import Background, Step
from locutor.seeds import generator

MAX_CHANNELS = 64
CLUSTERED_UTTERANCES = 2000  # a larger background gives an even random sample
Knowledge = Literal["known", "detected", "blind"]
KNOWLEDGE = "known: always labelled; detected: labelled in training only; blind: never labelled, and clustered"


@dataclass(frozen=True)
class Channels:
    names: list[str]
    mixtures: list[Mixture]

    @classmethod
    def of(cls, arrays: Arrays) -> "Channels":
        parts = (arrays[f"channel_{part}"] for part in ("weights", "means", "variances"))
        return cls(arrays["channel_names"].tolist(), [Mixture(*each) for each in zip(*parts, strict=True)])


class ChannelStep(Step):
    channel: Knowledge = Field("detected", description=KNOWLEDGE)
    label: str = Field("handset", description="the label that names the channel")
    clusters: int = Field(4, ge=2, le=MAX_CHANNELS, description="channels to look for, when blind")
    channel_relevance: PositiveFloat = 16
    seed: int = 0

    def inputs(self) -> set[str]:
        return super().inputs() | ({f"label:{self.label}"} if self.channel == "known" else set())

    def training_inputs(self) -> set[str]:
        return super().training_inputs() | (set() if self.channel == "blind" else {f"label:{self.label}"})

    def fit_channels(self, root: Mixture, background: Background) -> Arrays:
        totals: dict[str, Statistics] = {}
        for name, stats in (self._clustered if self.channel == "blind" else self._labelled)(root, background):
            totals[name] = totals[name] + stats if name in totals else stats
            if len(totals) > MAX_CHANNELS:
                raise Refusal(
                    f"the label '{self.label}' has over {MAX_CHANNELS} values, too many to model one by one. "
                    "Name a label with a few kinds of channel, or set `channel: blind`."
                )
        if len(totals) == 1:
            warnings.warn("The background has one channel, so there was none to compensate.", Caveat, stacklevel=1)
        names = sorted(totals)
        mixtures = [adapt_to_channel(root, totals[name], self.channel_relevance).arrays() for name in names]
        stacked = {f"channel_{part}": np.array([each[part] for each in mixtures]) for part in mixtures[0]}
        return {"channel_names": np.array(names), **stacked}

    def channel_of(self, observation: Observation, channels: Channels) -> int:
        if self.channel == "known":
            if (name := self._name(observation)) in channels.names:
                return channels.names.index(name)
            text = f"Some recordings have a '{self.label}' that the background lacks, and took the likeliest one."
            warnings.warn(text, Caveat, stacklevel=1)
        return likeliest_channel(channels.mixtures, observation["frames"])

    def _name(self, observation: Observation) -> str:
        return str(observation[f"label:{self.label}"])

    def _labelled(self, root: Mixture, background: Background) -> Iterator[tuple[str, Statistics]]:
        return ((self._name(each), accumulate(root, each["frames"])) for each in background)

    def _clustered(self, root: Mixture, background: Background) -> Iterator[tuple[str, Statistics]]:
        each = (accumulate(root, observation["frames"]) for observation in background)
        rows = (np.column_stack([stats.counts, stats.sums, stats.squares]).astype(np.float32)[None] for stats in each)
        rng = generator(self.seed, "channels")
        table = sample_frames(rows, CLUSTERED_UTTERANCES, rng)
        counts, (sums, squares) = table[..., 0], np.split(table[..., 1:], 2, axis=2)
        assigned = cluster_channels(root, counts, sums, self.clusters, self.channel_relevance, int(rng.integers(2**31)))
        for cluster in np.unique(assigned):
            n, first, second = (x[assigned == cluster].sum(axis=0, dtype=np.float64) for x in (counts, sums, squares))
            yield f"cluster {cluster}", Statistics(n, first, second, 0.0)
