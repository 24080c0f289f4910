"""Kaldi data folders: `wav.scp` and `utt2spk`, with `segments` and `spk2gender` where they exist."""

import os
import re
from dataclasses import replace
from pathlib import Path

from locutor.corpus.readers.listing import FOLDER_ROLES, Listing
from locutor.io.tables import lines
from locutor.io.utterance import grouped

Entries = dict[str, tuple[str, str]]  # the first field of each line, to the line's place and the rest of it


def kaldi_folders(folder: Path) -> list[Path]:
    """The folder itself if it is a data folder, or else the data folders directly inside it."""
    return [folder] if (folder / "wav.scp").exists() else sorted(scp.parent for scp in folder.glob("*/wav.scp"))


def read_kaldi(folder: Path) -> Listing:
    """One data folder, or several whose names give their roles. A `trials` file among them is used."""
    listing, folders = Listing(), kaldi_folders(folder) or [folder]
    for each in folders:
        _read_folder(each, "" if each == folder else _role(each.name), listing)
    _merge_repeats(listing)
    found = [path for place in dict.fromkeys([folder, *folders]) if (path := place / "trials").is_file()]
    if len(found) == 1:
        listing.trials = found[0]
        listing.enrolment = path if (path := found[0].with_name("enrolment")).is_file() else None
    elif found:
        listing.notes.append(f"The corpus has {len(found)} trial lists. None is used unless `trials` names it.")
    return listing


def _role(name: str) -> str:
    """The last word that names a role decides, so that `sre16_eval_enroll` enrols."""
    roles = [FOLDER_ROLES[word] for word in re.findall("[a-z]+", name.lower()) if word in FOLDER_ROLES]
    return "enrol" if "enrol" in roles else "".join(roles[-1:])


def _read_folder(folder: Path, role: str, listing: Listing) -> None:
    recordings, speakers = (_entries(folder / name, listing) for name in ("wav.scp", "utt2spk"))
    segments, sexes, sessions = (
        _entries(folder / name, listing) if (folder / name).exists() else {}
        for name in ("segments", "spk2gender", "utt2session")
    )
    source = "segments" if segments else "wav.scp"
    for name in sorted(speakers.keys() ^ (segments or recordings).keys()):
        where, lacking = (
            (speakers[name][0], source) if name in speakers else ((segments or recordings)[name][0], "utt2spk")
        )
        listing.faults.append(f"{where}: '{name}' is not in {lacking}. Add it there, or remove this line.")
    places = {name: _locate(folder, entry) for name, (_, entry) in recordings.items()}
    for name in sorted(speakers.keys() & (segments or recordings).keys()):
        where, segment = segments.get(name) or (speakers[name][0], f"{name} 0 -1")
        recording, *times = segment.split()
        if len(times) not in (2, 3) or recording not in places:
            cause = (
                "expected `utterance recording start end`"
                if recording in places
                else f"'{recording}' is not in wav.scp"
            )
            listing.faults.append(f"{where}: {cause}. Correct this line.")
            continue
        (path, command), speaker = places[recording], speakers[name][1]
        session = sessions[name][1] if name in sessions else _session(path, speaker) or (recording if segments else "")
        row = {"utterance": name, "path": path, "speaker": speaker, "session": "" if session == "-" else session}
        row |= {"sex": sexes.get(speaker, ("", ""))[1], "role": role}
        listing.add(where, row | dict(zip(("start", "end", "channel"), times, strict=False)), command=command)


def _entries(path: Path, listing: Listing) -> Entries:
    entries: Entries = {}
    for number, line in enumerate(lines(path), 1):
        if not (fields := line.strip().split(maxsplit=1)):
            continue
        where = f"{path}, line {number}"
        if len(fields) == 1:
            listing.faults.append(f"{where}: nothing follows '{fields[0]}'. Each line is an id, a space and a value.")
        elif path.name not in ("wav.scp", "segments") and len(fields[1].split()) > 1:
            listing.faults.append(f"{where}: more than one value follows '{fields[0]}'. Each line has two fields.")
        elif entries.setdefault(fields[0], (where, fields[1]))[1] != fields[1]:
            listing.faults.append(f"{where}: '{fields[0]}' has another value on an earlier line. Keep one of them.")
    return entries


def _locate(folder: Path, entry: str) -> tuple[str, str]:
    """A file, or a command and the folder to run it in. Relative paths start at the recipe, somewhere above."""
    places = (folder, *folder.parents)
    if entry.endswith("|"):
        relative = [
            word for word in re.findall(r"[^\s'\"|]+", entry) if word[0] != "/" and re.search(r"\w[./]\w", word)
        ]
        home = next((place for place in places if any(os.path.lexists(place / word) for word in relative)), folder)
        return str(home), entry.removesuffix("|").strip()
    written = entry.strip("\"'").replace("\\", "/")
    file = next((place / written for place in places if os.path.lexists(place / written)), folder / written)
    return os.path.normpath(file), ""


def _session(path: str, speaker: str) -> str:
    """Kaldi has no sessions, but audio that lies in `speaker/session/` shows them."""
    *_, above, session, _ = ["", "", *path.split("/")]
    return session if above == speaker else ""


def _merge_repeats(listing: Listing) -> None:
    """Subsets repeat the utterances of their parent, and an utterance may both enrol and be tested."""
    merged = []
    for name, copies in grouped(listing.utterances, "utterance").items():
        roles = {copy.role for copy in copies} - {""}
        if len(roles) > 1 and "background" in roles:
            listing.faults.append(f"'{name}' is evaluated and is in a training folder, which is a leak. Remove one.")
        role = roles.pop() if len(roles) == 1 else ""
        merged += [replace(copy, role=role) for copy in copies] if len(copies) > 1 else copies
    listing.utterances = merged
