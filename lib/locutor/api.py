"""The library's front door. `import locutor` offers these names, and imports this module when one is first used."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from locutor.arrays import Array
from locutor.corpus.load import load_corpus
from locutor.corpus.protocol.build import make_protocol
from locutor.corpus.settings import CorpusSettings
from locutor.errors import Caveat, Refusal
from locutor.io.utterance import Utterance
from locutor.methods.step import Resources, Unavailable
from locutor.metrics.cllr import cllr, min_cllr
from locutor.metrics.detection import actual_dcf, eer, min_dcf
from locutor.metrics.trials import Trials
from locutor.model.speakers import Speakers
from locutor.model.trained import Scores, TrainedSystem
from locutor.model.training import train_system
from locutor.pipeline.settings import layered
from locutor.pipeline.system import System

__all__ = [
    "Caveat",
    "Refusal",
    "Scores",
    "Speakers",
    "Speech",
    "TrainedSystem",
    "actual_dcf",
    "cllr",
    "eer",
    "min_cllr",
    "min_dcf",
    "read_corpus",
    "train",
]


@dataclass(frozen=True)
class Speech:
    """A corpus, checked and divided as the recipe divides it."""

    background: Sequence[Utterance]
    enrolments: Mapping[str, Sequence[Utterance]]  # in the order of `trials.models`
    tests: Sequence[Utterance]  # in the order of `trials.tests`
    trials: Trials
    description: str
    notes: tuple[str, ...]  # how the trials came about, and what makes them optimistic
    preset: Mapping[str, Any]  # system settings that suit it

    def classes(self, scores: Array) -> tuple[Array, Array]:
        """The target trials' scores and the non-target trials', from (enrolments, tests) scores."""
        listed = scores[self.trials.model_index, self.trials.test_index]
        return listed[self.trials.target], listed[~self.trials.target]


def read_corpus(corpus: str | Path = "sample", **settings: Any) -> Speech:
    """`settings` are the config's keys for the speech, such as `trials`. It keeps files under `data/` and `exp/`."""
    given = {key: str(value) if isinstance(value, Path) else value for key, value in settings.items()}
    options = CorpusSettings.parse({"corpus": str(corpus), **given}, "")
    loaded = load_corpus(options, Path("data"), Path("exp/corpus"))
    protocol = make_protocol(loaded, options, loaded.selections.get("evaluate"))
    split, utterances = protocol.evaluation, loaded.utterances
    return Speech(
        background=[utterances[each] for each in split.background],
        enrolments={name: [utterances[each] for each in ids] for name, ids in split.models.items()},
        tests=[utterances[each] for each in split.trials.tests],
        trials=split.trials,
        description=loaded.description,
        notes=(*loaded.notes, *protocol.notes),
        preset=loaded.preset,
    )


def train(
    speech: Speech,
    system: Mapping[str, Any] | str | None = None,
    *,
    noises: str | None = None,
    impulse_responses: str | None = None,
    threads: int = 1,
) -> TrainedSystem:
    """Train a system, given as a config's `system` or a preset's name, on the background speech alone."""
    parsed = System.parse(layered(speech.preset, {"preset": system} if isinstance(system, str) else system or {}))
    enrolled = (each for own in speech.enrolments.values() for each in own)
    rate = min(each.rate for each in (*speech.background, *enrolled, *speech.tests))
    try:
        trained = train_system(parsed, Resources(rate, speech.background, noises, impulse_responses), threads)
    except Unavailable as absence:
        raise Refusal(str(absence)) from None
    return replace(trained, corpus=speech.description)
