"""Samples from audio files. Whatever cannot be trusted is refused by name."""

import os
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import soxr

from locutor.arrays import Array
from locutor.errors import Refusal
from locutor.io.decoding.formats import SUFFIXES, open_sound
from locutor.io.decoding.sound import Sound
from locutor.io.utterance import Utterance

MAX_SECONDS = 3 * 3600
MIN_SECONDS = 0.032  # the longest usual analysis frame
MIN_RATE = 4000
OVERSHOOT_SECONDS = 0.5  # Kaldi's extract-segments forgives as much
ALIKE_DB = 20  # channels are one signal if their difference lies this far below them
LOCALLY_ALIKE_DB = 10  # and this far in every window, so that a short turn of a second speaker counts
COMPARED_RATE = 4000  # voices differ below 2 kHz. Higher up, AAC replaces hiss with fresh noise in each channel
WINDOW = COMPARED_RATE // 4


def read(utterance: Utterance) -> tuple[Array, int]:
    """The utterance's float32 mono samples, and their rate."""
    with _opened(Path(utterance.path), utterance.raw, f" (utterance '{utterance.id}')") as sound:
        return _mono(sound, utterance.channel, utterance.start, utterance.end), sound.rate


def read_file(path: Path | str, channel: int | None = None) -> tuple[Array, int]:
    """A whole file's float32 mono samples, and their rate."""
    with _opened(Path(path)) as sound:
        return _mono(sound, channel, 0.0, None), sound.rate


def read_channels(path: Path | str) -> tuple[Array, int]:
    """Every channel as (samples, channels), and the rate. It may be very short, as an impulse response is."""
    with _opened(Path(path)) as sound:
        samples = np.concatenate(list(_segment(sound, 0.0, None)))
        _check_values(samples)
        return samples, sound.rate


def duration(path: Path | str) -> float:
    """A file's length in seconds. A compressed file is decoded for it, since its header may only estimate."""
    with _opened(Path(path)) as sound:
        return (sound.frames or sum(map(len, sound.blocks(0, None)))) / sound.rate


def rate_and_channels(path: Path | str, raw: Mapping[str, Any] | None = None) -> tuple[int, int]:
    with _opened(Path(path), raw) as sound:
        return sound.rate, sound.channels


def channel_blocks(path: Path, channel: int, raw: Mapping[str, Any] | None = None) -> Iterator[Array]:
    """One channel of a file of any length, piece by piece."""
    with _opened(path, raw) as sound:
        _check_channel(sound, channel)
        yield from (block[:, channel] for block in sound.blocks(0, None))


def samples_digest(samples: Array) -> str:
    """Equal for two copies of one recording. This is `Utterance.digest`."""
    samples = np.ascontiguousarray(samples, np.float32)
    return f"{len(samples):x}-{zlib.crc32(samples.data):08x}-{zlib.crc32(samples[::7].tobytes()):08x}"


def audio_files(path: Path | str) -> list[Path]:
    """The file itself, or all audio under a folder, sorted. Links are followed and hidden names passed over."""
    path = Path(path)
    if not path.exists():
        raise Refusal(f"{path}: there is no such file or folder. Check the path.")
    if not path.is_dir():
        return [path]
    if not (found := files_under(path, SUFFIXES)):
        raise Refusal(f"{path}: holds no WAV, FLAC, MP3 or other audio file. Check the path, or convert the audio.")
    return [Path(file) for file in found]


def files_under(top: Path, suffixes: Collection[str]) -> list[str]:
    """The files with these suffixes in any case, in the order of their paths. Text is far cheaper than `Path`."""
    found, visited = [], set()
    for folder, folders, names in os.walk(top, followlinks=True):
        status = Path(folder).stat()
        if (identity := (status.st_dev, status.st_ino)) in visited:
            folders.clear()
            continue
        visited.add(identity)
        folders[:] = sorted(name for name in folders if name[0] != ".")
        found += [f"{folder}/{name}" for name in names if name[0] != "." and suffix_of(name) in suffixes]
    return sorted(found, key=lambda file: file.replace("/", "\0"))


def suffix_of(name: str) -> str:
    return name[name.rfind(".") :].lower()


@contextmanager
def _opened(path: Path, raw: Mapping[str, Any] | None = None, owner: str = "") -> Iterator[Sound]:
    """Open a file, and put its name on every fault found while it is open."""
    try:
        with closing(open_sound(path, raw)) as sound:
            if sound.frames == 0:
                raise Refusal("the file holds no samples. Copy it again from its source.")
            if sound.rate < MIN_RATE:
                raise Refusal(f"its rate is {sound.rate} Hz. Speech needs at least {MIN_RATE} Hz.")
            yield sound
    except Refusal as fault:
        raise Refusal(f"{path}{owner}: {fault}") from None
    except OSError as error:
        raise Refusal(f"{path}{owner}: {str(error.strerror).lower()}. Check the path.") from None


def _segment(sound: Sound, start: float, end: float | None) -> Iterator[Array]:
    """The blocks of a segment. Its times are checked as soon as the recording's length is known."""
    _check_times(sound, start, end)
    count = 0
    for block in sound.blocks(round(start * sound.rate), None if end is None else round(end * sound.rate)):
        count += len(block)
        _check_limit(count / sound.rate)
        yield block
    _check_times(sound, start, end)


def _check_times(sound: Sound, start: float, end: float | None) -> None:
    if sound.frames is None:
        return
    length = sound.frames / sound.rate
    if start >= length or (end is not None and end > length + OVERSHOOT_SECONDS):
        edge = f"starts at {start:g}" if start >= length else f"ends at {end:g}"
        raise Refusal(f"the segment {edge} s, but the recording lasts {length:.2f} s. Correct its times, in seconds.")
    _check_limit(min(length, end or length) - start)


def _check_limit(seconds: float) -> None:
    if seconds > MAX_SECONDS:
        raise Refusal(f"its length is over the limit of {MAX_SECONDS // 3600} h. Divide it into segments.")


def _check_channel(sound: Sound, channel: int) -> None:
    if not 0 <= channel < sound.channels:
        raise Refusal(f"there is no channel {channel}, as the file has {sound.channels}. Channels count from 0.")


def _mono(sound: Sound, channel: int | None, start: float, end: float | None) -> Array:
    _check_channel(sound, channel or 0)
    kept, energies = bytearray(), []  # a bytearray grows in place, so that no length need be known
    for block in _segment(sound, start, end):
        if channel is None and sound.channels > 1:
            energies.append(_window_energies(block, sound.rate))
        kept += np.ascontiguousarray(block[:, channel or 0]).data
    samples = np.frombuffer(kept, np.float32)
    if len(samples) < MIN_SECONDS * sound.rate:
        raise Refusal(f"it lasts {1000 * len(samples) / sound.rate:.0f} ms, which is under one frame. Leave it out.")
    if energies and _channels_differ(*np.concatenate(energies, axis=1)):
        raise Refusal(
            f"its {sound.channels} channels differ, and may be different people. Choose one, from 0, with the option "
            "--channel, or with `channel` in the config or the manifest."
        )
    _check_values(samples)
    return samples


def _window_energies(block: Array, rate: int) -> Array:
    """(3, windows): the frames in each window, the first channel's energy, and that of the spread between channels."""
    if not len(block := soxr.resample(block, rate, COMPARED_RATE)):
        return np.empty((3, 0))
    first = block[:, 0]
    spread = np.max([np.abs(other - first) for other in block.T[1:]], axis=0)
    starts = np.arange(0, max(len(block) - WINDOW // 2, 1), WINDOW)
    frames = np.diff(starts, append=len(block))
    level = np.add.reduceat(first, starts, dtype=float) ** 2 / frames  # a constant offset is no signal
    energy, difference = (np.add.reduceat(values * values, starts, dtype=float) for values in (first, spread))
    return np.array([frames, np.maximum(energy - level, 0), difference])


def _channels_differ(frames: Array, energy: Array, difference: Array) -> bool:
    """By more than dither or codec noise. In a pause that noise is all there is, so the mean level stands in."""
    usual = np.maximum(energy, frames * energy.sum() / frames.sum())
    overall = difference.sum() > energy.sum() * 10 ** (-ALIKE_DB / 10)
    return bool(overall or (difference > usual * 10 ** (-LOCALLY_ALIKE_DB / 10)).any())


def _check_values(samples: Array) -> None:
    low, high = samples.min(), samples.max()
    if not np.isfinite([low, high]).all():
        raise Refusal("some samples are NaN or infinite. Export it again from its source.")
    if low == high:
        raise Refusal(f"it is silent: every sample is {low:g}. Leave it out.")
