"""Corpora that are described by their paths alone: speaker folders, or any naming scheme through a pattern."""

import re
from collections.abc import Iterator
from pathlib import Path

from locutor.corpus.readers.listing import FOLDER_ROLES, Listing, ids_from_paths
from locutor.errors import Refusal
from locutor.io.audio import audio_files

WRAPPERS = frozenset({"wav", "wavs", "flac", "sph", "audio", "data"})  # folders that are not a speaker


def read_tree(folder: Path) -> Listing:
    """`speaker/[session/]file`, as in VoxCeleb. Folders above the speakers, such as `dev` and `test`, give roles."""
    listing, files = Listing(), list(_files(folder))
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
        row = {"utterance": name, "path": str(file), "speaker": parts[0], "session": "/".join(parts[1:2]), "role": role}
        listing.add(str(file), row)
    return listing


def read_pattern(folder: Path, pattern: str) -> Listing:
    """Search each path below `folder`. The pattern's named groups are manifest columns."""
    listing, passed_over = Listing(), []
    for file, relative, name in _files(folder):
        if found := re.search(pattern, relative):
            listing.add(str(file), {"utterance": name, **found.groupdict(""), "path": str(file)})
        else:
            passed_over.append(relative)
    if passed_over and not listing.utterances and not listing.faults:
        raise Refusal(f"{folder}: the pattern {pattern} matches no path, such as '{passed_over[0]}'. Correct it.")
    if passed_over:
        listing.notes.append(f"{len(passed_over):,} files do not match the pattern, such as {passed_over[0]}.")
    return listing


def _files(folder: Path) -> Iterator[tuple[Path, str, str]]:
    """Each audio file, its path below the folder, and its id."""
    files = audio_files(folder)
    relative = [file.relative_to(folder).as_posix() for file in files]
    return zip(files, relative, ids_from_paths(relative), strict=True)
