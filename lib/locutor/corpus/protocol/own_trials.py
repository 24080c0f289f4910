"""The user's own trials and enrolments, joined to the corpus by id."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from locutor.corpus.protocol.split import Models, pair
from locutor.errors import Refusal
from locutor.io.audio import SUFFIXES
from locutor.io.trial_lists import read_enrolment, read_trial_list
from locutor.io.utterance import Utterance, grouped
from locutor.metrics.trials import Trials


@dataclass(frozen=True)
class ListedTrials:
    models: Models
    tests: Sequence[Utterance]
    trials: Trials
    disputed: int  # trials whose label disagrees with the corpus's speakers


class Directory:
    """Finds an utterance by its id or, as VoxCeleb's and ALIZE's lists do, by the end of its path."""

    def __init__(self, utterances: Iterable[Utterance], dropped: Collection[str] = ()) -> None:
        self.by_id = {utterance.id: utterance for utterance in utterances}
        self.dropped = dropped

    @cached_property
    def by_ending(self) -> Mapping[str, Utterance | None]:
        """An ending that two utterances share finds neither."""
        endings: dict[str, Utterance | None] = {}
        for utterance in self.by_id.values():
            parts = _bare(utterance.path).split("/")
            for ending in {"/".join(parts[-depth:]) for depth in (1, 2, 3, 4, len(parts))}:
                endings[ending] = None if ending in endings else utterance
        return endings

    def find(self, name: str) -> Utterance | None:
        if name in self.by_id:
            return self.by_id[name]
        bare = _bare(name)
        return self.by_id.get(bare) or self.by_id.get(bare.replace("/", "-")) or self.by_ending.get(bare)

    def unmatched(self, path: Path, what: str, names: Sequence[str]) -> list[str]:
        """One fault for all the names that match nothing, with an example from each side."""
        if not names:
            return []
        hint = " Some may be among the recordings dropped as bad audio." if self.dropped else ""
        return [
            f"{path}: {len(names):,} {what} match nothing in the corpus, such as '{names[0]}'. The corpus has ids such "
            f"as '{min(self.by_id, default='')}'.{hint} A list is never shortened, so correct it or the corpus."
        ]


def _bare(name: str) -> str:
    name = unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./")
    stem, dot, suffix = name.rpartition(".")
    return stem if dot + suffix.lower() in SUFFIXES else name


def join_enrolment(path: Path, directory: Directory) -> Models:
    listed = read_enrolment(path)
    names = sorted({name for own in listed.values() for name in own})
    faults = directory.unmatched(path, "utterances", [name for name in names if not directory.find(name)])
    models = {model: [u for name in own if (u := directory.find(name))] for model, own in listed.items()}
    faults += [
        f"{path}: model '{model}' is enrolled on speakers {', '.join(speakers)}. Give each model one speaker."
        for model, own in models.items()
        if len(speakers := grouped(own, "speaker")) > 1
    ]
    if faults:
        raise Refusal(*faults)
    return models


def join_trials(path: Path, directory: Directory, enrolments: Models) -> ListedTrials:
    listed = read_trial_list(path)
    tests = [utterance for name in listed.tests if (utterance := directory.find(name))]
    models = _models(listed.models, directory, enrolments, {test.id for test in tests})
    faults = directory.unmatched(path, "test ids", [name for name in listed.tests if not directory.find(name)])
    faults += directory.unmatched(path, "model ids", [name for name in listed.models if name not in models])
    faults += [
        f"{path}: every utterance of speaker '{name}' is a test, so enrolling any would be a leak. Give `enrolment`."
        for name, own in models.items()
        if not own
    ]
    if len({test.id for test in tests}) < len(tests):
        faults.append(f"{path}: it names one test in two ways, such as with and without a suffix. Use one of them.")
    if faults:
        raise Refusal(*faults)
    by_speaker = pair(models, tests, listed.model_index, listed.test_index)
    trials = by_speaker if listed.target is None else replace(by_speaker, target=listed.target)
    if trials.target.all() or not trials.target.any():
        absent = "non-target" if trials.target.any() else "target"
        raise Refusal(f"{path}: it has no {absent} trials. Error rates need both kinds.")
    return ListedTrials(models, tests, trials, int((trials.target != by_speaker.target).sum()))


def _models(names: Sequence[str], directory: Directory, enrolments: Models, tested: set[str]) -> Models:
    """A model is an entry of the enrolment list, else a speaker, else an utterance."""
    speakers, models = grouped(directory.by_id.values(), "speaker"), {}
    for name in names:
        own = speakers.get(name, [])
        if name in enrolments:
            models[name] = enrolments[name]
        elif len(own) > 1 or (own and not directory.find(name)):
            models[name] = [u for u in own if u.role == "enrol"] or [u for u in own if u.id not in tested]
        elif utterance := directory.find(name):
            models[name] = [utterance]
    return models
