"""WAV, FLAC, SPHERE and the other formats whose header counts their samples."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from locutor.arrays import Array
from locutor.errors import Refusal
from locutor.io.decoding.sound import BLOCK, TRUNCATED

UNKNOWN_BYTES = 0x7F000000  # a program that writes to a pipe declares a length from here up
UNKNOWN_FRAMES = 1 << 62  # libsndfile's count for a FLAC file that declares none
HEADER_BYTES = 44  # some recorders count the WAV header as samples


class LibsndfileSound:
    def __init__(self, file: soundfile.SoundFile) -> None:
        self.file = file
        self.rate: int = file.samplerate
        self.channels: int = file.channels
        self.frames: int | None = file.frames

    def blocks(self, first: int, last: int | None) -> Iterator[Array]:
        last = self.file.frames if last is None else min(last, self.file.frames)
        try:
            if first and self.file.seekable():
                self.file.seek(first)
            else:  # GSM cannot seek
                for skipped in range(0, first, BLOCK):
                    self._read(min(BLOCK, first - skipped))
            for done in range(first, last, BLOCK):
                yield self._read(min(BLOCK, last - done))
        except soundfile.LibsndfileError:
            raise Refusal(TRUNCATED) from None

    def close(self) -> None:
        self.file.close()

    def _read(self, count: int) -> Array:
        if self.file.subtype == "PCM_16":  # NumPy converts these to the same floats, four times faster than libsndfile
            block = self.file.read(count, "int16", always_2d=True) * np.float32(2**-15)
        else:
            block = self.file.read(count, "float32", always_2d=True)
        if len(block) < count:
            raise Refusal(TRUNCATED)
        return block


def open_sized(path: Path, head: bytes) -> LibsndfileSound | None:
    """The open file, or None if its header gives no length, as after a pipe, or a coding that libsndfile lacks."""
    try:
        file = soundfile.SoundFile(path)
    except (soundfile.LibsndfileError, TypeError):  # a TypeError asks for the format of a .raw file
        return None
    if _falls_short(file, head):
        file.close()
        raise Refusal(TRUNCATED)
    if 0 < file.frames < UNKNOWN_FRAMES and not file.subtype.startswith("MPEG"):
        return LibsndfileSound(file)
    file.close()
    return None


def _falls_short(file: soundfile.SoundFile, head: bytes) -> bool:
    """libsndfile reads a truncated WAV, AIFF or SPHERE file without complaint, so compare what the file declares."""
    if file.format == "NIST":
        count = re.search(rb"sample_count -i (\d+)", head)
        return bool(count and file.frames < int(count[1]) != file.frames * file.channels)
    chunk = re.search(r"(?:data|SSND|Data Size) *: (\d+) \(should be (\d+)\)", file.extra_info)
    return bool(chunk and int(chunk[2]) + HEADER_BYTES < int(chunk[1]) < UNKNOWN_BYTES)
