"""Kaldi data folders: `wav.scp` and `utt2spk`, with `segments` and `spk2gender` where they exist."""

from pathlib import Path

from locutor.corpus.kaldi_audio import Recording, recording_of
from locutor.corpus.readers.listing import Listing, merge_repeats
from locutor.corpus.readers.paths import command_home, locate, role_named, session_folder
from locutor.io.tables import lines

Entries = dict[str, tuple[str, str]]  # the first field of each line, to the line's place and the rest of it


def kaldi_folders(folder: Path) -> list[Path]:
    """The folder itself if it is a data folder, or else the data folders directly inside it."""
    return [folder] if (folder / "wav.scp").exists() else sorted(scp.parent for scp in folder.glob("*/wav.scp"))


def read_kaldi(folder: Path) -> Listing:
    """One data folder, or several whose names give their roles. A `trials` file among them is used."""
    listing, folders = Listing(), kaldi_folders(folder) or [folder]
    for each in folders:
        _read_folder(each, "" if each == folder else role_named(each.name), listing)
    merge_repeats(listing)
    found = [path for place in dict.fromkeys([folder, *folders]) if (path := place / "trials").is_file()]
    if len(found) == 1:
        listing.trials = found[0]
        listing.enrolment = path if (path := found[0].with_name("enrolment")).is_file() else None
    elif found:
        listing.notes.append(f"The corpus has {len(found)} trial lists. None is used unless `trials` names it.")
    return listing


def _read_folder(folder: Path, role: str, listing: Listing) -> None:
    recordings, speakers = (_entries(folder / name, listing) for name in ("wav.scp", "utt2spk"))
    segments, sexes, some_sexes, sessions, originals = (
        _entries(folder / name, listing) if (folder / name).exists() else {}
        for name in ("segments", "spk2gender", "spk2sex", "utt2session", "utt2name")
    )
    sexes |= some_sexes
    listing.aliases |= {name: original for name, (_, original) in originals.items()}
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
        ((path, channel, raw), command), speaker = places[recording], speakers[name][1]
        shown = session_folder(path, speaker) or (recording if segments else "")
        session = sessions[name][1] if name in sessions else shown
        row = {"utterance": listing.aliases.get(name, name), "path": path, "speaker": speaker, "role": role}
        row |= {"session": "" if session == "-" else session, "sex": sexes.get(speaker, ("", ""))[1]}
        row |= {"channel": "" if channel is None else str(channel)}
        listing.add(where, row | dict(zip(("start", "end", "channel"), times, strict=False)), command=command, raw=raw)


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


def _locate(folder: Path, entry: str) -> tuple[Recording, str]:
    """A file, or a command and the folder to run it in."""
    if own := recording_of(entry):
        return own._replace(path=locate(folder, own.path)), ""
    if entry.endswith("|"):
        return Recording(command_home(folder, entry)), entry.removesuffix("|").strip()
    return Recording(locate(folder, entry)), ""
