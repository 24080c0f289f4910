"""A corpus in a few numbers, with how it was read and what was left out."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from locutor.corpus.checks import Finding
from locutor.errors import some
from locutor.io.audio import SUFFIXES, suffix_of
from locutor.io.utterance import Utterance, grouped

CLIPPED_SHARE = 0.001  # an utterance counts as clipped when more of its samples than this are at full scale
UNREAD = frozenset(  # these may hold speech, and no decoder here takes them
    {".shn", ".wv1", ".wv2", ".gsm", ".vox", ".sln", ".ulaw", ".alaw", ".g722", ".g729", ".dss", ".ds2", ".silk"}
    | {".ape", ".ac3", ".ra", ".voc", ".snd", ".m4p", ".mov", ".mkv", ".avi", ".mpg", ".flv", ".wmv"}
)
AUDIO_LIKE = SUFFIXES | UNREAD
EXAMPLES = 3

SummaryRow = Mapping[str, str | int | float]


def summarise(utterances: Sequence[Utterance], findings: Mapping[str, Finding]) -> tuple[SummaryRow, ...]:
    """One row per role, where there are roles, and one for the whole."""
    by_role = grouped(utterances, "role")
    parts = {role or "unassigned": part for role, part in by_role.items()} if any(by_role) else {}
    return tuple(_row(name, part, findings) for name, part in {**parts, "all": utterances}.items())


def inferred(path: Path, layout: str, utterances: Sequence[Utterance]) -> str:
    """A few speakers with their sessions, from which a wrong reading is plain at a glance."""
    speakers = list(grouped(utterances, "speaker").items())
    shown = []
    for speaker, own in speakers[:: max(1, len(speakers) // EXAMPLES)][:EXAMPLES]:
        sessions = sorted({utterance.session for utterance in own} - {""})
        named = f"session{'s' * (len(sessions) > 1)} {some(sessions, EXAMPLES)}" if sessions else "no sessions"
        shown.append(f"{speaker:.40} ({named})")
    return f"{path.name} is read with the layout {layout}. Its speakers include {', '.join(shown)}."


def left_out(path: Path, files: Sequence[str] | None, utterances: Sequence[Utterance]) -> list[str]:
    """A note on the audio that no utterance uses: among a folder's `files`, or else beside a manifest's audio."""
    used = {utterance.path for utterance in utterances if not utterance.command}
    if files is None:
        folders = [
            folder for folder in sorted({file.rpartition("/")[0] for file in used}) if os.access(folder, os.R_OK)
        ]
        names = ((folder, entry.name) for folder in map(Path, folders) if folder.is_dir() for entry in folder.iterdir())
        files = sorted(f"{folder}/{name}" for folder, name in names if name[0] != "." and suffix_of(name) in AUDIO_LIKE)
    if not (spare := [file for file in files if file not in used]):
        return []
    linked = set(map(_identity, used.difference(files)))  # a list may reach a file by another path
    commanded = {word.strip("'\"").rpartition("/")[2] for u in utterances for word in u.command.split()}
    if not (spare := [f for f in spare if f.rpartition("/")[2] not in commanded and _identity(f) not in linked]):
        return []
    top = f"{path if path.is_dir() else path.parent}/"
    examples = some([file.removeprefix(top) for file in spare], EXAMPLES)
    note = f"{len(spare):,} audio files of {path.name} are left out: {examples}."
    unread = sorted({suffix_of(file) for file in spare} & UNREAD)
    return [note + (f" Convert {', '.join(unread)} files to WAV to use them." if unread else "")]


def _identity(file: str) -> tuple[int, int] | str:
    try:
        status = Path(file).stat()
    except OSError:
        return file
    return status.st_dev, status.st_ino


def _row(role: str, utterances: Sequence[Utterance], findings: Mapping[str, Finding]) -> SummaryRow:
    sexes = list({utterance.speaker: utterance.sex for utterance in utterances}.values())
    return {
        "role": role,
        "speakers": len(sexes),
        "men": sexes.count("m"),
        "women": sexes.count("f"),
        "sessions": len({(utterance.speaker, utterance.session) for utterance in utterances}),
        "utterances": len(utterances),
        "hours": round(sum(utterance.seconds for utterance in utterances) / 3600, 2),
        "rates_hz": ", ".join(map(str, sorted({utterance.rate for utterance in utterances}))),
        "median_snr_db": round(float(np.median([findings[utterance.id].snr_db for utterance in utterances])), 1),
        "clipped": sum(findings[utterance.id].clipped > CLIPPED_SHARE for utterance in utterances),
    }
