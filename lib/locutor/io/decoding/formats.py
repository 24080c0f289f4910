"""The table of audio formats: how each is recognised, and which library decodes it."""

import io
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import soundfile

from locutor.errors import Refusal
from locutor.io.decoding.libsndfile import LibsndfileSound, open_sized
from locutor.io.decoding.sound import TRUNCATED, UNKNOWN_FORMAT, Sound

HEAD_BYTES = 1024
OGG_PAGE_BYTES = 65307  # at most (RFC 3533)


class Format(NamedTuple):
    demuxer: str  # FFmpeg's name for it. FFmpeg is never left to guess, since it would also open playlists
    signature: bytes  # a regular expression for the first bytes, after any ID3 tag
    suffixes: str
    sized: bool = False  # its header counts its samples, and wherever it does, the faster libsndfile decodes it


MARKED = (
    Format("wav", rb"RIF[FX]|RF64|BW64", ".wav .wave", sized=True),
    Format("flac", rb"fLaC", ".flac", sized=True),
    Format("nistsphere", rb"NIST", ".sph .nist", sized=True),
    Format("aiff", rb"FORM", ".aif .aiff .aifc", sized=True),
    Format("au", rb"\.snd", ".au", sized=True),
    Format("w64", rb"riff\x2e\x91", ".w64", sized=True),
    Format("caf", rb"caff", ".caf"),
    Format("ogg", rb"OggS.{24}\x01vorbis", ".ogg", sized=True),  # FFmpeg can drop the last block of Vorbis
    Format("ogg", rb"OggS", ".oga .opus .spx"),
    Format("mov", rb"....ftyp", ".m4a .m4b .mp4 .3gp .3gpp .3ga"),
    Format("matroska", rb"\x1a\x45\xdf\xa3", ".webm .weba .mka"),
    Format("amr", rb"#!AMR", ".amr .awb"),
    Format("asf", rb"\x30\x26\xb2\x75", ".wma"),
    Format("wv", rb"wvpk", ".wv"),
)
# These have no header. They begin with a frame, whose first bytes headerless samples can imitate.
ADTS = Format("aac", rb"\xff[\xf0\xf1\xf8\xf9]", ".aac")
MP3 = Format("mp3", rb"\xff[\xe2-\xe7\xf2-\xf7\xfa-\xfd]", ".mp3 .mp2")
RAW_SUFFIXES = frozenset({".raw", ".pcm", ".ul", ".al"})
SUFFIXES = RAW_SUFFIXES.union(*(form.suffixes.split() for form in (*MARKED, ADTS, MP3)))


def open_sound(path: Path, raw: Mapping[str, Any] | None = None) -> Sound:
    """Open a file by what it holds, whatever its name. `raw` describes it if it has no header."""
    with path.open("rb") as file:
        head, tagged = _head(file)
    if not head:
        raise Refusal(TRUNCATED if tagged else "the file is empty. Copy it again from its source.")
    form = _recognise(head, path.suffix.lower(), tagged, bool(raw))
    if form is None:
        return _open_unmarked(path, raw)
    if head.startswith(b"NIST") and (packing := re.search(rb"shorten|shortpack|wavpack", head)):
        raise Refusal(
            f"this SPHERE file is compressed with {packing[0].decode()}. Convert it, or set `allow_commands: true` and "
            f"list it in a Kaldi wav.scp as `{path.stem} sph2pipe -f wav -p -c 1 {path} |`. The option -c picks the "
            "side of a call."
        )
    countable = form.demuxer != "ogg" or _is_one_closed_ogg_stream(path, head)
    if form.sized and countable and (sound := open_sized(path, head)):
        return sound
    from locutor.io.decoding.ffmpeg import FfmpegSound

    return FfmpegSound(path, form.demuxer, head)


def _head(file: BinaryIO) -> tuple[bytes, bool]:
    """The first bytes after any ID3 tags, and whether there was one."""
    tagged = False
    while (head := file.read(HEAD_BYTES)).startswith(b"ID3") and len(head) >= 10:
        size = sum((byte & 0x7F) << shift for byte, shift in zip(head[6:10], (21, 14, 7, 0), strict=True))
        file.seek(10 + size + (10 if head[5] & 0x10 else 0) - len(head), os.SEEK_CUR)  # that flag announces a footer
        tagged = True
    return head, tagged


def _recognise(head: bytes, suffix: str, tagged: bool, raw: bool) -> Format | None:
    named = next((form for form in (ADTS, MP3) if suffix in form.suffixes.split()), MP3 if tagged else None)
    candidates = MARKED if not named and (raw or suffix in RAW_SUFFIXES) else (*MARKED, ADTS, MP3)
    return next((form for form in candidates if re.match(form.signature, head, re.DOTALL)), named)


def _is_one_closed_ogg_stream(path: Path, head: bytes) -> bool:
    """Ogg declares no length, and Android sets no end-of-stream flag, so only a broken last page shows a cut."""
    with path.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - OGG_PAGE_BYTES, 0))
        tail = file.read()
    page = tail[tail.rfind(b"OggS\0") :]
    if len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]]):  # header, lacing values, body
        raise Refusal(TRUNCATED)
    return bool(page[5] & 4) and page[14:18] == head[14:18]  # the flag, and the serial number of the stream


def _open_unmarked(path: Path, raw: Mapping[str, Any] | None) -> Sound:
    """Headerless audio, or one of the rarer formats that libsndfile knows."""
    if raw:
        body = io.BytesIO(path.read_bytes()[raw["header_bytes"] :])
        form = raw["rate"], raw["channels"], raw["encoding"], raw["endian"]
        return LibsndfileSound(soundfile.SoundFile(body, "r", *form, "RAW"))
    try:
        return LibsndfileSound(soundfile.SoundFile(path))
    except (soundfile.LibsndfileError, TypeError):  # a TypeError asks for the format of a .raw file
        raise Refusal(UNKNOWN_FORMAT) from None
