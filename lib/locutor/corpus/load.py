"""From the `corpus` setting to checked utterances. Everything that is wrong is refused together."""

import hashlib
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from locutor.corpus.checks import Inspection, inspect
from locutor.corpus.protocol.directory import Directory, with_listed_sides
from locutor.corpus.protocol.leaks import background_leaks, repeated_audio, trial_leaks
from locutor.corpus.protocol.own_trials import ListedTrials, join_enrolment, join_trials
from locutor.corpus.protocol.selection import RoleSelection
from locutor.corpus.protocol.split import Models
from locutor.corpus.protocol.unnamed_speakers import renamed
from locutor.corpus.readers import librispeech
from locutor.corpus.readers.commands import forbidden, run_commands
from locutor.corpus.readers.download import download_librispeech
from locutor.corpus.readers.layouts import read_layout
from locutor.corpus.readers.listing import Listing
from locutor.corpus.sample.recordings import sample_manifest
from locutor.corpus.settings import CorpusSettings
from locutor.corpus.summary import SummaryRow, summarise
from locutor.errors import CAUTION, Refusal
from locutor.io.trial_lists import check_length
from locutor.io.utterance import Utterance, grouped

SHOWN_ALIKE = 20  # faults with one remedy that are listed before the rest are counted

Result = TypeVar("Result")


@dataclass(frozen=True)
class Corpus:
    name: str  # the default name of the results
    description: str  # one line, shown in every output
    synthetic: bool
    utterances: Mapping[str, Utterance]  # sorted by id, those of a separate background corpus included
    rate: int  # the lowest
    selections: Mapping[str, RoleSelection] = field(default_factory=dict)  # by experiment
    notes: tuple[str, ...] = ()
    summary: tuple[SummaryRow, ...] = ()
    dropped: Mapping[str, str] = field(default_factory=dict)  # the fault of each id, under `on_bad_audio: skip`
    listed: ListedTrials | None = None  # the user's trials
    enrolments: Models = field(default_factory=dict)  # the user's models
    inferred: tuple[str, ...] = ()  # for each corpus, its layout and a few of its speakers and sessions


def load_corpus(settings: CorpusSettings, data: Path, cache: Path) -> Corpus:
    """Read, check and summarise the corpus. Only a download goes under `data`, and all else under `cache`."""
    data, cache, faults = data.absolute(), cache.absolute(), list[str]()
    listing = _attempt(faults, lambda: _listing(settings.corpus, settings, data, cache, settings.layout)) or Listing()
    if trials := _list_paths(settings, listing)[0]:
        check_length(trials)  # before the audio, which may take hours
    _prefer_own_trials(listing, settings)
    if settings.background:
        _add_background(listing, _attempt(faults, lambda: _background_listing(settings, data, cache)) or Listing())
    faults += listing.faults + ([] if settings.allow_commands else forbidden(listing.utterances))
    checked = _check_audio(listing.utterances, settings, cache)
    if checked.faults and any(lists := _list_paths(settings, listing)):
        sided = with_listed_sides(listing.utterances, checked.faults, *lists)
        if sided != listing.utterances:
            listing.utterances, checked = sided, _check_audio(sided, settings, cache)
    dropped = checked.faults if settings.on_bad_audio == "skip" else {}
    if not dropped:
        faults += checked.faults.values()
    faults += _emptied(listing.utterances, dropped, settings)
    known = {u.id: u for u in (*listing.utterances, *checked.usable) if u.id not in dropped}
    enrolments, listed = _own_lists(settings, listing, Directory(known.values(), dropped, listing.aliases), faults)
    names = listed.speakers if listed else {}
    refuse(faults + _leaks(renamed(known.values(), names), enrolments, listed, bool(settings.background)))

    utterances = sorted(renamed(checked.usable, names), key=lambda utterance: utterance.id)
    return Corpus(
        name=_name(settings.corpus),
        description=_description(settings, utterances),
        synthetic=settings.corpus == "sample",
        utterances={utterance.id: utterance for utterance in utterances},
        rate=min(utterance.rate for utterance in utterances),
        selections={} if listed else listing.selections,
        notes=(*listing.notes, *_notes(utterances, dropped, listed)),
        summary=summarise(utterances, checked.findings),
        dropped=dropped,
        listed=listed,
        enrolments=enrolments,
        inferred=tuple(listing.inferred),
    )


def refuse(faults: Sequence[str]) -> None:
    """Refuse, if there are faults. A thousand of one kind must not bury a single one of another."""
    kinds: dict[str, list[str]] = {}
    for fault in dict.fromkeys(faults):
        kinds.setdefault(fault.rpartition(". ")[2], []).append(fault)
    shown = []
    for alike in kinds.values():
        rest = len(alike) - SHOWN_ALIKE
        shown += alike[:SHOWN_ALIKE] + ([f"... and {rest:,} more with the same remedy."] if rest > 0 else [])
    if shown:
        raise Refusal(*shown)


def _attempt(faults: list[str], step: Callable[[], Result]) -> Result | None:
    try:
        return step()
    except Refusal as refusal:
        faults += refusal.faults
        return None


def _located(written: str | Path) -> Path:
    return Path(os.path.normpath(Path(written).expanduser().absolute()))


def _listing(source: str, settings: CorpusSettings, data: Path, cache: Path, layout: str) -> Listing:
    if source == "sample":
        return read_layout(sample_manifest(settings.sample, cache), settings, "manifest")
    if source == "librispeech":
        return read_layout(download_librispeech(settings.librispeech_url, data), settings, "librispeech-protocol")
    return read_layout(_located(source), settings, layout)


def _background_listing(settings: CorpusSettings, data: Path, cache: Path) -> Listing:
    """`layout` and `pattern` describe the main corpus. The pattern serves this one only if nothing else does."""
    source, plain = settings.background or "", settings.model_copy(update={"pattern": None})
    listing = _listing(source, plain, data, cache, "auto")
    return _listing(source, settings, data, cache, "auto") if settings.pattern and not listing.utterances else listing


def _prefer_own_trials(listing: Listing, settings: CorpusSettings) -> None:
    """A list may evaluate speakers whom the distributor meant for training, as VoxCeleb1-E does."""
    if not settings.trials:
        listing.notes += filter(None, [listing.unused_trials])
        if listing.official_roles and listing.trials:
            listing.notes.append(f"The trials are the corpus's official list, {listing.trials.name}.")
        return
    trained = {utterance.speaker for utterance in listing.utterances if utterance.role == "background"}
    if not (listing.official_roles and trained):
        return
    _, listed = _own_lists(settings, listing, Directory(listing.utterances), [])  # its faults are found again later
    evaluated = {u.speaker for own in (*listed.models.values(), listed.tests) for u in own} if listed else set()
    if moved := trained & evaluated:
        listing.utterances = [replace(u, role="test") if u.speaker in moved else u for u in listing.utterances]
        listing.notes.append(f"The list evaluates {len(moved):,} speakers of the training part, so they train nothing.")


def _add_background(listing: Listing, other: Listing) -> None:
    """All of the other corpus trains the models, in place of any background that the main one has."""
    own = [utterance for utterance in listing.utterances if utterance.role != "background"]
    if unused := len(listing.utterances) - len(own):
        listing.notes.append(f"The separate background corpus replaces {unused:,} background utterances of this one.")
    taken = {utterance.id for utterance in own}
    added = [
        replace(u, role="background", id=f"background/{u.id}" if u.id in taken else u.id) for u in other.utterances
    ]
    listing.utterances = own + added
    listing.selections = {name: s.model_copy(update={"background": {}}) for name, s in listing.selections.items()}
    listing.faults += other.faults
    listing.notes += other.notes
    listing.inferred += other.inferred


def _check_audio(utterances: list[Utterance], settings: CorpusSettings, cache: Path) -> Inspection:
    allowed = [utterance for utterance in utterances if settings.allow_commands or not utterance.command]
    readable, failed = run_commands(allowed, cache / "decoded")
    sources = repr([source and _located(source) for source in (settings.corpus, settings.background)])
    store = cache / f"findings-{hashlib.sha256(sources.encode()).hexdigest()[:12]}.json"
    checked = inspect(readable, store, settings.channel)
    return replace(checked, faults=failed | checked.faults)


def _emptied(utterances: list[Utterance], dropped: Mapping[str, str], settings: CorpusSettings) -> list[str]:
    """Faults for each corpus or role that skipping empties, since other recordings would silently take its place."""
    roles, corpus = grouped(utterances, "role"), f"the corpus {settings.corpus}"
    parts = {f"the {role or 'unassigned'} set of {corpus}": own for role, own in roles.items()}
    if settings.background:
        parts[f"the background corpus {settings.background}"] = parts.pop(f"the background set of {corpus}", [])
        utterances = [utterance for utterance in utterances if utterance.role != "background"]
    if utterances and all(utterance.id in dropped for utterance in utterances):
        parts = {corpus: utterances} | {name: own for name, own in parts.items() if not name.endswith(corpus)}
    return [
        fault
        for name, own in parts.items()
        if own and all(utterance.id in dropped for utterance in own)
        for fault in (
            f"{name} has no usable recording, as all {len(own):,} are bad audio. Mend or replace them.",
            *(dropped[utterance.id] for utterance in own),
        )
    ]


def _list_paths(settings: CorpusSettings, listing: Listing) -> tuple[Path | None, Path | None]:
    trials = settings.trials or listing.trials
    enrolment = settings.enrolment or (None if settings.trials else listing.enrolment)
    return _located(trials) if trials else None, _located(enrolment) if enrolment else None


def _own_lists(
    settings: CorpusSettings, listing: Listing, directory: Directory, faults: list[str]
) -> tuple[Models, ListedTrials | None]:
    trials, enrolment = _list_paths(settings, listing)
    if not directory.by_id:
        return {}, None
    enrolments = _attempt(faults, lambda: join_enrolment(enrolment, directory)) if enrolment else {}
    if not trials or enrolments is None:
        return enrolments or {}, None
    return enrolments, _attempt(faults, lambda: join_trials(trials, directory, enrolments))


def _leaks(utterances: list[Utterance], enrolments: Models, listed: ListedTrials | None, separate: bool) -> list[str]:
    """Beside a `separate` background corpus, anyone in the main one may be evaluated unless a list says who is."""
    roles = grouped(utterances, "role")
    if listed:
        models, tests, trials = listed.models, listed.tests, listed.trials
    else:
        models, tests, trials = enrolments or grouped(roles.get("enrol", []), "speaker"), roles.get("test", []), None
    candidates = roles.get("", []) if separate and not listed else []
    evaluated = {utterance.id: utterance for own in (*models.values(), tests, candidates) for utterance in own}
    return background_leaks(roles.get("background", []), list(evaluated.values())) + trial_leaks(models, tests, trials)


def _name(source: str) -> str:
    """The corpus's folder, or its manifest where that has a name of its own."""
    path = _located(source)
    if source in ("sample", "librispeech") or path.is_dir():
        return path.name
    stem = Path(path.name.removesuffix(".gz")).stem
    return path.parent.name if stem.lower() in ("manifest", "wav") else stem


def _description(settings: CorpusSettings, utterances: list[Utterance]) -> str:
    titles = {"sample": "built-in sample of synthetic voices"}
    title = (
        "LibriSpeech" if librispeech.is_protocol(utterances) else titles.get(settings.corpus, _name(settings.corpus))
    )
    if settings.background:
        title += f" with background from {titles.get(settings.background, _name(settings.background))}"
    minutes = sum(utterance.seconds for utterance in utterances) / 60
    length = f"{minutes / 60:,.1f} h" if minutes >= 90 else f"{minutes:.{0 if minutes >= 1 else 1}f} min"
    return f"{title} ({len({utterance.speaker for utterance in utterances}):,} speakers, {length})"


def _notes(utterances: list[Utterance], dropped: Mapping[str, str], listed: ListedTrials | None) -> list[str]:
    notes = [librispeech.MISMATCH, librispeech.CREDIT] if librispeech.is_protocol(utterances) else []
    if len(rates := sorted({utterance.rate for utterance in utterances})) > 1:
        notes.append(f"The recordings have mixed rates ({', '.join(map(str, rates))} Hz). None is ever resampled up.")
    if dropped:
        names = ", ".join(sorted(dropped)[:SHOWN_ALIKE]) + (" and more" if len(dropped) > SHOWN_ALIKE else "")
        count = f"{len(dropped):,} utterances were dropped as bad audio"
        notes.append(f"{CAUTION}{count}: {names}. `locutor check` gives causes.")
    if repeated := repeated_audio(utterances):
        notes.append(f"{len(repeated):,} utterances repeat the audio of another, such as {min(repeated)}.")
    if listed and listed.disputed:
        notes.append(f"The labels of {listed.disputed:,} trials disagree with the corpus's speakers. The labels stand.")
    return [*notes, *(listed.notes if listed else ())]
