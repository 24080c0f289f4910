"""Training a system in memory."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from locutor.arrays import Array, Arrays
from locutor.corpus.protocol.folds import FOLDS, development_folds
from locutor.corpus.protocol.split import Split
from locutor.errors import Caveat, Refusal
from locutor.io.utterance import Utterance
from locutor.methods.facts import Observation, label_table, labels_of, model_labels
from locutor.methods.step import Background, Resources
from locutor.model.portability import entering_facts
from locutor.model.trained import TrainedSystem, wired
from locutor.model.verifier import Impostors, Verifier
from locutor.pipeline.audio_input import load_audio
from locutor.pipeline.chain import Chain, Link, source_facts, split_after
from locutor.pipeline.cohort import cohort_members
from locutor.pipeline.routes import Pipeline
from locutor.pipeline.system import Copy, System
from locutor.scores.calibration import Calibration

SAME_SESSION = "The calibration was trained on same-session trials, so its ratios are likely to be overconfident."


def train_system(system: System, resources: Resources, threads: int = 1) -> TrainedSystem:
    """Train on the resources's background, whose lowest rate is `resources.rate`, and calibrate on its folds."""
    utterances = {each.id: each for each in sorted(resources.background or (), key=lambda each: each.id)}
    calibration = _calibration(system, resources, utterances, threads) if system.chosen("calibration") else None
    return TrainedSystem(system, _members(system, resources, list(utterances.values()), threads), calibration)


def _members(
    system: System, resources: Resources, background: Sequence[Utterance], threads: int
) -> tuple[Verifier, ...]:
    settings = (
        replace(resources, rate=part.working_rate(resources.rate), background=background) for part in system.parts
    )
    pipelines = [wired(system, part, own) for part, own in zip(system.parts, settings, strict=True)]
    facts = {fact for pipeline in pipelines for side in ("enrol", "test") for fact in entering_facts(pipeline, side)}
    heard = [load_audio(each, facts) for each in background]
    return tuple(fit(pipeline, heard, threads) for pipeline in pipelines)


def _calibration(
    system: System, resources: Resources, utterances: Mapping[str, Utterance], threads: int
) -> Calibration:
    """Each fold of the speakers is scored by a system that the other folds trained."""
    folds, same_session = development_folds(list(utterances.values()))
    if not folds:
        raise Refusal(f"calibration needs {2 * FOLDS} background speakers with 2 utterances each. Add speakers.")
    if same_session:
        warnings.warn(SAME_SESSION, Caveat, stacklevel=1)
    method, terms, targets = system.chosen("calibration"), list[Array](), list[Array]()
    copies = system.calibration_copies() or [()]
    for fold in folds:
        members = _members(system, resources, [utterances[each] for each in fold.background], threads)
        terms += _fold_terms(TrainedSystem(system, members), fold, utterances, copies)
        targets += [fold.trials.target] * len(copies)
    return method.fit(np.vstack(terms), np.concatenate(targets))


def _fold_terms(
    trained: TrainedSystem, fold: Split, utterances: Mapping[str, Utterance], copies: Sequence[Copy]
) -> Iterator[Array]:
    """The calibration's inputs for the fold's trials, with the tests under each of the corruptions in turn."""
    speakers = trained.enrol({name: [utterances[each] for each in ids] for name, ids in fold.models.items()})
    trials, method = fold.trials, trained.system.chosen("calibration")
    for copy in copies:
        members = tuple(replace(x, pipeline=replace(x.pipeline, condition={"test": copy})) for x in trained.members)
        corrupted = replace(trained, members=members, saved_digest=trained.digest)
        scores, labels = corrupted.member_scores(speakers, [utterances[each] for each in trials.tests])
        yield method.terms(scores[trials.model_index, trials.test_index], labels, trials.test_index)


def fit(pipeline: Pipeline, background: Sequence[Observation], threads: int = 1) -> Verifier:
    """Fit each step in turn to the background recordings, then build the cohort from them."""
    pipeline.check(set.intersection(*(set(labels_of(each)) for each in background)))
    fitted: dict[str, Arrays] = {}

    @cache
    def front_end(links: tuple[Link, ...], wanted: frozenset[str]) -> Sequence[Observation]:
        return list(Chain.prepare(links, fitted).run(background, set(wanted))) if links else background

    def stream(link: Link) -> Iterator[Observation]:
        wanted = link.step.training_inputs()
        for route in pipeline.training(link):
            front, back = split_after(route, "select")
            features = front_end(front, frozenset(source_facts(back, wanted)))
            yield from Chain.prepare(back, fitted).run(features, wanted)

    for link in pipeline.fitted():
        shared = Chain.prepare([each for each in pipeline.shared() if each.place in fitted], fitted).shared
        fitted[link.place] = link.step.fit(Background(partial(stream, link), shared, threads))
    verifier = Verifier(pipeline, fitted)
    return replace(verifier, impostors=gather_impostors(verifier, background))


def gather_impostors(verifier: Verifier, background: Sequence[Observation]) -> Impostors:
    norm = verifier.pipeline.system.chosen("norm")
    blocks = norm.blocks if norm else ()
    sessions, utterances = cohort_members([(each["label:speaker"], each["label:session"]) for each in background])
    impostors = Impostors()
    if "z" in blocks:
        tests = verifier.tests([background[i] for i in utterances], "background")
        impostors = replace(impostors, tests=tests.copy, test_labels=label_table(map(labels_of, tests)))
    if "t" in blocks:
        seen = list(verifier.enrolments(([background[i] for i in each] for each in sessions.values()), "background"))
        labels = label_table(model_labels([labels_of(each) for each in session]) for session in seen)
        impostors = replace(impostors, models=verifier.models(seen), model_labels=labels)
    if "zt" in blocks:
        impostors = replace(impostors, zt=verifier.raw_scores(impostors.models, impostors.tests()))
    return impostors
