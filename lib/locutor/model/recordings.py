"""A new recording, in whichever form it comes, as the observation that a chain starts from."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from locutor.arrays import Array
from locutor.errors import Refusal
from locutor.io.audio import MIN_SECONDS
from locutor.io.utterance import Utterance
from locutor.methods.facts import Facts, labelled
from locutor.pipeline.audio_input import load_audio, observation_of

Recording = str | Path | Utterance | tuple[Array, int]  # a file, a corpus's row, or samples with their rate
Labels = Mapping[str, str | float]


def observed(given: Recording, facts: set[str], labels: Labels) -> Facts:
    """As `load_audio`, for any recording. `labels` win over its own."""
    if isinstance(given, tuple):
        return _from_samples(np.asarray(given[0], np.float32), given[1], facts) | labelled(labels)
    utterance = given if isinstance(given, Utterance) else Utterance(str(given), str(given), "")
    return load_audio(utterance, facts) | labelled(labels)


def _from_samples(samples: Array, rate: int, facts: set[str]) -> Facts:

    dimensions, shape = (2, "(samples, channels)") if "channels" in facts else (1, "(samples,)")
    if samples.ndim != dimensions or len(samples) < MIN_SECONDS * rate:
        raise Refusal(f"samples of shape {samples.shape}: give {shape}, lasting at least {MIN_SECONDS:g} s.")
    if not np.isfinite(samples).all() or np.ptp(samples) == 0:
        raise Refusal("these samples are silent, or some are NaN or infinite. Leave them out.")
    return observation_of(samples, rate)
