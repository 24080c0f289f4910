"""Public corpora as they are distributed, recognised by their paths from the top folder or from any part.

These readers have met only mocks, laid out as the corpora's recipes in Kaldi, lhotse and WeSpeaker expect.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from locutor.corpus.readers.listing import SEXES, Listing, agreed_sexes, ids_from_paths
from locutor.corpus.readers.paths import role_named
from locutor.errors import CAUTION, Refusal
from locutor.io.audio import suffix_of
from locutor.io.tables import lines, read_table
from locutor.io.utterance import Utterance

PREFERRED = (".wav", ".flac", ".sph", ".m4a")  # of several copies of a recording, the first in this order is used
LEVELS_ABOVE = 3  # how far above a part the corpus's own tables may lie
VOXCELEB_LISTS = ("veri_test2.txt", "veri_test.txt", "voxceleb1_test_v2.txt", "voxceleb1_test.txt")  # VoxCeleb1-O


@dataclass(frozen=True)
class Found:
    """A corpus's recordings as their paths describe them."""

    listing: Listing
    places: Sequence[Path]  # the folders that may hold its tables and lists, nearest first
    has_background: bool  # a separate corpus trains the models

    def files(self, *names: str) -> list[Path]:
        return [file for name in names for place in self.places if (file := place / name).is_file()]

    def update(self, field: str, by_speaker: Mapping[str, str]) -> None:
        """Fill in a field where it is empty."""
        self.listing.utterances = [
            replace(u, **{field: value}) if (value := by_speaker.get(u.speaker)) and not getattr(u, field) else u  # type: ignore[arg-type]
            for u in self.listing.utterances
        ]


def _voxceleb(found: Found) -> None:
    aliases = dict.fromkeys(("vox_celeb1_id", "vox_celeb2_id", "voxceleb1_id", "voxceleb2_id"), "speaker")
    tables = [
        read_table(file, ("speaker", "gender"), aliases) for file in found.files("vox1_meta.csv", "vox2_meta.csv")
    ]
    found.listing.faults += [fault for table in tables for fault in table.faults]
    rows = [row for table in tables for _, row in table.rows]
    found.update("sex", {row["speaker"]: SEXES.get(row["gender"].lower(), "") for row in rows})
    found.update("role", {row["speaker"]: role_named(row.get("set", "")) for row in rows})
    for trials in found.files(*VOXCELEB_LISTS)[:1]:
        _use_voxceleb_list(found, trials)


def _use_voxceleb_list(found: Found, trials: Path) -> None:
    """The list is used if all its recordings are here, and other speakers can train the models."""
    listing = found.listing
    named = {name for line in lines(trials) for name in re.findall(r"id\d{5}/[^/]+/\d+", line.replace("\\", "/"))}
    absent = named - {"/".join(u.path.rpartition(".")[0].split("/")[-3:]) for u in listing.utterances}
    others = {u.speaker for u in listing.utterances} - {name.partition("/")[0] for name in named}
    if absent == named:
        return
    if absent:
        cause = f"{len(absent):,} of its recordings are missing, such as {min(absent)}"
        listing.unused_trials = f"{CAUTION}the official list {trials.name} is not used, as {cause}."
    elif others or found.has_background:
        listing.trials = trials
    else:
        listing.unused_trials = f"The official list {trials.name} needs a training corpus: set `background` to use it."


def _one_sitting(found: Found) -> None:
    found.update("session", {utterance.speaker: "1" for utterance in found.listing.utterances})


def _vctk(found: Found) -> None:
    """Older releases write speaker p225 as 225."""
    rows = [cells for file in found.files("speaker-info.txt")[:1] for line in lines(file) if (cells := line.split())]
    sexes = {row[0]: SEXES.get(row[2].lower(), "") for row in rows if len(row) > 2}
    found.update("sex", {f"p{name}" if name.isdigit() else name: sex for name, sex in sexes.items()})
    _one_sitting(found)


def _cn_celeb(found: Found) -> None:
    """`data/` holds every speaker, and `eval/` holds copies of the evaluated speakers' recordings."""
    listing = found.listing
    evaluation = [u for u in listing.utterances if u.path.rpartition("/")[2].startswith(u.speaker)]
    speakers = {utterance.speaker for utterance in evaluation}
    training = [replace(u, role="background") for u in listing.utterances if u.speaker not in speakers]
    if not evaluation:
        dev = {line.strip() for file in found.files("dev/dev.lst", "spk.lst") for line in lines(file)}
        listing.utterances = [replace(u, role="background" if u.speaker in dev else "test") for u in training]
    elif any(not utterance.session for utterance in evaluation):
        # An enrolment file joins several recordings, so nobody can say that a test is from another session.
        listing.utterances = training + [
            replace(u, session="", role="test" if u.session else "enrol") for u in evaluation
        ]
        listing.trials = next(iter(found.files("eval/lists/trials.lst", "lists/trials.lst")), None)
        if not any(utterance.session for utterance in evaluation):
            listing.trials = None
    else:
        listing.utterances = training + [replace(u, role="test") for u in evaluation]


def _voxforge(found: Found) -> None:
    """As in Kaldi's recipe, each anonymous submission is a speaker of its own."""
    listing, stated, named = found.listing, dict[str, str](), []
    for utterance in listing.utterances:
        if (submission := utterance.path.rsplit("/", 2)[0]) not in stated:
            stated[submission] = _voxforge_sex(Path(submission))
        speaker = Path(submission).name if utterance.speaker.lower() == "anonymous" else utterance.speaker
        named.append(replace(utterance, speaker=speaker, sex=stated[submission]))
    listing.utterances = agreed_sexes(named)
    if unknown := len({u.speaker for u in named if u.speaker.lower().startswith("anonymous-")}):
        listing.notes.append(f"{unknown:,} anonymous submissions count as a speaker each, though some may share one.")


def _voxforge_sex(submission: Path) -> str:
    """Volunteers wrote these files, in any encoding."""
    text = b"".join(file.read_bytes() for file in submission.glob("etc/[Rr][Ee][Aa][Dd][Mm][Ee]*"))
    stated = re.search(rb"(?i)gender *:[ \t\[]*([a-z]+)", text)
    return SEXES.get(stated[1].decode().lower(), "") if stated else ""


@dataclass(frozen=True)
class Distribution:
    example: str
    pattern: str  # for the end of a path, less its suffix. Its groups are columns, but for `item`
    complete: Callable[[Found], None]  # adds what the corpus's own tables say

    @property
    def ending(self) -> re.Pattern[str]:
        return re.compile(rf"/{self.pattern}(?:\.wav)?\.\w+$", re.IGNORECASE)


DISTRIBUTIONS = {
    "voxceleb": Distribution(
        "id10270/x6uYqmx31kE/00001.wav", r"(?P<speaker>id\d{5})/(?P<session>[^/]+)/(?P<item>\d+)", _voxceleb
    ),
    "timit": Distribution(
        "DR1/FCJF0/SA1.WAV",
        r"(?P<dialect>dr[1-8])/(?P<speaker>(?P<sex>[mf])[a-z]{3}\d)/(?P<item>(?P<task>s[aix])\d+)",
        _one_sitting,
    ),
    "vctk": Distribution(
        "p225/p225_001_mic1.flac", r"(?P<speaker>p[23]\d\d|s5)/(?P=speaker)_(?P<item>\d{3})(?:_mic[12])?", _vctk
    ),
    "cn-celeb": Distribution(
        "id00000/singing-01-001.flac",
        r"(?P<speaker>id\d{5})[/-](?:enroll|(?P<session>(?P<genre>[a-z_]+)-\d+)-(?P<item>\d+))",
        _cn_celeb,
    ),
    "voxforge": Distribution(
        "ana-20080318-lbb/wav/b0019.wav",
        r"(?P<submission>(?P<speaker>[^/]+?)-(?P<session>\d{8})[^/]*)/(?:wav|flac)/(?P<item>[^/]+?)",
        _voxforge,
    ),
}


def read_distributed(name: str, folder: Path, files: Sequence[str], has_background: bool) -> Listing:
    """Ids are paths below the folder, as in a tree. Folders above the speakers, or the tables, give the roles."""
    distribution, listing, below = DISTRIBUTIONS[name], Listing(), len(str(folder).rstrip("/")) + 1
    chosen = _one_copy_each(map(distribution.ending.search, files), below)
    if not chosen:
        raise Refusal(f"{folder}: no path ends as {distribution.example} does. Check the path, or `layout`.")
    above = [match.string[below : max(match.start(), below)] for match in chosen]
    for match, part, utterance in zip(chosen, above, ids_from_paths([m.string[below:] for m in chosen]), strict=True):
        row = {column: value for column, value in match.groupdict("").items() if column not in ("item", "submission")}
        listing.add(match.string, row | {"utterance": utterance, "path": match.string, "role": role_named(part)})
    distribution.complete(Found(listing, _places(folder, set(above)), has_background))
    if len({utterance.role for utterance in listing.utterances}) == 1:  # one part alone is divided by the seeded rule
        listing.utterances = [_without_role(utterance) for utterance in listing.utterances]
    listing.official_roles = True
    return listing


def _without_role(utterance: Utterance) -> Utterance:
    return replace(utterance, role="") if utterance.role else utterance


def _one_copy_each(matches: Iterable[re.Match[str] | None], below: int) -> list[re.Match[str]]:
    """A recording may be there in two formats, or from two microphones, and must not be tested against itself."""

    def rank(match: re.Match[str]) -> int:
        suffix = suffix_of(match.string)
        return PREFERRED.index(suffix) if suffix in PREFERRED else len(PREFERRED)

    first: dict[tuple[object, ...], re.Match[str]] = {}
    for match in sorted(filter(None, matches), key=rank):
        in_name = match.string[match.end("speaker")]  # CN-Celeb's eval/ names its copies speaker-..., not speaker/...
        first.setdefault((match.groups(), in_name, role_named(match.string[below : match.start()]) == "enrol"), match)
    return list(first.values())


def _places(folder: Path, parts: Iterable[str]) -> list[Path]:
    """The folder, those between it and the speakers, and a few above it, each with its `meta/`."""
    between = sorted({folder / step for part in parts for step in (Path(part), *Path(part).parents)})
    return [place for each in (*between, *folder.parents[:LEVELS_ABOVE]) for place in (each, each / "meta")]
