"""What every decoder gives."""

from collections.abc import Iterator
from typing import Protocol

from locutor.arrays import Array

BLOCK = 1 << 20  # frames decoded at once, so that only one channel is ever held whole
TRUNCATED = "the file is cut short or damaged. Copy it again from its source."
UNKNOWN_FORMAT = "this is not a known audio format. Convert it to WAV, or describe headerless audio under `raw`."


class Sound(Protocol):
    """An open audio file."""

    rate: int
    channels: int
    frames: int | None  # of a compressed stream, None until `blocks` has reached its end

    def blocks(self, first: int, last: int | None) -> Iterator[Array]:
        """Float32 blocks of (frames, channels), from frame `first` up to `last` or the end, whichever comes first."""

    def close(self) -> None: ...
