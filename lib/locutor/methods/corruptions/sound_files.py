"""The user's own noises and impulse responses: which files a corruption draws from, and their samples."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import soxr
from pydantic import Field

from locutor.arrays import Array
from locutor.errors import Refusal, unknown
from locutor.io import audio
from locutor.io.utterance import Utterance
from locutor.methods.corruptions.ranges import Names
from locutor.methods.step import Corruption, Resources, Unavailable

STRETCH_SECONDS = 30  # a long noise is decoded this much at a time
LONGEST_RESPONSE_SECONDS = 30


class FromFiles(Corruption):
    name: Names = Field((), description="use only the files with these stems, or in subfolders of these names")
    path: str | None = Field(None, description="a file or folder, in place of the run's")

    source: ClassVar[str]  # the field of `Resources`, and key of the configuration, that names the files

    def plan(self, resources: Resources) -> Self:
        if not (given := self.path or getattr(resources, self.source)):
            raise Unavailable(
                f"no {self.source.replace('_', ' ')} were given. Set `{self.source}` to a file or a folder."
            )
        path = str(Path(given).expanduser().absolute())
        _files(path, self.name)
        return self.model_copy(update={"path": path})

    def files(self) -> Sequence[Path]:
        return _files(self.path, self.name) if self.path else []

    def draw_file(self, rng: np.random.Generator) -> Path:
        files = _files(self.path or str(self.plan(Resources(0)).path), self.name)
        return files[rng.integers(len(files))]


def noise_stretch(path: Path, rate: int, rng: np.random.Generator) -> Array:
    """The first channel of a random part of a file, which is the whole of a short one."""
    seconds = _seconds(path)
    count = max(round(seconds / STRETCH_SECONDS), 1)
    part = int(rng.integers(count))
    return _stretch(path, part * seconds / count, (part + 1) * seconds / count, rate)


@lru_cache(maxsize=128)
def impulse_response(path: Path, rate: int) -> Array:
    """The first channel. The margins leave room for the resampler's ringing round an early peak."""
    if (seconds := _seconds(path)) > LONGEST_RESPONSE_SECONDS:
        raise Refusal(f"{path} lasts {seconds:.0f} s, too long for an impulse response. Move it out of that folder.")
    channels, recorded_rate = audio.read_channels(path)
    return at_rate(np.pad(channels[:, 0], recorded_rate // 100), recorded_rate, rate)


def at_rate(samples: Array, rate: int, wanted: int) -> Array:
    return samples if rate == wanted else soxr.resample(samples, rate, wanted)


@lru_cache(maxsize=48)
def _stretch(path: Path, start: float, end: float, rate: int) -> Array:
    return at_rate(*audio.read(Utterance(path.stem, str(path), "", channel=0, start=start, end=end)), rate)


@lru_cache(maxsize=4096)
def _seconds(path: Path) -> float:
    return audio.duration(path)


@lru_cache(maxsize=64)
def _files(source: str, names: tuple[str, ...]) -> list[Path]:
    known = {path: {path.stem, *path.relative_to(source).parent.parts} for path in audio.audio_files(source)}
    choices = set().union(*known.values())
    if missing := [name for name in names if name not in choices]:
        hint = unknown("name", missing[0], choices) if len(choices) <= 20 else ""
        raise Unavailable(
            f"{Path(source).name} has no file or subfolder named '{missing[0]}'{': ' if hint else '.'}{hint}"
        )
    files = [path for path, own in known.items() if not names or own.intersection(names)]
    if faults := [
        f"{path}: this is empty, or not a known audio format. Convert it to WAV, or remove it."
        for path in files
        if not _usable(path)
    ]:
        raise Refusal(*faults)
    return files


def _usable(path: Path) -> bool:
    try:
        return _seconds(path) > 0
    except Refusal:
        return False
