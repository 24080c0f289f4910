"""Ahumada (Ortega, Gonzalez and Marrero 2000), with the reports' choices as each experiment's default.

The corpus is licensed, and this reader has met only a mock of it. The reports name neither their tasks nor, for
`fa` and `lnorm`, their sessions: those below are assumed.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from locutor.corpus.protocol.selection import RoleSelection
from locutor.corpus.readers.listing import MEASUREMENTS, Listing
from locutor.corpus.readers.manifest import ALIASES
from locutor.corpus.readers.tree import read_pattern
from locutor.corpus.settings import AhumadaOptions
from locutor.io.tables import mixed_decimal_marks, read_table
from locutor.io.utterance import Utterance

TARGETS = 50
ENROLMENT_TASKS = ("D",)


def read_ahumada(folder: Path, audio: Sequence[str], options: AhumadaOptions) -> Listing:
    listing = read_pattern(folder, audio, options.pattern)
    measured = _measurements(Path(options.measurements).expanduser(), listing) if options.measurements else {}
    listing.utterances = [_completed(utterance, options, measured) for utterance in listing.utterances]
    listing.selections = _selections(listing.utterances, options)
    return listing


def _completed(utterance: Utterance, options: AhumadaOptions, measured: dict[tuple[str, str], dict]) -> Utterance:
    """The label `code` keeps the session as the file names it, since two codes can be one sitting."""
    code = utterance.session.upper()
    medium = "telephone" if code.startswith("T") else "microphone"
    labels = {**utterance.labels, "task": utterance.column("task").upper(), "code": code, "medium": medium}
    return replace(
        utterance,
        session=options.sessions.get(code, code),
        sex=utterance.sex or options.sex,
        labels=labels | measured.get(_call(utterance), {}),
        raw=getattr(options, medium).model_dump(),
    )


def _measurements(path: Path, listing: Listing) -> dict[tuple[str, str], dict]:
    """Labels by speaker and session code."""
    table, parsed = read_table(path, ("speaker", "session", *MEASUREMENTS), ALIASES), Listing()
    for line, row in table.rows:
        parsed.add(f"{path}, line {line}", {**row, "utterance": str(line), "path": "-"})
    listing.faults += table.faults + parsed.faults + mixed_decimal_marks(path, table, MEASUREMENTS)
    recorded, measured = set(map(_call, listing.utterances)), dict[tuple[str, str], dict]()
    for call in parsed.utterances:
        if measured.setdefault(_call(call), dict(call.labels)) != call.labels:
            listing.faults.append(f"{path}, line {call.id}: an earlier line measures this session. Keep one of them.")
    if recorded.isdisjoint(measured):
        listing.faults.append(f"{path}: no row matches a recording. Name speakers and sessions as 003 and T1.")
    elif spare := len(measured.keys() - recorded):
        listing.notes.append(f"{spare:,} rows of the measurements match no recording.")
    return measured


def _call(utterance: Utterance) -> tuple[str, str]:
    """A spreadsheet may have turned speaker 003 into 3."""
    return utterance.speaker.lstrip("0"), utterance.session.upper()


def _selections(utterances: list[Utterance], options: AhumadaOptions) -> dict[str, RoleSelection]:
    """Enrol on one task and test on the others, so that the two never share their words."""
    tasks = sorted({utterance.column("task") for utterance in utterances})
    enrolled = [task for task in tasks if task in ENROLMENT_TASKS] or tasks[:1]
    tested = [task for task in tasks if task > max(enrolled)] or [task for task in tasks if task not in enrolled]
    codes = sorted({utterance.column("code") for utterance in utterances})
    microphones = [code for code in codes if not code.startswith("T")]
    measured = sorted({u.column("code") for u in utterances if u.labels.keys() >= set(MEASUREMENTS)} - set(microphones))

    def across(among: list[str], same_session: bool = False) -> RoleSelection | None:
        first = [options.sessions.get(code, code) for code in among[:1]]
        later = among if same_session else [code for code in among if options.sessions.get(code, code) not in first]
        if not later or (same_session and not tested):
            return None
        enrol, test = {"code": among[:1], "task": enrolled}, {"code": later, "task": tested or enrolled}
        targets = max(2, min(TARGETS, len({utterance.speaker for utterance in utterances}) // 2))
        return RoleSelection.model_validate(
            {"targets": targets, "enrol": enrol, "test": test, "background": {"code": among}}
        )

    chosen = {
        "mf": across(microphones[:1], True),
        "fa": across(codes),
        "lnorm": across(measured) or across(microphones),
    }
    return {experiment: selection for experiment, selection in chosen.items() if selection}
