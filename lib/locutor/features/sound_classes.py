"""A small classifier that says which kind of sound each second of speech cues is."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from locutor.arrays import Array

CLASSES = ("speech", "tone", "beeps", "sweep", "hum", "noise", "clicks", "music", "crowd", "calls")
WINDOW = 64  # frames that are classified together: 1.02 s
WEIGHTS = Path(__file__).with_suffix(".json")  # written by `python -m locutor.benchmark.fit_sound_classes`


@dataclass(frozen=True)
class SoundClassifier:
    """Cues give each frame its traits, and the mean traits of a window give its class. A last row is a bias."""

    to_traits: Array  # (cues + 1, traits)
    to_activity: Array  # (traits + 1, 1)
    to_hidden: Array  # (traits + 1, hidden)
    to_classes: Array  # (hidden + 1, classes)

    @classmethod
    @cache
    def fitted(cls) -> Self:
        return cls(**{name: np.array(rows, np.float32) for name, rows in json.loads(WEIGHTS.read_bytes()).items()})

    def traits(self, cues: Array) -> Array:
        return np.maximum(_affine(cues, self.to_traits), 0)

    def activity(self, traits: Array) -> Array:
        """The log odds that somebody is speaking in each frame, given that the window holds speech."""
        return _affine(traits, self.to_activity)[..., 0]

    def hidden(self, mean_traits: Array) -> Array:
        return np.maximum(_affine(mean_traits, self.to_hidden), 0)

    def log_posteriors(self, mean_traits: Array) -> Array:
        """(windows, classes)"""
        logits = _affine(self.hidden(mean_traits), self.to_classes)
        return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)


def _affine(values: Array, weights: Array) -> Array:
    return values @ weights[:-1] + weights[-1]
