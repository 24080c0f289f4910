"""A trained system, whole: what `locutor export` saves, the commands load, and the library trains."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from locutor.arrays import Array, Arrays
from locutor.errors import Refusal
from locutor.io.archive import Archive, content_digest, write_archive
from locutor.methods.facts import Observation, label_table
from locutor.methods.score_step import ScoredTrials
from locutor.methods.step import Resources, batches
from locutor.model.plugin_records import PluginRecord, as_saved, check_supplied, plugins_of
from locutor.model.portability import check_portable, entering_facts, needed_labels
from locutor.model.recordings import Labels, Recording, observed
from locutor.model.speakers import Speakers
from locutor.model.verifier import CohortData, Verifier
from locutor.pipeline.routes import Pipeline
from locutor.pipeline.system import System

KIND = "locutor-system"
TEST_BATCH = 128
UNCALIBRATED = "This system is not calibrated: its scores are not log-likelihood ratios, and 0 is no threshold."


@dataclass(frozen=True)
class Scores:
    """Each array is (speakers, recordings)."""

    raw: Array  # before calibration: normalised if the system normalises, and the members' mean in a fusion
    llr: Array | None  # natural log-likelihood ratios, if the system is calibrated


@dataclass(frozen=True)
class TrainedSystem:
    system: System
    members: tuple[Verifier, ...]  # those of a fusion, or the system alone
    calibration: Arrays | None = None
    corpus: str = ""  # a description of the speech that trained it
    notes: tuple[str, ...] = ()  # what a reader of its scores must know
    saved_digest: str = ""

    @cached_property
    def digest(self) -> str:
        """Names this system in the files of its speakers. A loaded system keeps the name that it was saved with."""
        return self.saved_digest or content_digest([self._content(), self._cohorts()])

    def needed_labels(self, side: str) -> list[str]:
        """What must be told of each recording on the side `enrol` or `test`, such as its handset."""
        return needed_labels((member.pipeline for member in self.members), side)

    def enrol(self, speakers: Mapping[str, Sequence[Recording]], labels: Labels | None = None) -> Speakers:
        """A model for each name, from all of its recordings."""
        if not speakers or not all(isinstance(own, list | tuple) and own for own in speakers.values()):
            raise Refusal("enrol: give a list of recordings for each name, as in {'alice': ['a.wav', 'b.wav']}.")

        def heard(name: str) -> list[Observation]:
            own = self._heard(speakers[name], "enrol", labels)
            return [{**each, "label:speaker": each["label:speaker"] or name} for each in own]

        models = tuple(member.enrol(map(heard, speakers)) for member in self.members)
        return Speakers(tuple(speakers), models, self.digest)

    def score(self, speakers: Speakers, recordings: Iterable[Recording], labels: Labels | None = None) -> Scores:
        """Every speaker against every recording."""
        scores, tests = self.member_scores(speakers, recordings, labels)
        if self.calibration is None or not self.system.calibrator:
            return Scores(scores.mean(axis=2), None)
        model_index, test_index = np.indices(shape := scores.shape[:2]).reshape(2, -1)
        trials = ScoredTrials(scores.reshape(-1, len(self.members)), model_index, test_index, {}, tests)
        return Scores(scores.mean(axis=2), self.system.calibrator.apply(trials, self.calibration).reshape(shape))

    def member_scores(
        self, speakers: Speakers, recordings: Iterable[Recording], labels: Labels | None = None
    ) -> tuple[Array, Arrays]:
        """(speakers, recordings, members) scores, and the recordings' labels as the first member measured them."""
        speakers.check(self.digest)
        if isinstance(recordings, str | Path) or not (recordings := list(recordings)):
            raise Refusal("score: give a list of recordings, as in ['unknown.wav'].")
        blocks, rows = [], list[dict[str, Any]]()
        for batch in batches(recordings, TEST_BATCH):
            heard = self._heard(batch, "test", labels)
            scored = [each.score(models, heard) for each, models in zip(self.members, speakers.members, strict=True)]
            blocks.append(np.dstack([scores for scores, _ in scored]))
            rows += [{name: column[i] for name, column in scored[0][1].items()} for i in range(len(batch))]
        scores, tests = np.hstack(blocks), label_table(rows)
        if len(failed := tests["id"][~np.isfinite(scores).all(axis=(0, 2))]):
            raise Refusal(f"{failed[0] or 'a recording'}: its score is not finite. Check that it holds speech.")
        return scores, tests

    def save(self, path: str | Path, replace: bool = False) -> None:
        for member in self.members:
            check_portable(member.pipeline)
        plugins = [vars(each) for each in plugins_of(self.system)]
        about = {"digest": self.digest, "corpus": self.corpus, "notes": self.notes, "plugins": plugins}
        write_archive(Path(path), KIND, {"system": about | self._content(), **self._cohorts()}, replace)

    @classmethod
    def load(cls, path: str | Path) -> "TrainedSystem":
        archive = Archive(Path(path), KIND)
        with archive.reading():
            saved = _current(archive.read("system"), archive.version)
            check_supplied([PluginRecord(**each) for each in saved["plugins"]], Path(path))
            system = System.parse(saved["settings"], f"{path} (from {archive.written_by}): system")
            members = []
            for index, (part, member) in enumerate(zip(system.parts, saved["members"], strict=True)):
                check_portable(pipeline := Pipeline(part, Resources(member["rate"]), {}, system.measures))
                cohort = CohortData(**member["impostors"], tests=cache(partial(archive.read, f"cohort-{index}")))
                members.append(Verifier(pipeline, member["fitted"], cohort))
            about = saved["corpus"], tuple(saved["notes"]), saved["digest"]
            return cls(system, tuple(members), saved["calibration"], *about)

    def _heard(self, recordings: Iterable[Recording], side: str, labels: Labels | None) -> list[Observation]:
        facts = {fact for member in self.members for fact in entering_facts(member.pipeline, side)}
        needed, heard = self.needed_labels(side), [observed(each, facts, labels or {}) for each in recordings]
        for observation in heard:
            if missing := [name for name in needed if observation.get(f"label:{name}", "") == ""]:
                name = observation["label:id"] or "a recording"
                raise Refusal(*(f"{name}: this system needs its {x}. Give --label {x}=VALUE." for x in missing))
        return list(heard)

    def _content(self) -> dict[str, Any]:
        members = [
            {
                "rate": member.pipeline.resources.rate,
                "fitted": member.fitted,
                "impostors": {name: value for name, value in vars(member.cohort).items() if name != "tests"},
            }
            for member in self.members
        ]
        calibration = self.calibration
        return {"settings": as_saved(self.system).settings(), "members": members, "calibration": calibration}

    def _cohorts(self) -> dict[str, Sequence[Observation]]:
        return {f"cohort-{index}": member.cohort.tests() for index, member in enumerate(self.members)}


def _current(saved: dict[str, Any], version: int) -> dict[str, Any]:
    """Format 1 had no plug-ins, and its corruptions from files had an empty option `signature`."""

    def migrated(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: migrated(each) for key, each in value.items() if key != "signature"}
        return list(map(migrated, value)) if isinstance(value, list) else value

    return saved | {"settings": migrated(saved["settings"]), "plugins": []} if version == 1 else saved
