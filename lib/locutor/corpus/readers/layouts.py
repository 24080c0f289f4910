"""Recognise how a corpus is laid out, and hand it to that layout's reader."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from locutor.corpus.readers import lhotse, librispeech
from locutor.corpus.readers.ahumada import read_ahumada
from locutor.corpus.readers.common_voice import common_voice_tables, read_common_voice
from locutor.corpus.readers.distributed import DISTRIBUTIONS, read_distributed
from locutor.corpus.readers.json_records import head
from locutor.corpus.readers.kaldi import kaldi_folders, read_kaldi
from locutor.corpus.readers.listing import Listing
from locutor.corpus.readers.manifest import read_manifest
from locutor.corpus.readers.toolkits import read_json, read_speechbrain_table
from locutor.corpus.readers.tree import read_pattern, read_tree
from locutor.corpus.settings import CorpusSettings
from locutor.corpus.summary import AUDIO_LIKE, inferred, left_out
from locutor.errors import Refusal
from locutor.io.audio import SUFFIXES, files_under, suffix_of
from locutor.io.tables import column_name
from locutor.io.utterance import Utterance, grouped

MANIFESTS = ("manifest.tsv", "manifest.csv")
JSON_MANIFESTS = ("manifest.json", "manifest.jsonl", "manifest.json.gz", "manifest.jsonl.gz", "raw.list")


@dataclass(frozen=True)
class Source:
    """What the user named. A folder is walked once."""

    path: Path
    settings: CorpusSettings

    @cached_property
    def audio_like(self) -> list[str]:
        return files_under(self.path, AUDIO_LIKE)

    @cached_property
    def audio(self) -> list[str]:
        if not (files := [file for file in self.audio_like if suffix_of(file) in SUFFIXES]):
            cause = f"only files that are not read, such as {self.audio_like[0]}" if self.audio_like else "no audio"
            raise Refusal(f"{self.path}: it holds {cause}. Check the path, or convert the audio to WAV.")
        return files

    def file(self, names: tuple[str, ...]) -> Path | None:
        return next((file for file in (self.path, *(self.path / name for name in names)) if file.is_file()), None)


def _read_manifest(source: Source) -> Listing:
    """Our own table, or another toolkit's manifest, by what the file begins with."""
    path = source.file(MANIFESTS + JSON_MANIFESTS) or source.path / MANIFESTS[0]
    beginning = head(path)
    if re.search(r"(?i)\.jsonl?(\.gz)?$", path.name) or re.match(r"\{|\[\s*[{\]]", beginning):
        return lhotse.read_lhotse([path]) if lhotse.FIELDS.search(beginning) else read_json(path)
    headings = [{column_name(cell, {}) for cell in re.split(r"[\t,;|]", line)} for line in beginning.splitlines()]
    if any({"client_id", "path"} <= names and "speaker" not in names for names in headings):
        return read_common_voice([path])
    if any({"id", "duration"} <= names and names & {"wav", "stop", "spk_id"} for names in headings):
        return read_speechbrain_table(path)
    return read_manifest(path)


def _read_distributed(name: str, source: Source) -> Listing:
    return read_distributed(name, source.path, source.audio, bool(source.settings.background))


READERS: dict[str, Callable[[Source], Listing]] = {
    "manifest": _read_manifest,
    "kaldi": lambda source: read_kaldi(source.path),
    "lhotse": lambda source: lhotse.read_lhotse(lhotse.lhotse_manifests(source.path)),
    "common-voice": lambda source: read_common_voice(common_voice_tables(source.path)),
    "tree": lambda source: read_tree(source.path, source.audio),
    "pattern": lambda source: read_pattern(source.path, source.audio, source.settings.pattern or ""),
    "librispeech": lambda source: librispeech.read_librispeech(source.path, source.audio),
    "librispeech-protocol": lambda source: librispeech.read_protocol(source.path),
    "ahumada": lambda source: read_ahumada(source.path, source.audio, source.settings.ahumada),
    **{name: partial(_read_distributed, name) for name in DISTRIBUTIONS},
}


def read_layout(path: Path, settings: CorpusSettings, layout: str = "auto") -> Listing:
    """List a corpus's utterances, sorted by id, with every fault that shows without opening the audio."""
    if not path.exists():
        raise Refusal(f"{path}: there is no such file or folder. A corpus is sample, librispeech or a path.")
    if path.name == "wav.scp":
        path = path.parent
    if path.is_file():
        if path.suffix.lower() in SUFFIXES or layout not in ("auto", "manifest", "lhotse", "common-voice"):
            raise Refusal(f"{path}: this is one file. Give the corpus's folder, or a manifest with `layout: manifest`.")
        layout = "manifest"
    if layout == "pattern" and not settings.pattern:
        raise Refusal(r"layout: pattern needs the key `pattern`, such as '(?P<speaker>\d+)_(?P<session>\d+)'.")
    source = Source(path, settings)
    layout = recognise(source) if layout == "auto" else layout
    listing = READERS[layout](source)
    if not listing.utterances and not listing.faults:
        raise Refusal(f"{path}: it lists no utterances. Add a row for each recording.")
    listing.utterances = _with_sexes(_distinct(listing), listing.faults)
    if settings.raw:
        listing.utterances = [replace(u, raw=u.raw or settings.raw.model_dump()) for u in listing.utterances]
    if layout != "librispeech-protocol":
        listing.notes[:0] = left_out(path, source.audio_like if path.is_dir() else None, listing.utterances)
        listing.inferred = [inferred(path, layout, listing.utterances)]
    return listing


def recognise(source: Source) -> str:
    """The layout of a folder."""
    if source.settings.pattern:
        return "pattern"
    if source.file(MANIFESTS):
        return "manifest"
    if kaldi_folders(source.path):
        return "kaldi"
    if (file := source.file(JSON_MANIFESTS)) and re.search(r'"(audio_filepath|wav|path|sources)"\s*:', head(file)):
        return "manifest"
    if any(lhotse.FIELDS.search(head(file)) for file in lhotse.lhotse_manifests(source.path)[:1]):
        return "lhotse"
    if common_voice_tables(source.path):
        return "common-voice"
    patterns = {"librispeech": librispeech.FILE, "ahumada": re.compile(source.settings.ahumada.pattern)}
    sample = source.audio[:: max(1, len(source.audio) // 1000)]
    for layout, pattern in (patterns | {name: known.ending for name, known in DISTRIBUTIONS.items()}).items():
        if 2 * sum(bool(pattern.search(file)) for file in sample) > len(sample):
            return layout
    return "tree"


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
