"""The library's front door. `import locutor` offers these names, and imports this module when one is first used."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from locutor.arrays import Array
from locutor.corpus.load import load_corpus
from locutor.corpus.protocol.build import make_protocol
from locutor.corpus.protocol.folds import development_folds
from locutor.corpus.protocol.split import Split
from locutor.corpus.settings import CorpusSettings
from locutor.engine.graph import Graph
from locutor.engine.in_memory import run_in_memory
from locutor.engine.sets import protocol_sets
from locutor.engine.system_stages import Planner
from locutor.errors import Caveat, Refusal
from locutor.io.utterance import Utterance
from locutor.methods.registry import register
from locutor.metrics.cllr import cllr, min_cllr
from locutor.metrics.detection import actual_dcf, eer, min_dcf
from locutor.metrics.trials import Trials
from locutor.model.decisions import Decision
from locutor.model.speakers import Speakers
from locutor.model.trained import Scores, TrainedSystem
from locutor.model.training import Training
from locutor.pipeline.idle import check_idle, slots_in_use, slots_set
from locutor.pipeline.settings import layered
from locutor.pipeline.sizing import corpus_defaults
from locutor.pipeline.system import System

__all__ = [
    "Caveat",
    "Decision",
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
    "register",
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
    synthetic: bool = False

    def classes(self, scores: Array) -> tuple[Array, Array]:
        """The target trials' scores and the non-target trials', from (enrolments, tests) scores."""
        listed = scores[self.trials.model_index, self.trials.test_index]
        return listed[self.trials.target], listed[~self.trials.target]


def read_corpus(corpus: str | Path = "sample", **settings: Any) -> Speech:
    """`settings` are the config's keys for the speech, such as `trials`. It keeps its findings under `exp/`."""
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
        synthetic=loaded.synthetic,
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
    settings = {"preset": system} if isinstance(system, str) else system or {}
    enrolled = (each for own in speech.enrolments.values() for each in own)
    utterances = {each.id: each for each in (*speech.background, *enrolled, *speech.tests)}
    defaults = corpus_defaults(utterances.values(), speech.synthetic)
    parsed = System.parse(layered(defaults.beneath([settings]), settings))
    used = slots_in_use(parsed)
    notes = check_idle(("system", slot) for slot in sorted(slots_set(settings) - used))
    notes += defaults.cautions([settings]) if "ubm" in used else []

    graph, (folds, same_session) = Graph(), development_folds(sorted(speech.background, key=lambda each: each.id))
    sets = protocol_sets(graph, utterances, Split.of(speech.background, speech.enrolments, speech.trials), folds)
    training = Training.plan(Planner(graph, sets, same_session, noises, impulse_responses), parsed, {})
    trained = training.packed(run_in_memory(graph, training.targets(), threads), speech.description, speech.synthetic)
    for note in (*notes, *trained.notes):
        warnings.warn(note, Caveat, stacklevel=2)
    return replace(trained, own_speech=frozenset(each.digest for each in utterances.values() if each.digest))
