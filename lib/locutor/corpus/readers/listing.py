"""What every reader of a layout returns, and how a row of text becomes an utterance."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from locutor.corpus.protocol.selection import RoleSelection
from locutor.errors import Refusal
from locutor.io.tables import MISSING, NUMBER, choice, number
from locutor.io.utterance import OWN_COLUMNS, Utterance, grouped

MEASUREMENTS = ("snr_db", "attenuation_db", "sensitivity_db")
SEXES = {
    **dict.fromkeys(("m", "male", "male_masculine", "man", "masculino", "hombre"), "m"),
    **dict.fromkeys(("f", "female", "female_feminine", "woman", "femenino", "mujer"), "f"),
}
ROLES = {
    **dict.fromkeys(("background", "ubm", "world"), "background"),
    **dict.fromkeys(("enrol", "enroll", "enrolment", "enrollment"), "enrol"),
    "test": "test",
}
FOLDER_ROLES = {**ROLES, "train": "background", "dev": "background", "eval": "test"}
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029\ud800-\udfff]")


@dataclass
class Listing:
    """A corpus as its layout describes it, before any audio is opened."""

    utterances: list[Utterance] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    selections: Mapping[str, RoleSelection] = field(default_factory=dict)
    trials: Path | None = None  # lists that come with the corpus
    enrolment: Path | None = None
    unused_trials: str = ""  # a note on why the corpus's own list is not used
    official_roles: bool = False  # the roles are the distributor's, and give way to the user's trials
    aliases: dict[str, str] = field(default_factory=dict)  # other names for ids, which the corpus's own lists use
    inferred: list[str] = field(default_factory=list)  # how each corpus was read, with examples

    def add(self, where: str, row: Mapping[str, str], **known: Any) -> None:
        """Add a row of manifest columns. A bad value is noted, and the row kept so that its audio is checked too."""
        values = {}
        for name, cell in row.items():
            try:
                values[name] = _PARSERS.get(name, _text)(cell)
            except Refusal as fault:
                self.faults.append(f"{where}, {name}: {fault}")
        if absent := [name for name in ("utterance", "path", "speaker") if not row.get(name)]:
            self.faults.append(f"{where}: there is no {absent[-1]}. Fill it in, or remove the row.")
        elif values.get("end") is not None and values["end"] <= (values.get("start") or 0):
            self.faults.append(f"{where}: the segment ends at {row['end']} s, not after its start. Correct its times.")
        elif {"utterance", "path", "speaker"} <= values.keys():
            given = {name: value for name, value in values.items() if value not in (None, "")}
            own = {name: given.pop(name) for name in OWN_COLUMNS if name in given}
            self.utterances.append(Utterance(id=given.pop("utterance"), **own, labels=given, **known))


def ids_from_paths(paths: Sequence[str]) -> list[str]:
    """Relative paths without their suffix, which stays only where it tells two files apart."""
    stems = {path: re.sub(r"(?<=[^/])\.\w+$", "", path) for path in paths}
    uses = Counter(stems.values())
    return [stems[path] if uses[stems[path]] == 1 else path for path in paths]


def end_of(start: str, duration: str) -> str:
    """The `end` cell of a segment that is given by its duration. A cell that is no number is left to be refused."""
    if not NUMBER.fullmatch(duration):
        return duration
    offset = number(start) if NUMBER.fullmatch(start) else 0.0
    return repr(round(offset + number(duration), 7)) if number(duration) else ""


def agreed_sexes(utterances: Sequence[Utterance]) -> list[Utterance]:
    """Where volunteers state their own sex, one who has given both answers has none."""
    doubtful = {name for name, own in grouped(utterances, "speaker").items() if {u.sex for u in own} >= {"m", "f"}}
    return [replace(u, sex="") if u.speaker in doubtful else u for u in utterances]


def merge_repeats(listing: Listing) -> None:
    """Subsets repeat the utterances of their parent, and an utterance may both enrol and be tested."""
    merged = []
    for name, copies in grouped(listing.utterances, "utterance").items():
        roles = {copy.role for copy in copies} - {""}
        if len(roles) > 1 and "background" in roles:
            listing.faults.append(f"'{name}' is evaluated and is in a training folder, which is a leak. Remove one.")
        role = roles.pop() if len(roles) == 1 else ""
        merged += [replace(copy, role=role) for copy in copies] if len(copies) > 1 else copies
    listing.utterances = merged


def _verbatim(cell: str) -> str:
    if UNPRINTABLE.search(cell):
        raise Refusal(f"{cell!a} holds a tab, a line break or another unprintable character. Remove that character.")
    return cell


def _name(cell: str) -> str:
    """An accent is the same accent whether it is stored as one character or as two."""
    return unicodedata.normalize("NFC", _verbatim(cell))


def _text(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).split())


def _measurement(cell: str) -> float | None:
    return None if cell.casefold() in MISSING else number(cell)


def _start(cell: str) -> float | None:
    if (seconds := _measurement(cell)) is not None and seconds < 0:
        raise Refusal(f"{cell} is before the recording begins. Give seconds from 0.")
    return seconds


def _end(cell: str) -> float | None:
    """Kaldi writes -1 for the end of the recording."""
    return None if (seconds := _measurement(cell)) == -1 else seconds


def _channel(cell: str) -> int | None:
    """A number from 0, or a side of a call as NIST names it."""
    word = cell.casefold()
    if word in MISSING:
        return None
    if (side := {"a": 0, "left": 0, "b": 1, "right": 1}.get(word)) is not None:
        return side
    if not (whole := re.fullmatch(r"(\d{1,3})([.,]0+)?", word)):
        raise Refusal(f"'{cell}' is not a channel of a file. Give 0, 1, A or B, and name devices under `handset`.")
    return int(whole[1])


_PARSERS: dict[str, Callable[[str], Any]] = {
    "path": _verbatim,
    **dict.fromkeys(("utterance", "speaker", "session"), _name),
    **dict.fromkeys(MEASUREMENTS, _measurement),
    "sex": lambda cell: choice("sex", cell, SEXES),
    "role": lambda cell: choice("role", cell, ROLES),
    "channel": _channel,
    "start": _start,
    "end": _end,
}
