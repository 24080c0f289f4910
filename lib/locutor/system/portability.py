"""What a system asks of recordings from outside its corpus, and which systems ask too much."""

from collections.abc import Iterable

from locutor.errors import Refusal
from locutor.system.chain import Link, source_facts
from locutor.system.facts import is_label
from locutor.system.slots import method_name
from locutor.system.step import Absent
from locutor.system.wiring import Wiring

# Labels that need not be given: what any recording has, and what only seeds an enrolment's simulated channels.
IMPLIED = {
    "test": {"label:id", "label:samples_crc"},
    "enrol": {"label:id", "label:samples_crc", "label:speaker", "label:session"},
}
NOT_PORTABLE = "so it cannot be exported"


def entering_facts(wiring: Wiring, side: str) -> set[str]:
    """What a recording must bring to be enrolled or tested."""
    scorer = wiring.system.scorer
    if side == "enrol":
        return {fact for route in wiring.enrolment() for fact in source_facts(route, scorer.enrolment_inputs())}
    choosers = wiring.system.slots["cohort"] if wiring.system.chosen("norm") else ()
    compared = {label for chooser in choosers if chooser.reads_tests for label in chooser.inputs()}
    return source_facts(wiring.test()[0], scorer.inputs() | compared | wiring.measures)


def needed_labels(wirings: Iterable[Wiring], side: str) -> list[str]:
    """The labels that the audio does not reveal, such as `handset`."""
    facts = {fact for wiring in wirings for fact in entering_facts(wiring, side)} - IMPLIED[side]
    return sorted(fact.removeprefix("label:") for fact in facts if is_label(fact))


def check_portable(wiring: Wiring) -> None:
    """Refuse a system that could not enrol and score new recordings on another machine."""
    try:
        links = {link.place: link for route in (*wiring.enrolment(), *wiring.test()) for link in route}
    except Absent:
        raise Refusal(
            f"this system's `augment.enrol` draws on the corpus's speech or on outside files, {NOT_PORTABLE}. Augment "
            "enrolments with simulations, such as `coloured` or `reverb`. `augment.background` may use any corruption."
        ) from None
    faults = [
        f"`{link.slot}: {method_name(link)}` reads outside files for each recording, {NOT_PORTABLE}. Leave it out."
        for link in links.values()
        if _reads_files(link)
    ]
    if wiring.is_oracle:
        faults.append(f"this is an oracle system: it needs the true noise of each test, {NOT_PORTABLE}.")
    if faults:
        raise Refusal(*dict.fromkeys(faults))


def _reads_files(link: Link) -> bool:
    """Such a step holds the files' signature among its options, so that the recipe notices when they change."""
    return '"signature":' in link.step.model_dump_json()
