"""Samples from audio files. Whatever cannot be trusted is refused by name."""

import io
import os
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from locutor.arrays import Array
from locutor.errors import Refusal
from locutor.io.utterance import Utterance

SUFFIXES = frozenset(
    {".wav", ".flac", ".ogg", ".opus", ".mp3", ".sph", ".nist", ".aif", ".aiff", ".au", ".raw", ".pcm", ".ul", ".al"}
)
SIGNATURES = (b"RIFF", b"RIFX", b"RF64", b"NIST", b"fLaC", b"OggS", b"FORM", b".snd", b"ID3")
MAX_SECONDS = 3 * 3600
MIN_SECONDS = 0.032  # the longest usual analysis frame
MIN_RATE = 4000
OVERSHOOT_SECONDS = 0.5  # Kaldi's extract-segments forgives as much
BLOCK = 1 << 20  # frames decoded at once, so that only one channel is ever held whole
UNKNOWN_BYTES = 0x7FFF0000  # a program that writes WAV to a pipe declares a length from here up
TRUNCATED = "the file is cut short or damaged. Copy it again from its source."

Raw = Mapping[str, Any] | None


def read(utterance: Utterance) -> tuple[Array, int]:
    """The utterance's float32 mono samples, and their rate."""
    with _opened(Path(utterance.path), utterance.raw, f" (utterance '{utterance.id}')") as sound:
        return _mono(sound, utterance.channel, utterance.start, utterance.end), sound.samplerate


def read_file(path: Path | str, channel: int | None = None) -> tuple[Array, int]:
    """A whole file's float32 mono samples, and their rate."""
    with _opened(Path(path)) as sound:
        return _mono(sound, channel, 0.0, None), sound.samplerate


def read_channels(path: Path | str) -> tuple[Array, int]:
    """Every channel as (samples, channels), and the rate. It may be very short, as an impulse response is."""
    with _opened(Path(path)) as sound:
        samples = np.concatenate(list(_blocks(sound, *_span(sound, 0.0, None))))
        _check_values(samples)
        return samples, sound.samplerate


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
    found, visited = [], set()
    for folder, folders, names in os.walk(path, followlinks=True):
        visited.add(os.path.realpath(folder))
        folders[:] = sorted(f for f in folders if f[0] != "." and os.path.realpath(Path(folder, f)) not in visited)
        found += [Path(folder, name) for name in names if name[0] != "." and Path(name).suffix.lower() in SUFFIXES]
    if not found:
        raise Refusal(f"{path}: holds no WAV, FLAC, OGG, MP3 or SPHERE file. Check the path, or convert the audio.")
    return sorted(found)


def has_header(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4).startswith(SIGNATURES)


@contextmanager
def _opened(path: Path, raw: Raw = None, owner: str = "") -> Iterator[soundfile.SoundFile]:
    """Open a file, and put its name on every fault found while it is open."""
    try:
        with path.open("rb") as file:
            head = file.read(1024)
        with _decoder(path, head, raw) as sound:
            _check_header(sound, head)
            yield sound
    except Refusal as fault:
        raise Refusal(f"{path}{owner}: {fault}") from None
    except OSError as error:
        raise Refusal(f"{path}{owner}: {str(error.strerror).lower()}. Check the path.") from None
    except soundfile.LibsndfileError:
        raise Refusal(f"{path}{owner}: {TRUNCATED}") from None


def _decoder(path: Path, head: bytes, raw: Raw) -> soundfile.SoundFile:
    if not head:
        raise Refusal("the file is empty. Copy it again from its source.")
    if head.startswith(b"NIST") and b"embedded-shorten" in head:
        raise Refusal(
            "this SPHERE file is compressed with shorten. Convert it, or set `allow_commands: true` and list it in a "
            f"Kaldi wav.scp as `{path.stem} sph2pipe -f wav -p -c 1 {path} |`. The option -c picks the side of a call."
        )
    if raw and not head.startswith(SIGNATURES):
        body = io.BytesIO(path.read_bytes()[raw["header_bytes"] :])
        return soundfile.SoundFile(body, "r", raw["rate"], raw["channels"], raw["encoding"], raw["endian"], "RAW")
    try:
        return soundfile.SoundFile(path)
    except (soundfile.LibsndfileError, TypeError):  # a TypeError asks for the format of a .raw file
        unknown = "this is not a known audio format. Convert it to WAV, or describe headerless audio under `raw`."
        raise Refusal(TRUNCATED if head.startswith(SIGNATURES) else unknown) from None


def _check_header(sound: soundfile.SoundFile, head: bytes) -> None:
    """libsndfile reads a truncated WAV, AIFF, SPHERE or OGG file without complaint, so compare what it declares."""
    chunk = re.search(r"(?:data|SSND|Data Size) *: (\d+) \(should be (\d+)\)", sound.extra_info)
    count = re.search(rb"sample_count -i (\d+)", head) if sound.format == "NIST" else None
    if (
        (chunk and int(chunk[2]) + 1 < int(chunk[1]) < UNKNOWN_BYTES)
        or (count and int(count[1]) > sound.frames and int(count[1]) != sound.frames * sound.channels)
        or (sound.format == "OGG" and ("lacks an end-of-stream" in sound.extra_info or sound.frames >= 1 << 62))
    ):
        raise Refusal(TRUNCATED)
    if sound.frames == 0:
        raise Refusal("the file holds no samples. Copy it again from its source.")
    if sound.samplerate < MIN_RATE:
        raise Refusal(f"its rate is {sound.samplerate} Hz. Speech needs at least {MIN_RATE} Hz.")


def _span(sound: soundfile.SoundFile, start: float, end: float | None) -> tuple[int, int]:
    """The first frame of a segment, and how many frames it has."""
    length = sound.frames / sound.samplerate
    if start >= length or (end is not None and end > length + OVERSHOOT_SECONDS):
        edge = f"starts at {start:g}" if start >= length else f"ends at {end:g}"
        raise Refusal(f"the segment {edge} s, but the recording lasts {length:.2f} s. Correct its times, in seconds.")
    first = round(start * sound.samplerate)
    last = sound.frames if end is None else min(sound.frames, round(end * sound.samplerate))
    if last - first > MAX_SECONDS * sound.samplerate:
        hours = (last - first) / sound.samplerate / 3600
        raise Refusal(f"it lasts {hours:.1f} h, over the limit of {MAX_SECONDS // 3600} h. Divide it into segments.")
    return first, last - first


def _blocks(sound: soundfile.SoundFile, first: int, count: int) -> Iterator[Array]:
    if first and sound.seekable():
        sound.seek(first)
    else:  # GSM cannot seek
        for skipped in range(0, first, BLOCK):
            sound.read(min(BLOCK, first - skipped), "float32")
    slack = 0.1 * sound.samplerate if sound.format == "MP3" else 0  # an MP3's length can be an estimate
    for done in range(0, count, BLOCK):
        wanted = min(BLOCK, count - done)
        if sound.subtype == "PCM_16":  # NumPy converts these to the same floats, four times faster than libsndfile
            block = sound.read(wanted, "int16", always_2d=True) * np.float32(2**-15)
        else:
            block = sound.read(wanted, "float32", always_2d=True)
        if len(block) < wanted - slack:
            raise Refusal(TRUNCATED)
        yield block


def _mono(sound: soundfile.SoundFile, channel: int | None, start: float, end: float | None) -> Array:
    if channel is not None and not 0 <= channel < sound.channels:
        raise Refusal(f"there is no channel {channel}, as the file has {sound.channels}. Channels count from 0.")
    first, count = _span(sound, start, end)
    if count < MIN_SECONDS * sound.samplerate:
        raise Refusal(f"it lasts {1000 * count / sound.samplerate:.0f} ms, which is under one frame. Leave it out.")
    samples, filled = np.empty(count, np.float32), 0
    for block in _blocks(sound, first, count):
        if channel is None and sound.channels > 1 and (np.ptp(block, axis=1) > 0).any():
            raise Refusal(f"its {sound.channels} channels differ, and may be different people. Give `channel`, from 0.")
        samples[filled : filled + len(block)] = block[:, channel or 0]
        filled += len(block)
    _check_values(samples[:filled])
    return samples[:filled]


def _check_values(samples: Array) -> None:
    low, high = samples.min(), samples.max()
    if not np.isfinite([low, high]).all():
        raise Refusal("some samples are NaN or infinite. Export it again from its source.")
    if low == high:
        raise Refusal(f"it is silent: every sample is {low:g}. Leave it out.")
