"""Mozilla's Common Voice: tables beside `clips/`, one set for each language. This reader has met only mocks."""

from pathlib import Path

from locutor.corpus.readers.listing import SEXES, Listing, agreed_sexes
from locutor.io.audio import SUFFIXES, suffix_of
from locutor.io.tables import read_table

SPLITS = ("train.tsv", "dev.tsv", "test.tsv")  # subsets of validated.tsv, which were chosen for speech recognition
LABELS = ("age", "accent", "accents", "locale")


def common_voice_tables(path: Path) -> list[Path]:
    """The validated clips of a language, or of every language of a release. `path` may also be its `clips/`."""
    if path.is_file():
        return [path]
    nested = (sorted(path.glob(f"{depth}clips")) for depth in ("", "*/", "*/*/"))
    tables = []
    for clips in [path] if path.name == "clips" else next(filter(None, nested), []):
        names = ["validated.tsv"] if clips.with_name("validated.tsv").is_file() else SPLITS
        tables += [table for name in names if (table := clips.with_name(name)).is_file()]
    return tables


def read_common_voice(tables: list[Path]) -> Listing:
    """A contributor is a speaker. Nothing says which clips were recorded at one sitting."""
    listing = Listing()
    for path in tables:
        table = read_table(path, ("client_id", "path"), {"sex": "gender"})
        listing.faults += table.faults
        for line, row in table.rows:
            name = row["path"].replace("\\", "/")
            name += "" if suffix_of(name) in SUFFIXES else ".mp3"  # the first releases leave it off
            file = path.parent / ("" if "/" in name else "clips") / name
            columns = {"utterance": file.stem, "path": row["path"] and str(file), "speaker": row["client_id"]}
            columns["sex"] = SEXES.get(row.get("gender", "").lower(), "")
            listing.add(f"{path}, line {line}", columns | {label: row[label] for label in LABELS if label in row})
    listing.utterances = agreed_sexes(listing.utterances)
    return listing
