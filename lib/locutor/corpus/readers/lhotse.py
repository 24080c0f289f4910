"""lhotse's manifests: recordings with their supervisions, or cuts. A supervision is an utterance."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from locutor.corpus.readers.json_records import Record, records, text
from locutor.corpus.readers.listing import SEXES, Listing, end_of, merge_repeats
from locutor.corpus.readers.paths import command_home, locate, role_named, session_folder
from locutor.errors import Refusal
from locutor.io.tables import number

FIELDS = re.compile(r'"(recording_id|sources|supervisions)"\s*:')  # which no other toolkit's manifest has
KINDS = re.compile("recordings|supervisions")

Supervised = tuple[str, Record, Record | None, str]  # a place, a supervision, its recording, and its cut's start


def lhotse_manifests(folder: Path) -> list[Path]:
    """The supervisions in a folder, or failing those its cuts."""
    files = sorted(file for file in folder.glob("*.json*") if re.fullmatch(r"[^.].*\.jsonl?(\.gz)?", file.name))
    return next(filter(None, ([file for file in files if kind in file.name] for kind in ("supervisions", "cuts"))), [])


def read_lhotse(manifests: list[Path]) -> Listing:
    """Where there are several, names such as `..._train` and `..._test` give the roles."""
    listing = Listing()
    for path in manifests:
        role, found = role_named(path.name) if len(manifests) > 1 else "", list(_supervised(path, listing))
        uses = Counter(text(supervision.get("recording_id")) for _, supervision, _, _ in found)
        for where, supervision, recording, offset in found:
            try:
                row, command = _row(path.parent, supervision, recording, offset)
            except Refusal as fault:
                listing.faults.append(f"{where}: {fault}")
                continue
            name = text(supervision.get("recording_id"))
            session = session_folder(row["path"], row["speaker"]) or (name if uses[name] > 1 else "")
            listing.add(where, {"session": session, **row, "role": role}, command=command)
    merge_repeats(listing)
    return listing


def _supervised(path: Path, listing: Listing) -> Iterator[Supervised]:
    found = list(records(path))
    if found and "sources" in found[0][1]:
        path = _partner(path, "supervisions")
        found = list(records(path))
    if found and "recording_id" in found[0][1] and "supervisions" not in found[0][1]:
        recordings = {text(record.get("id")): record for _, record in records(_partner(path, "recordings"))}
        yield from ((where, each, recordings.get(text(each.get("recording_id"))), "") for where, each in found)
        return
    for where, cut in found:
        if not (supervisions := _objects(cut.get("supervisions"))) or not _objects([cut.get("recording")]):
            cause = "this cut is mixed, or lacks a recording or a supervision"
            listing.faults.append(f"{where}: {cause}. Give the recordings and supervisions that it was made from.")
            continue
        for each in supervisions:  # one that overhangs its cut recurs in the next, under the same id
            yield where, {"channel": cut.get("channel"), **each}, cut["recording"], text(cut.get("start"))


def _partner(path: Path, kind: str) -> Path:
    if (other := path.with_name(KINDS.sub(kind, path.name))) == path or not other.is_file():
        example = other.name if other != path else f"{kind}.jsonl.gz"
        raise Refusal(f"{path}: lhotse's {kind} must lie beside it, under the same name but for that word: {example}.")
    return other


def _row(folder: Path, supervision: Record, recording: Record | None, offset: str) -> tuple[dict[str, str], str]:
    """The columns of an utterance, and the command that gives its audio, if any."""
    if recording is None:
        raise Refusal(f"recording '{text(supervision.get('recording_id'))}' is not listed. Add it, or remove the line.")
    if any(transform.get("name") != "Resample" for transform in _objects(recording.get("transforms"))):
        raise Refusal("its recording is perturbed on reading. Give the manifest from before that step.")
    source, channel = _source(recording, supervision.get("channel"))
    written, command = text(source.get("source")), source.get("type") == "command"
    start = repr(round(number(offset or "0") + number(text(supervision.get("start")) or "0"), 7))
    end, length = end_of(start, text(supervision.get("duration"))), text(recording.get("duration"))
    row = {name: text(value) for each in _objects([supervision.get("custom")]) for name, value in each.items()}
    row |= {
        "utterance": text(supervision.get("id")),
        "path": command_home(folder, written) if command else written and locate(folder, written),
        "speaker": text(supervision.get("speaker")),
        "sex": SEXES.get(text(supervision.get("gender")).lower(), ""),
        "language": text(supervision.get("language")),
        "channel": channel,
        "start": start,
        "end": "" if end and length and number(end) == number(length) else end,
    }
    return row, written if command else ""


def _source(recording: Record, channels: object) -> tuple[Record, str]:
    """The file that holds a recording's channel, and the channel's place in that file if it has several."""
    wanted = _channels(channels)
    for source in _objects(recording.get("sources")):
        held = _channels(source.get("channels"))
        if all(channel in held for channel in wanted):
            if source.get("type", "file") not in ("file", "command"):
                raise Refusal(f"its audio is of the type '{source['type']}'. Save it to files, and list those.")
            return source, str(held.index(wanted[0])) if len(held) > 1 and len(wanted) == 1 else ""
    raise Refusal(f"no one file of its recording has channel {', '.join(wanted)}. Give it one that exists.")


def _channels(value: object) -> list[str]:
    return [text(each).removesuffix(".0") or "0" for each in (value if value and isinstance(value, list) else [value])]


def _objects(value: object) -> list[Record]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
