"""The library's front door. `import locutor` offers these names, and imports this module when one is first used."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from locutor.corpus.protocol.folds import development_folds
from locutor.corpus.protocol.split import Split
from locutor.corpus.speech import Speech, read_corpus
from locutor.engine.graph import Graph
from locutor.engine.in_memory import run_in_memory
from locutor.engine.sets import protocol_sets
from locutor.engine.system_stages import Planner
from locutor.errors import Caveat, Refusal
from locutor.methods.registry import register
from locutor.metrics.cllr import cllr, min_cllr
from locutor.metrics.detection import actual_dcf, eer, min_dcf
from locutor.model.decisions import Decision
from locutor.model.matching import Match, match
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
    "Match",
    "Refusal",
    "Scores",
    "Speakers",
    "Speech",
    "TrainedSystem",
    "actual_dcf",
    "cllr",
    "eer",
    "match",
    "min_cllr",
    "min_dcf",
    "read_corpus",
    "register",
    "train",
]


def train(
    speech: Speech,
    system: Mapping[str, Any] | str | None = None,
    *,
    noises: str | None = None,
    impulse_responses: str | None = None,
    model: str | None = None,
    threads: int = 1,
) -> TrainedSystem:
    """Train a system, given as a config's `system` or a preset's name, on the background speech alone."""
    settings = {"preset": system} if isinstance(system, str) else system or {}
    utterances = speech.utterances()
    defaults = corpus_defaults(utterances.values(), speech.synthetic)
    parsed = System.parse(layered(defaults.beneath([settings]), settings))
    used = slots_in_use(parsed)
    notes = check_idle(("system", slot) for slot in sorted(slots_set(settings) - used))
    notes += defaults.cautions([settings]) if "ubm" in used else []

    graph, (folds, same_session) = Graph(), development_folds(sorted(speech.background, key=lambda each: each.id))
    sets = protocol_sets(graph, utterances, Split.of(speech.background, speech.enrolments, speech.trials), folds)
    training = Training.plan(Planner(graph, sets, same_session, noises, impulse_responses, model), parsed, {})
    trained = training.packed(run_in_memory(graph, training.targets(), threads), speech.description, speech.synthetic)
    for note in (*notes, *trained.notes):
        warnings.warn(note, Caveat, stacklevel=2)
    return replace(trained, own_speech=frozenset(each.digest for each in utterances.values() if each.digest))
