"""The manifests of NeMo, WeSpeaker and SpeechBrain, which all give one record for each utterance."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from locutor.corpus.readers.json_records import Record, records, text
from locutor.corpus.readers.listing import Listing, end_of
from locutor.corpus.readers.manifest import ALIASES, default_ids, part_of_file
from locutor.corpus.readers.paths import command_home, locate, session_folder
from locutor.errors import Refusal
from locutor.io.audio import OVERSHOOT_SECONDS, rate_and_channels
from locutor.io.tables import NUMBER, column_name, number, read_table

JSON_ALIASES = {**ALIASES, "label": "speaker", "id": "utterance", "key": "utterance", "uniq_id": "utterance"}
UNUSED = frozenset({"duration", "length", "text", "words", "wrd", "rttm_filepath", "uem_filepath"})  # not labels
DATA_ROOT = re.compile(r"^(\$\w+|\$?\{\w+\})[/\\]+")  # SpeechBrain's stand-in for the corpus's folder

Row = dict[str, str]


def read_json(path: Path) -> Listing:
    """NeMo's `audio_filepath` and `label`, WeSpeaker's `wav` and `spk`, or SpeechBrain's `wav` and `spk_id`."""
    rows = []
    for where, record in records(path):
        if isinstance(part := record.get("wav"), dict):  # SpeechBrain's {"file": ..., "start": ..., "stop": ...}
            record = {**record, "wav": part.get("file"), "first": part.get("start", "0"), "last": part.get("stop")}
        row = _columns(record)
        if "audio_filepath" in record or "offset" in record:
            row["end"] = row.get("end") or end_of(row.get("start", ""), row.get("duration", ""))
        rows.append((where, row))
    return _listing(path.parent, rows)


def read_speechbrain_table(path: Path) -> Listing:
    """`ID, duration, wav, start, stop, spk_id`. The recipes count samples, and other writers seconds."""
    table = read_table(path, ("utterance", "duration", "path", "speaker"), {**ALIASES, "id": "utterance"})
    rows = [(f"{path}, line {line}", row) for line, row in table.rows]
    if any(_counts_samples(row) for _, row in rows):
        for _, row in rows:
            row["first"], row["last"] = row.pop("start", ""), row.pop("end", "")
    listing = _listing(path.parent, rows)
    listing.faults += table.faults
    return listing


def _counts_samples(row: Row) -> bool:
    cells = [row.get("start") or "0", row.get("end", ""), row["duration"]]
    if not all(map(NUMBER.fullmatch, cells)):
        return False
    start, stop, duration = map(number, cells)
    return stop == start or stop - start > 100 * OVERSHOOT_SECONDS + duration


def _columns(record: Record) -> Row:
    """Of two fields with one meaning, such as `speaker` and NeMo's `label`, the more explicit wins."""
    cells = {column_name(name, {}): text(value) for name, value in record.items() if text(value)}
    row: Row = {}
    for name in sorted(cells, key=lambda name: (name in JSON_ALIASES, name not in ALIASES)):
        meaning = JSON_ALIASES.get(name, name)
        row[name if meaning in row else meaning] = cells[name]
    return row


def _listing(folder: Path, rows: list[tuple[str, Row]]) -> Listing:
    listing, rate_of = Listing(), cache(lambda file: rate_and_channels(file)[0])
    commands = [_locate(folder, row) for _, row in rows]
    files = [row["path"] for _, row in rows]
    uses = Counter(files)
    for (where, row), command, name in zip(rows, commands, default_ids(files), strict=True):
        try:
            if "first" in row and row["path"]:
                row |= _seconds(row.pop("first"), row.pop("last", ""), rate_of(row["path"]))
        except Refusal as fault:
            if not str(fault).startswith(row["path"]):  # bad audio is found again, and may be skipped, when checked
                listing.faults.append(f"{where}: {fault}")
        divided = uses[row["path"]] > 1 and not command
        row["utterance"] = row.get("utterance") or name + (part_of_file(row) if divided else "")
        if not row.get("session"):
            row["session"] = session_folder(row["path"], row.get("speaker", "")) or (name if divided else "")
        listing.add(where, _without(row, UNUSED), command=command)
    return listing


def _locate(folder: Path, row: Row) -> str:
    """Make the row's path absolute. If it is a command, as in a `wav.scp`, return that."""
    written = row.get("path", "")
    if written.endswith("|"):
        row["path"] = command_home(folder, written)
        return written.removesuffix("|").strip()
    row["path"] = written and locate(folder, DATA_ROOT.sub("", written))
    return ""


def _seconds(first: str, last: str, rate: int) -> Row:
    """To SpeechBrain, a stop that is absent or equals the start means the end of the file."""
    if odd := [cell for cell in (first, last) if not re.fullmatch(r"(\d+([.,]00?)?)?", cell)]:
        raise Refusal(f"'{odd[0]}' is not a count of samples. Write a whole number, with no thousands mark.")
    start, stop = number(first or "0"), number(last or first or "0")
    return {"start": repr(start / rate), "end": repr(stop / rate) if stop != start else ""}


def _without(row: Row, names: Iterable[str]) -> Row:
    return {name: cell for name, cell in row.items() if name not in names}
