"""Audio as Kaldi reads it: 16-bit mono WAV, from a file or from a command in `wav.scp`.

Run as `python -m locutor.corpus.kaldi_audio FILE CHANNEL [RAW]`, this writes any audio that we read in that form.
"""

import json
import re
import shlex
import shutil
import struct
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from locutor.errors import Refusal
from locutor.io.audio import channel_blocks, rate_and_channels
from locutor.io.utterance import Utterance

MODULE = "locutor.corpus.kaldi_audio"
FLAC = "flac --decode --stdout --silent"
OWN_COMMAND = re.compile(rf"{FLAC} (?P<flac>.+) \||PYTHONPATH=.+ -m {re.escape(MODULE)} (?P<arguments>.+) \|")
UNKNOWN_LENGTH = 0xFFFFFFFF  # Kaldi then reads to the end of the stream


class Recording(NamedTuple):
    path: str
    channel: int | None = None
    raw: Mapping[str, Any] | None = None


def scp_entry(utterance: Utterance) -> str:
    """The file itself if Kaldi can read it, and otherwise a command."""
    with Path(utterance.path).open("rb") as file:
        head = file.read(36)
    if _is_plain_wav(head) and not re.search(r"(\||\s|:\d+|\])$", utterance.path):  # such endings mean more to Kaldi
        return utterance.path
    if _is_plain_flac(head) and _has_flac():  # it starts far sooner than Python
        return f"{FLAC} {shlex.quote(utterance.path)} |"
    raw = [json.dumps(utterance.raw, separators=(",", ":"))] if utterance.raw else []
    channel = "-" if utterance.channel is None else str(utterance.channel)
    command = shlex.join([sys.executable, "-m", MODULE, utterance.path, channel, *raw])
    return f"PYTHONPATH={shlex.quote(str(Path(__file__).parents[2]))} {command} |"


def recording_of(entry: str) -> Recording | None:
    """What a command of `scp_entry` decodes, so that it is read back with no shell. None for any other entry."""
    if not (own := OWN_COMMAND.fullmatch(entry)):
        return None
    try:
        words = shlex.split(written := own["flac"] or own["arguments"])
        if shlex.join(words) != written or (own["flac"] and len(words) > 1):
            return None
        return Recording(words[0]) if own["flac"] else _recording(*words)
    except (ValueError, TypeError):
        return None


def write_wav(recording: Recording, sink: BinaryIO) -> None:
    rate, _ = rate_and_channels(recording.path, recording.raw)
    sink.write(struct.pack("<4sI8sI", b"RIFF", UNKNOWN_LENGTH, b"WAVEfmt ", 16))
    sink.write(struct.pack("<HHIIHH4sI", 1, 1, rate, 2 * rate, 2, 16, b"data", UNKNOWN_LENGTH))  # PCM, one channel
    for block in channel_blocks(Path(recording.path), recording.channel or 0, recording.raw):
        sink.write(np.clip(np.rint(block * 32768), -32768, 32767).astype("<i2").tobytes())


def _recording(path: str, channel: str, raw: str = "null") -> Recording:
    return Recording(path, None if channel == "-" else int(channel), json.loads(raw))


def _is_plain_wav(head: bytes) -> bool:
    return (head[:4], head[8:16], head[20:24], head[34:]) == (b"RIFF", b"WAVEfmt ", b"\1\0\1\0", b"\x10\0")


def _is_plain_flac(head: bytes) -> bool:
    """STREAMINFO has the channels less one in 3 bits, the bits per sample less one in 5, and the length in 36."""
    fields = int.from_bytes(head[20:26])
    return head.startswith(b"fLaC") and fields >> 36 & 0xFF == 15 and fields & (1 << 36) - 1 > 0


@cache
def _has_flac() -> bool:
    return bool(shutil.which("flac"))


if __name__ == "__main__":
    try:
        write_wav(_recording(*sys.argv[1:]), sys.stdout.buffer)
    except Refusal as refusal:
        sys.exit(str(refusal))
