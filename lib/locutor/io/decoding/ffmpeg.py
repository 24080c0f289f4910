"""Compressed audio, and any file whose header gives no length, through PyAV. The length is what decoding finds."""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, groupby
from pathlib import Path

import av

from locutor.arrays import Array
from locutor.errors import Refusal
from locutor.io.decoding.sound import TRUNCATED

CHUNK = 1 << 15  # frames handed over at once
PREROLL_SECONDS = 2  # decoded ahead of a segment, since a frame depends on those before it
SLACK_SECONDS = 0.25  # a declared length may include the encoder's delay and padding
OPUS_RATES = (8000, 12000, 16000, 24000, 48000)
BARE_STREAMS = ("mp3", "aac")  # frames with no container, between and after which tags may lie
BAD_PACKETS = 3  # forgiven amid the frames of a bare stream, with one more for each hundred good ones


class FfmpegSound:
    def __init__(self, path: Path, demuxer: str, head: bytes) -> None:
        self.demuxer = demuxer
        self.frames: int | None = None
        options = {"ignore_length": "1"} if head.startswith(b"RF64") else {}  # after a pipe, it declares 0
        try:
            self.container = av.open(f"file:{path}", format=demuxer, options=options, metadata_errors="ignore")
        except av.FFmpegError:
            raise Refusal(TRUNCATED) from None
        try:
            self._begin(head)
        except Refusal:
            self.close()
            raise

    def _begin(self, head: bytes) -> None:
        """The first frame gives the rate and the channels, which a header may misstate."""
        if not self.container.streams.audio:
            raise Refusal("the file has no audio track. Leave it out.")
        self.stream = self.container.streams.audio[0]
        if self.stream.codec_context is None:
            raise Refusal("FFmpeg has no decoder for its coding. Convert it to WAV.")
        self.stream.codec_context.thread_count = 1
        self.declared_seconds = self._declared_seconds(head)
        self.decoded = self._decode()
        if (opening := next(self.decoded, None)) is None:
            raise Refusal("the file holds no samples. Copy it again from its source.")
        self.opening, self.channels = opening, opening.layout.nb_channels
        self.rate = self._opus_rate() or opening.sample_rate

    def blocks(self, first: int, last: int | None) -> Iterator[Array]:
        position, frames = self._from_before(first)
        for block in self._converted(frames):
            if len(wanted := block[max(first - position, 0) : None if last is None else last - position]):
                yield wanted
            position += len(block)
            if last is not None and position >= last:
                return
        if max(position / self.rate, self.reached - self._origin()) < self.declared_seconds - SLACK_SECONDS:
            raise Refusal(TRUNCATED)
        self.frames = position

    def close(self) -> None:
        self.container.close()

    def _declared_seconds(self, head: bytes) -> float:
        """The length that the file states, or 0. For other files FFmpeg gives an estimate, which proves nothing."""
        counted_mp3 = self.demuxer == "mp3" and re.search(rb"(Xing|Info)\0\0\0.(?!\0{4})|VBRI", head[:64], re.DOTALL)
        if self.stream.duration and self.stream.time_base and (counted_mp3 or self.demuxer in ("mov", "caf", "wv")):
            return float(self.stream.duration * self.stream.time_base)
        if self.demuxer == "matroska" and b"\x44\x89" in head and len(self.container.streams) == 1:  # a Duration
            return ((self.container.duration or 0) - max(self.container.start_time or 0, 0)) / av.time_base
        return 0.0

    def _opus_rate(self) -> int | None:
        """Opus always decodes to 48 kHz, which would pass telephone speech off as wideband. Its header has the rate."""
        header = self.stream.codec_context.extradata or b""
        original = int.from_bytes(header[12:16], "little") if header.startswith(b"OpusHead") else 0
        return next((rate for rate in OPUS_RATES if 0 < original <= rate), None)

    def _origin(self) -> float:
        return self.opening.time or 0.0

    def _from_before(self, first: int) -> tuple[int, Iterator[av.AudioFrame]]:
        """Frames from somewhat before sample `first`, and where they begin. Seeking keeps many segments linear."""
        seconds = first / self.rate - PREROLL_SECONDS
        if seconds < PREROLL_SECONDS or self.opening.pts is None or not self.stream.time_base:
            return 0, chain([self.opening], self.decoded)
        for target in (seconds, seconds / 2, 0):  # a seek fails past the end, and a sparse index can overshoot
            try:
                self.container.seek(
                    self.opening.pts + int(Fraction(target) / self.stream.time_base), stream=self.stream
                )
            except av.FFmpegError:
                continue
            frames = self._decode()
            for frame in frames:  # the first frames after a seek may have no valid time or content
                if frame.time is not None and frame.time - self._origin() >= target + PREROLL_SECONDS / 4:
                    if (position := round((frame.time - self._origin()) * self.rate)) <= first:
                        return position, chain([frame], frames)
                    break
        raise Refusal(f"it cannot be read from {first / self.rate:g} s. Correct the time, or convert it to WAV.")

    def _decode(self) -> Iterator[av.AudioFrame]:
        bare, good, bad, pending = self.demuxer in BARE_STREAMS, 0, 0, 0
        try:
            for packet in self.container.demux(self.stream):
                if self._is_cut(packet):
                    raise Refusal(TRUNCATED)
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    if not bare:
                        raise
                    pending += 1
                    continue
                for frame in frames:
                    good, bad, pending = good + 1, bad + pending, 0
                    self.reached = (frame.time or 0.0) + frame.samples / frame.sample_rate
                    yield frame
        except av.FFmpegError:
            raise Refusal(TRUNCATED) from None
        if bad > BAD_PACKETS + good // 100:
            raise Refusal(TRUNCATED)

    def _is_cut(self, packet: av.Packet) -> bool:
        """Whether the file ends inside this packet. A frame of bare AAC begins with its own length, in 13 bits."""
        if self.demuxer == "aac" and (header := bytes(packet)[:6]).startswith(b"\xff"):
            return packet.size < int.from_bytes(header[3:]) >> 5 & 0x1FFF
        return self.demuxer == "mov" and packet.is_corrupt

    def _converted(self, frames: Iterator[av.AudioFrame]) -> Iterator[Array]:
        """Blocks of (frames, channels). Files that were joined end to end may change their form on the way."""
        for _, alike in groupby(frames, lambda frame: (frame.sample_rate, frame.layout.name, frame.format.name)):
            resampler = av.AudioResampler("flt", self.opening.layout, self.rate, CHUNK)
            for frame in chain(alike, [None]):
                for chunk in resampler.resample(frame):
                    yield chunk.to_ndarray().reshape(-1, self.channels)
