"""Training a system in memory."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from locutor.arrays import Arrays
from locutor.system.chain import Chain, Link, source_facts, split_after
from locutor.system.facts import Observation, label_table, labels_of, model_labels
from locutor.system.normalising import cohort_members
from locutor.system.step import Background
from locutor.system.verifier import Impostors, Verifier
from locutor.system.wiring import Wiring


def fit(wiring: Wiring, background: Sequence[Observation], threads: int = 1) -> Verifier:
    """Fit each step in turn to the background recordings, then build the cohort from them."""
    wiring.check(set.intersection(*(set(labels_of(each)) for each in background)))
    fitted: dict[str, Arrays] = {}

    @cache
    def front_end(links: tuple[Link, ...], wanted: frozenset[str]) -> Sequence[Observation]:
        return list(Chain.prepare(links, fitted).run(background, set(wanted))) if links else background

    def stream(link: Link) -> Iterator[Observation]:
        wanted = link.step.training_inputs()
        for route in wiring.training(link):
            front, back = split_after(route, "select")
            features = front_end(front, frozenset(source_facts(back, wanted)))
            yield from Chain.prepare(back, fitted).run(features, wanted)

    for link in wiring.fitted():
        shared = Chain.prepare([each for each in wiring.shared() if each.place in fitted], fitted).shared
        fitted[link.place] = link.step.fit(Background(partial(stream, link), shared, threads))
    verifier = Verifier(wiring, fitted)
    return replace(verifier, impostors=gather_impostors(verifier, background))


def gather_impostors(verifier: Verifier, background: Sequence[Observation]) -> Impostors:
    norm = verifier.wiring.system.chosen("norm")
    blocks = norm.blocks if norm else ()
    sessions, utterances = cohort_members([(each["label:speaker"], each["label:session"]) for each in background])
    impostors = Impostors()
    if "z" in blocks:
        impostors = replace(impostors, tests=verifier.tests([background[i] for i in utterances], "background"))
    if "t" in blocks:
        seen = list(verifier.enrolments(([background[i] for i in each] for each in sessions.values()), "background"))
        labels = label_table(model_labels([labels_of(each) for each in session]) for session in seen)
        impostors = replace(impostors, models=verifier.models(seen), model_labels=labels)
    if "zt" in blocks:
        impostors = replace(impostors, zt=verifier.raw_scores(impostors.models, impostors.tests))
    return impostors
