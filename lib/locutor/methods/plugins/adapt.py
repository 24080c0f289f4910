"""Making a method's class from a user's plain function or class."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Annotated, Any, get_type_hints

from pydantic import Field, create_model

from locutor.errors import Refusal, unknown
from locutor.methods.facts import declare_fact
from locutor.methods.plugins.plain import Plain, option_parameters
from locutor.methods.plugins.score_steps import OF_TESTS, PlainCalibrator, PlainNorm, PlainSelector
from locutor.methods.plugins.steps import RANDOM, PlainScorer, PlainSpectrum, PlainStep, PlainUbm
from locutor.methods.slots import Slot
from locutor.methods.step import Method
from locutor.scores.normalisation import CohortScores

ADAPTERS: dict[str, type[Plain]] = {
    "spectrum": PlainSpectrum,
    "ubm": PlainUbm,
    "scorer": PlainScorer,
    "norm": PlainNorm,
    "cohort": PlainSelector,
    "calibration": PlainCalibrator,
}
# Settings arrive as text, so an option whose type is not known is a number where it can be one.
UNTYPED = Annotated[int | float | bool | str | None, Field(union_mode="left_to_right")]


def adapted(
    slot: Slot, name: str, plain: Callable[..., Any], gives: Sequence[str], gives_per_frame: Sequence[str]
) -> type[Method]:
    where, adapter = f"the plug-in `{slot.name}: {name}`", ADAPTERS.get(slot.name, PlainStep)
    if not hasattr(plain, "fit" if adapter is PlainUbm else "apply") and inspect.isclass(plain):
        raise Refusal(f"{where}: a class needs a method `apply`, and `fit` if it learns.")
    bases = (adapter,) if issubclass(adapter, slot.base) else (adapter, slot.base)
    template: Any = create_model(plain.__name__, __base__=bases, __module__=__name__)
    template.plain, template.registered_as = staticmethod(plain), (slot.name, name)
    own = [*gives, *gives_per_frame]
    for fact in own:
        declare_fact(fact, per_frame=fact in gives_per_frame, about=f"the fact '{fact}', which a plug-in gives")
    for attribute, value in _declarations(slot, template, own, where).items():
        setattr(template, attribute, value)
    options = _options(plain, template, where)
    about = inspect.getdoc(plain) or "A plug-in."
    return create_model(plain.__name__, __base__=template, __module__=plain.__module__, __doc__=about, **options)


def _declarations(slot: Slot, method: type[Plain], own: Sequence[str], where: str) -> dict[str, object]:
    inputs = method.parameters("apply")
    if issubclass(method, PlainNorm):
        if strangers := set(inputs) - (known := {field.name for field in fields(CohortScores)}):
            raise Refusal(f"{where}: {unknown('input', min(strangers), known)}")
        return {"blocks": ("z", "t", "zt") if "zt" in inputs else tuple(name for name in ("z", "t") if name in inputs)}
    if issubclass(method, PlainSelector):
        return {"reads_tests": any(name.startswith(OF_TESTS) for name in inputs)}
    derived = ["observed", "energy", "framing"] if issubclass(method, PlainSpectrum) else []
    gives = dict.fromkeys([slot.gives, *derived, *own] if slot.gives else [])
    return {"gives": tuple(gives), "invalidates": slot.invalidates}


def _options(plain: Callable[..., Any], method: type[Plain], where: str) -> dict[str, Any]:
    """pydantic's (type, default) for each option. A plug-in that draws random numbers also has a `seed`."""
    hints = get_type_hints(plain.__init__ if inspect.isclass(plain) else plain, include_extras=True)
    draws = any(RANDOM in method.parameters(role) for role in ("apply", "fit", "enrol"))
    options: dict[str, Any] = {"seed": (int, 0)} if draws else {}
    for name, parameter in option_parameters(plain).items():
        if name == "method" or name.startswith("_") or hasattr(method, name):
            raise Refusal(f"{where}: locutor itself uses the name `{name}`. Give that option another name.")
        default = ... if parameter.default is parameter.empty else parameter.default
        options[name] = hints.get(name) or _type_like(default), default
    return options


def _type_like(default: object) -> object:
    if isinstance(default, list | tuple):
        return list[UNTYPED] if isinstance(default, list) else tuple[UNTYPED, ...]
    return UNTYPED if default is None or default is ... or type(default) is int else type(default)
