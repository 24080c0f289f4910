"""Making a method's class from a user's plain function or class, and refusing one that could not work."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from pydantic import create_model

from locutor.errors import unknown
from locutor.methods.facts import FRAME_FACTS, SIGNALS
from locutor.methods.plugins.option_types import option_fields
from locutor.methods.plugins.plain import Plain
from locutor.methods.plugins.score_steps import NORM_INPUTS, OF_TESTS, PlainCalibrator, PlainNorm, PlainSelector
from locutor.methods.plugins.steps import ENROLLED, PlainScorer, PlainSpectrum, PlainStep, PlainUbm, fact_named
from locutor.methods.plugins.user_code import MODEL, UserCode
from locutor.methods.slots import Slot
from locutor.methods.step import Method

ADAPTERS: dict[str, type[Plain]] = {
    "spectrum": PlainSpectrum,
    "ubm": PlainUbm,
    "scorer": PlainScorer,
    "norm": PlainNorm,
    "cohort": PlainSelector,
    "calibration": PlainCalibrator,
}
NEVER_FITTED = ("norm", "cohort", "corruption")


def adapted(slot: Slot, name: str, given: Callable[..., Any], facts: Sequence[str], module: str) -> type[Method]:
    """`facts` are those that it gives besides its slot's. The class counts as written in `module`."""
    code, adapter = UserCode(slot.name, name, given), ADAPTERS.get(slot.name, PlainStep)
    title = getattr(given, "__name__", name)
    bases = (adapter,) if issubclass(adapter, slot.base) else (adapter, slot.base)
    template: Any = create_model(title, __base__=bases, __module__=__name__)
    template.model_config.update(allow_inf_nan=True, ser_json_inf_nan="strings")  # as in `limit: float = np.inf`
    for attribute, value in {"user_code": code, **_declarations(slot, adapter, code, facts)}.items():
        setattr(template, attribute, value)
    if fault := next(_faults(template, facts), None):
        raise code.fault(fault)
    about = inspect.getdoc(given) or ""
    about = "" if about.startswith(f"{title}(") else about  # a dataclass without a docstring gets its signature
    return create_model(title, __base__=template, __module__=module, __doc__=about or " ", **option_fields(code))


def _declarations(slot: Slot, adapter: type[Plain], code: UserCode, facts: Sequence[str]) -> dict[str, object]:
    inputs = code.inputs("apply")
    if adapter is PlainNorm:
        return {"blocks": tuple(name for name in ("z", "t", "zt") if name in inputs or "zt" in inputs)}
    if adapter is PlainSelector:
        return {"reads_tests": any(name.startswith(OF_TESTS) for name in inputs)}
    if not slot.gives:
        return {}
    returned = tuple(dict.fromkeys([slot.gives, *facts]))
    gives = (*returned, *getattr(adapter, "gives", ()))
    return {"returned_facts": returned, "gives": gives, "invalidates": slot.invalidates}


def _faults(method: type[Plain], facts: Sequence[str]) -> Iterator[str]:
    code = method.user_code
    learns, inputs = "fit" in code.functions, code.inputs("apply")
    if "apply" not in code.functions and not (learns and code.slot == "ubm"):
        yield "a class needs a method `apply`, and `fit` if it learns"
    if not inputs and not (learns and code.slot == "ubm"):
        yield "its inputs are its parameters without a default, and it has none. Give it one, such as `frames`"
    if learns and code.slot in NEVER_FITTED:
        yield "a method of this slot is never fitted. Remove `fit`"
    if learns and not code.inputs("fit"):
        yield "the parameters of `fit` name what it learns from. Give it one, as in `fit(self, frames)`"
    if code.reads(MODEL) and not learns:
        yield f"the parameter `{MODEL}` receives what `fit` returns, and there is no `fit`"
    if code.reads("observation") or code.reads("background"):
        yield "name each input as a parameter, such as `frames`, or derive the class from locutor.methods.step.Step"
    if facts and code.slot in ADAPTERS and code.slot != "spectrum":
        yield "a method of this slot cannot give further facts"
    for name in code.options():
        if name == "method" or name.startswith("_") or hasattr(method, name):
            yield f"locutor itself uses the name `{name}`. Give that option another name"
    if issubclass(method, PlainNorm):
        yield from (unknown("input", name, NORM_INPUTS) for name in inputs if name not in NORM_INPUTS)
    if issubclass(method, PlainScorer):
        yield from _scorer_faults(method)


def _scorer_faults(scorer: type[PlainScorer]) -> Iterator[str]:
    enrols, code = "enrol" in scorer.user_code.functions, scorer.user_code
    with_enrol = f"write a class whose `enrol` returns a speaker's model, which `apply` takes as `{ENROLLED}`"
    if enrols != (ENROLLED in code.inputs("apply")) or not (enrols or scorer.averaged()):
        yield f"it must read the speaker. Give it a parameter such as `{ENROLLED}_vector`, or {with_enrol}"
    for parameter, name in scorer.averaged().items():
        if fact_named(name) in (*FRAME_FACTS, *SIGNALS):
            yield f"a speaker's model has a fixed size, so there is no `{parameter}`. Instead, {with_enrol}"
