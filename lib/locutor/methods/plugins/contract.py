"""The mistakes in a method's declarations that would otherwise show late, or never."""

from collections.abc import Iterator, Sequence

from locutor.methods.facts import DESCRIPTIONS, FRAME_FACTS
from locutor.methods.slots import Slot
from locutor.methods.step import Method, Step


def contract_faults(method: type[Method], slot: Slot, facts: Sequence[str], per_frame: Sequence[str]) -> Iterator[str]:
    """`facts` are those that were named in `register`, and `per_frame` those of them with a row for each frame."""
    if not issubclass(method, slot.base):
        yield f"a method of this slot derives from {slot.base.__module__}.{slot.base.__name__}"
    for fact in facts:
        if fact in DESCRIPTIONS and (fact in FRAME_FACTS) != (fact in per_frame):
            keyword = "gives_per_frame" if fact in FRAME_FACTS else "gives"
            yield f"`{fact}` is a fact already. Name it under `{keyword}`, or choose another name"
    if issubclass(method, Step):
        yield from _step_faults(method, [*filter(None, [slot.gives]), *facts])


def _step_faults(step: type[Step], facts: Sequence[str]) -> Iterator[str]:
    for key in ("needs", "gives", "alters", "invalidates", "learns_from"):
        if key in step.model_fields or not isinstance(getattr(step, key), tuple | property):
            yield f"write `{key}` as a tuple with no annotation, such as `{key} = ('frames',)`"
    if isinstance(step.gives, tuple) and (missing := [x for x in facts if x not in declared_facts(step)]):
        yield f"its class must declare what it gives. Write `gives = {(*step.gives, *missing)}`"
    learns = step.learns_from or step.training_inputs is not Step.training_inputs
    if "fit" in vars(step) and not learns:
        yield "`fit` is called only if the class says what it reads, as in `learns_from = ('frames',)`"


def declared_facts(method: type[Method]) -> list[str]:
    """What it gives or alters, as far as that does not depend on its options."""
    declared = (getattr(method, key, ()) for key in ("gives", "alters"))
    return [fact for facts in declared if isinstance(facts, tuple) for fact in facts]
