"""Corpora that are described by their paths alone: speaker folders, or any naming scheme through a pattern."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from locutor.corpus.readers.listing import FOLDER_ROLES, Listing, ids_from_paths
from locutor.errors import CAUTION, Refusal

WRAPPERS = frozenset(
    {"wav", "wavs", "flac", "sph", "aac", "m4a", "mp3", "audio", "data"}
)  # folders that are not a speaker


def read_tree(folder: Path, audio: Sequence[str]) -> Listing:
    """`speaker/[session/]file`. Folders above the speakers, such as `dev` and `test`, give roles."""
    listing, files, deep = Listing(), list(_files(folder, audio)), []
    wrapped = len({relative.partition("/")[0] for _, relative, _ in files}) == 1
    for file, relative, name in files:
        parts, role = relative.split("/")[:-1], ""
        if wrapped and len(parts) > 2 and parts[0].lower() not in FOLDER_ROLES:
            del parts[0]
        while len(parts) > 1 and (parts[0].lower() in FOLDER_ROLES or parts[0].lower() in WRAPPERS):
            role = FOLDER_ROLES.get(parts.pop(0).lower(), role)
        if not parts or parts[0].lower() in FOLDER_ROLES:
            listing.faults.append(f"{file}: it is in no speaker's folder. Move it, or give a `pattern` or a manifest.")
            continue
        deep += [(relative, parts[0])] if len(parts) > 2 else []
        row = {"utterance": name, "path": file, "speaker": parts[0], "session": "/".join(parts[1:2]), "role": role}
        listing.add(file, row)
    if deep:
        listing.notes.append(
            f"{CAUTION}{len(deep):,} files lie deeper than speaker/session/, such as {deep[0][0]}. If '{deep[0][1]}' "
            "is not its speaker, give a `pattern`."
        )
    return listing


def read_pattern(folder: Path, audio: Sequence[str], pattern: str) -> Listing:
    """Search each path below `folder`. The pattern's named groups are manifest columns."""
    listing, files = Listing(), list(_files(folder, audio))
    for file, relative, name in files:
        if found := re.search(pattern, relative):
            listing.add(file, {"utterance": name, **found.groupdict(""), "path": file})
    if not listing.utterances and not listing.faults:
        raise Refusal(f"{folder}: the pattern {pattern} matches no path, such as '{files[0][1]}'. Correct it.")
    return listing


def _files(folder: Path, audio: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """Each audio file, its path below the folder, and its id."""
    top = str(folder)
    relative = [file.removeprefix(top).lstrip("/") for file in audio]
    return zip(audio, relative, ids_from_paths(relative), strict=True)
