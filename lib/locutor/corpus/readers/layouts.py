"""Recognise how a corpus is laid out, and hand it to that layout's reader."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from locutor.corpus.readers import librispeech
from locutor.corpus.readers.ahumada import read_ahumada
from locutor.corpus.readers.kaldi import kaldi_folders, read_kaldi
from locutor.corpus.readers.listing import Listing
from locutor.corpus.readers.manifest import read_manifest
from locutor.corpus.readers.tree import read_pattern, read_tree
from locutor.corpus.settings import CorpusSettings
from locutor.errors import Refusal
from locutor.io.audio import SUFFIXES, audio_files
from locutor.io.utterance import Utterance, grouped

MANIFESTS = ("manifest.tsv", "manifest.csv")

READERS: dict[str, Callable[[Path, CorpusSettings], Listing]] = {
    "manifest": lambda path, _: read_manifest(_manifest(path) or path / MANIFESTS[0]),
    "kaldi": lambda path, _: read_kaldi(path),
    "tree": lambda path, _: read_tree(path),
    "pattern": lambda path, settings: read_pattern(path, settings.pattern or ""),
    "librispeech": lambda path, _: librispeech.read_librispeech(path),
    "librispeech-protocol": lambda path, _: librispeech.read_protocol(path),
    "ahumada": lambda path, settings: read_ahumada(path, settings.ahumada),
}


def read_layout(path: Path, settings: CorpusSettings, layout: str = "auto") -> Listing:
    """List a corpus's utterances, sorted by id, with every fault that shows without opening the audio."""
    if not path.exists():
        raise Refusal(f"{path}: there is no such file or folder. A corpus is sample, librispeech or a path.")
    if path.name == "wav.scp":
        path = path.parent
    if path.is_file() and (path.suffix.lower() in SUFFIXES or layout not in ("auto", "manifest")):
        raise Refusal(f"{path}: this is one file. Give the corpus's folder, or a manifest with `layout: manifest`.")
    if layout == "pattern" and not settings.pattern:
        raise Refusal(r"layout: pattern needs the key `pattern`, such as '(?P<speaker>\d+)_(?P<session>\d+)'.")
    listing = READERS[recognise(path, settings) if layout == "auto" else layout](path, settings)
    if not listing.utterances and not listing.faults:
        raise Refusal(f"{path}: it lists no utterances. Add a row for each recording.")
    listing.utterances = _with_sexes(_distinct(listing), listing.faults)
    if settings.raw:
        listing.utterances = [replace(u, raw=u.raw or settings.raw.model_dump()) for u in listing.utterances]
    return listing


def recognise(path: Path, settings: CorpusSettings) -> str:
    if settings.pattern and path.is_dir():
        return "pattern"
    if _manifest(path):
        return "manifest"
    if kaldi_folders(path):
        return "kaldi"
    names = [file.as_posix() for file in audio_files(path)]
    for layout, pattern in (("librispeech", librispeech.FILE), ("ahumada", re.compile(settings.ahumada.pattern))):
        if 2 * sum(bool(pattern.search(name)) for name in names) > len(names):
            return layout
    return "tree"


def _manifest(path: Path) -> Path | None:
    return next((file for file in (path, *(path / name for name in MANIFESTS)) if file.is_file()), None)


def _distinct(listing: Listing) -> list[Utterance]:
    """A row that is repeated exactly counts once. Two different rows may not share an id."""
    by_id = grouped(listing.utterances, "utterance")
    listing.faults += [
        f"utterance '{name}' is listed {len(rows)} times with different values. Give each row an id of its own."
        for name, rows in by_id.items()
        if any(row != rows[0] for row in rows[1:])
    ]
    return [rows[0] for rows in by_id.values()]


def _with_sexes(utterances: list[Utterance], faults: list[str]) -> list[Utterance]:
    """A sex given on any of a speaker's rows holds for all of them."""
    sexes = {speaker: {u.sex for u in own} - {""} for speaker, own in grouped(utterances, "speaker").items()}
    faults += [
        f"speaker '{name}' is both m and f. Give each speaker one sex." for name in sexes if len(sexes[name]) > 1
    ]
    return [u if u.sex or not sexes[u.speaker] else replace(u, sex=min(sexes[u.speaker])) for u in utterances]
