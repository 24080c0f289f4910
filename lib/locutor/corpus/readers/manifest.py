"""A corpus described by a table: one row per utterance."""

import os
from pathlib import Path

from locutor.corpus.readers.listing import MEASUREMENTS, Listing, end_of, ids_from_paths
from locutor.io.tables import MISSING, NUMBER, mixed_decimal_marks, read_table

ALIASES = {
    **dict.fromkeys(
        ("file", "filename", "file_name", "filepath", "file_path", "audio", "audio_filepath", "wav"), "path"
    ),
    **dict.fromkeys(("speaker_id", "spk", "spk_id"), "speaker"),
    **dict.fromkeys(("utterance_id", "utt", "utt_id"), "utterance"),
    **dict.fromkeys(("start_s", "start_time", "offset"), "start"),
    **dict.fromkeys(("end_s", "end_time", "stop"), "end"),
    **{name.removesuffix("_db"): name for name in MEASUREMENTS},
    "session_id": "session",
    "gender": "sex",
}


def read_manifest(path: Path) -> Listing:
    table = read_table(path, ("path", "speaker"), ALIASES)
    listing = Listing(
        faults=table.faults + mixed_decimal_marks(path, table, ("start", "end", "duration", *MEASUREMENTS))
    )
    folder = str(path.parent)
    files = [row["path"] and _absolute(folder, row["path"]) for _, row in table.rows]
    names = files if all(row.get("utterance") for _, row in table.rows) else default_ids(files)
    for (line, row), file, name in zip(table.rows, files, names, strict=True):
        if "start" in row and "duration" in row and "end" not in row:
            row["end"] = end_of(row["start"], row["duration"])
        listing.add(
            f"{path}, line {line}", {**row, "path": file, "utterance": row.get("utterance") or name + part_of_file(row)}
        )
    return listing


def _absolute(folder: str, written: str) -> str:
    return os.path.normpath(Path(folder, written.replace("\\", "/")))


def default_ids(files: list[str]) -> list[str]:
    """Each file's path below the folder that holds them all, so that ids do not change when the corpus moves."""
    root = os.path.commonpath([file.rpartition("/")[0] or "/" for file in files if file] or ["/"])
    return ids_from_paths([file.removeprefix(root).lstrip("/") for file in files])


def part_of_file(row: dict[str, str]) -> str:
    """What tells apart the utterances of one file, however its numbers are spelt."""
    cells = [cell for name in ("channel", "start", "end") if (cell := row.get(name, "")).casefold() not in MISSING]
    return "".join(f"-{float(cell.replace(',', '.')):.10g}" if NUMBER.fullmatch(cell) else f"-{cell}" for cell in cells)
