"""The speech that the races share: ten-second WAV files cut from the corpus, and models trained on them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
import soundfile
import soxr

from locutor.arrays import Array
from locutor.errors import Refusal
from locutor.gmm.mixture import Mixture
from locutor.gmm.training import train_mixture
from locutor.io.audio import read, read_file
from locutor.io.utterance import Utterance, grouped
from locutor.methods.facts import recording
from locutor.methods.step import Resources
from locutor.pipeline.chain import Chain
from locutor.pipeline.routes import Pipeline
from locutor.pipeline.settings import Settings
from locutor.pipeline.system import System
from locutor.seeds import generator

RATE = 16000
SEGMENT = 10 * RATE
MOST_SEGMENTS, FEWEST_SEGMENTS = 800, 100
LARGE = {"features": {"coefficients": 20}, "deltas": {"order": 2}}  # 60 dimensions


def write_segments(utterances: Iterable[Utterance], folder: Path) -> list[Path]:
    speakers = (
        np.concatenate([soxr.resample(*read(u), RATE) for u in own]) for own in grouped(utterances, "speaker").values()
    )
    segments = (row for speech in speakers for row in speech[: len(speech) // SEGMENT * SEGMENT].reshape(-1, SEGMENT))
    paths = []
    for number, segment in enumerate(islice(segments, MOST_SEGMENTS)):
        paths.append(folder / f"u{number:05}.wav")
        soundfile.write(paths[-1], np.clip(segment, -1, 1), RATE, "PCM_16")
    if len(paths) < FEWEST_SEGMENTS:
        raise Refusal(f"the benchmark needs {FEWEST_SEGMENTS} stretches of 10 s, and this corpus gives {len(paths)}.")
    return paths


def features_of(paths: Sequence[Path], settings: Settings) -> list[Array]:
    """A system's features of every frame, pauses included."""
    route = Pipeline(System.parse(settings), Resources(RATE)).test()[0]
    links = [link for link in route if link.place not in ("vad", "quality", "select", "ubm")]
    recordings = (recording(*read_file(path)) for path in paths)
    return [each["frames"] for each in Chain.prepare(links, {}).run(recordings, {"frames"})]


@dataclass(frozen=True)
class Size:
    """Models of one size, and the features that go with them."""

    suffix: str
    gaussians: int
    settings: Settings
    paths: Sequence[Path]

    @cached_property
    def features(self) -> list[Array]:
        return features_of(self.paths, self.settings)

    @cached_property
    def ubm(self) -> Mixture:
        return train_mixture(np.concatenate(self.features), self.gaussians, generator("benchmark"), iterations=1)

    def __str__(self) -> str:
        return f"{self.gaussians} x {self.features[0].shape[1]}"
