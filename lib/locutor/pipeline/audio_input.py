"""From a recording, in whichever form it comes, to the observation that a chain starts from."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from locutor.arrays import Array
from locutor.errors import Refusal
from locutor.io.utterance import Utterance
from locutor.methods.facts import Facts, labelled, recording

Recording = str | Path | Utterance | tuple[Array, int]  # a file, a corpus's row, or samples with their rate
Labels = Mapping[str, str | float]


def load_audio(utterance: Utterance, facts: set[str]) -> Facts:
    """An utterance's labels, and its audio if the facts call for it."""
    labels = {**utterance.labels, **{key: getattr(utterance, key) for key in ("id", "speaker", "session", "sex")}}
    if not facts & {"samples", "channels"}:
        return labelled(labels)
    from locutor.io import audio  # most jobs read no audio, and start sooner without it

    if "channels" in facts:
        channels, rate = audio.read_channels(utterance.path)
        channels = channels[round(utterance.start * rate) : utterance.end and round(utterance.end * rate)]
        return recording(channels[:, 0], rate, **labels) | {"channels": channels}
    return recording(*audio.read(utterance), **labels)


def observed(given: Recording, facts: set[str], labels: Labels) -> Facts:
    """As `load_audio`, for any recording. `labels` win over its own."""
    if isinstance(given, tuple):
        return _from_samples(np.asarray(given[0], np.float32), given[1], facts) | labelled(labels)
    utterance = given if isinstance(given, Utterance) else Utterance(str(given), str(given), "")
    return load_audio(utterance, facts) | labelled(labels)


def _from_samples(samples: Array, rate: int, facts: set[str]) -> Facts:
    from locutor.io.audio import MIN_SECONDS

    dimensions, shape = (2, "(samples, channels)") if "channels" in facts else (1, "(samples,)")
    if samples.ndim != dimensions or len(samples) < MIN_SECONDS * rate:
        raise Refusal(f"samples of shape {samples.shape}: give {shape}, lasting at least {MIN_SECONDS:g} s.")
    if not np.isfinite(samples).all() or np.ptp(samples) == 0:
        raise Refusal("these samples are silent, or some are NaN or infinite. Leave them out.")
    return recording(samples, rate) if dimensions == 1 else recording(samples[:, 0], rate) | {"channels": samples}
