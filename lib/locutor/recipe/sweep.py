"""Varying a system's settings, as far as they affect it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from locutor.errors import Refusal, unknown
from locutor.methods.registry import methods_in
from locutor.methods.slots import FAMILIES, SLOTS
from locutor.methods.step import Resources
from locutor.pipeline.routes import Pipeline
from locutor.pipeline.settings import Settings, layered
from locutor.pipeline.system import Copy, System

WHOLE = ("rate", "augment", "preset")  # settings that are swept as a whole, like a slot's method
Point = tuple[dict[str, Any], System, Mapping[str, Copy]]


def check_factors(sweep: Mapping[str, Sequence[Any]]) -> None:
    """Refuse a factor that no method has."""
    valid = {*WHOLE, *SLOTS, *(f"{slot}.method" for slot in SLOTS)}
    valid |= {f"{s}.{key}" for s in FAMILIES for m in methods_in(s).values() for key in m.model_fields}
    for factor in sweep:
        if factor not in valid:
            family = [each for each in valid if each.startswith(factor.split(".")[0] + ".")]
            raise Refusal(f"sweep: {unknown('setting', factor, family or {each.split('.')[0] for each in valid})}")


def points(
    settings: Settings, condition: Mapping[str, Copy], sweep: Mapping[str, Sequence[Any]], where: str
) -> Iterator[Point]:
    """Each distinct variant, with the factors that tell it apart. Methods are chosen first, then their options."""
    whole = {factor: values for factor, values in sweep.items() if factor.partition(".")[2] in ("", "method")}
    options = {factor: values for factor, values in sweep.items() if factor not in whole}

    def system_at(point: Mapping[str, Any]) -> System:
        return System.parse(layered(settings, *({f.split(".")[0]: value} for f, value in point.items())), where)

    def matters(factor: str) -> bool:
        slot = factor.split(".")[0]
        return slot in WHOLE or any(_in_use(system_at({factor: value}), slot) for value in whole[factor])

    for methods in _product(whole, matters):
        system = system_at(methods)
        for point in _product(options, lambda factor, system=system: _has_option(system, condition, factor)):  # type: ignore[misc]
            yield {**methods, **point}, *_with_options(system, condition, point)


def _product(sweep: Mapping[str, Sequence[Any]], matters: Callable[[str], bool]) -> Iterator[dict[str, Any]]:
    factors = list(filter(matters, sweep))
    distinct = ({repr(value): value for value in sweep[factor]}.values() for factor in factors)
    return (dict(zip(factors, values, strict=True)) for values in product(*distinct))


def _in_use(system: System, slot: str) -> list[Any]:
    """The methods in `slot` that the system really runs."""
    if slot == "calibration":
        return list(system.slots[slot])
    return [
        method
        for part in system.parts
        if slot in Pipeline(part, Resources(0)).slots_in_use()
        for method in part.slots[slot]
    ]


def _has_option(system: System, condition: Mapping[str, Copy], factor: str) -> bool:
    slot, option = factor.split(".")
    methods = (
        [step for steps in condition.values() for step in steps] if slot == "corruption" else _in_use(system, slot)
    )
    return any(option in type(method).model_fields for method in methods)


def _with_options(
    system: System, condition: Mapping[str, Copy], point: Mapping[str, Any]
) -> tuple[System, Mapping[str, Copy]]:
    def changed(method: Any, slots: Sequence[str]) -> Any:
        for factor, value in point.items():
            slot, option = factor.split(".")
            if slot in slots and type(method) in methods_in(slot).values() and option in type(method).model_fields:
                method = type(method).parse({**method.model_dump(), option: value}, f"sweep.{slot}")
        return method

    corrupted = {role: tuple(changed(step, ["corruption"]) for step in steps) for role, steps in condition.items()}
    return system.each_method(lambda method: changed(method, list(SLOTS))), corrupted
