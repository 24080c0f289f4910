"""Every method by slot and name. The built-in methods enter exactly as a user's own do: through `register`."""

import importlib
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from locutor.errors import Refusal, unknown
from locutor.methods.slots import FAMILIES, Slot
from locutor.methods.step import Method
from locutor.sources import source_of

ENTRY_POINTS = "locutor.methods"
Registered = TypeVar("Registered", bound=Callable[..., Any])


@dataclass(frozen=True)
class Registration:
    slot: str
    name: str
    method: type[Method]

    @property
    def is_built_in(self) -> bool:
        return self.method.__module__.startswith(f"{__package__}.")

    @property
    def source(self) -> list[Path]:
        return source_of(self.method.__module__)

    def __str__(self) -> str:
        return f"`{self.slot}: {self.name}`"


_BY_NAME: dict[tuple[str, str], Registration] = {}
_BY_CLASS: dict[type[Method], Registration] = {}


def register(
    slot: str, name: str, *, gives: Sequence[str] = (), gives_per_frame: Sequence[str] = ()
) -> Callable[[Registered], Registered]:
    """Offer a function or a class as the method `name` of a slot. docs/add-a-method.md describes both.

    `gives` and `gives_per_frame` name the further facts that a function or plain class returns in a dictionary.
    """
    if slot not in FAMILIES:
        raise Refusal(f"register: {unknown('slot', slot, FAMILIES)}")

    def add(given: Registered) -> Registered:
        if isinstance(given, type) and issubclass(given, Method):
            method: type[Method] = given
        else:
            # Imported by name, since the adapters themselves use the registry.
            adapters = importlib.import_module(f"{__package__}.plugins.adapt")
            method = adapters.adapted(FAMILIES[slot], name, given, gives, gives_per_frame)
        _add(Registration(slot, name, method))
        return given

    return add


def _add(new: Registration) -> None:
    if not issubclass(new.method, base := FAMILIES[new.slot].base):
        raise Refusal(f"{new}: a method of this slot derives from {base.__module__}.{base.__name__}.")
    if is_none(new.name) or not new.name:
        raise Refusal(f"{new}: `none` leaves a slot empty. Choose another name.")
    taken = _BY_NAME.get((new.slot, new.name)) if new.is_built_in else _all().get((new.slot, new.name))
    if taken and taken.source != new.source:  # a file that is run again replaces its own methods
        owner = "a built-in method" if taken.is_built_in else f"a method in {''.join(map(str, taken.source))}"
        raise Refusal(f"{new}: {owner} has this name already. Choose another.")
    _BY_NAME[new.slot, new.name] = _BY_CLASS[new.method] = new


@cache
def _import_built_ins() -> None:
    for module in pkgutil.walk_packages([str(Path(__file__).parent)], f"{__package__}."):
        if ".plugins" not in module.name:
            importlib.import_module(module.name)


def _all() -> Mapping[tuple[str, str], Registration]:
    _import_built_ins()
    return _BY_NAME


@cache
def _import_installed() -> None:
    from importlib.metadata import entry_points

    for entry_point in entry_points(group=ENTRY_POINTS):
        entry_point.load()


def methods_in(slot: str) -> dict[str, type[Method]]:
    """The slot's default first, then the other built-in methods, then the plug-ins."""
    _import_installed()
    found = [each for each in _all().values() if each.slot == slot]
    found.sort(key=lambda each: (each.name != FAMILIES[slot].default, not each.is_built_in, each.method.__module__))
    return {each.name: each.method for each in found}


def registration_of(method: Method) -> Registration | None:
    """None for a fixed step, which fills no slot."""
    return _BY_CLASS.get(type(method))


def plugin_registrations() -> list[Registration]:
    return [each for each in _BY_NAME.values() if not each.is_built_in]


def name_of(method: Method) -> str:
    return _BY_CLASS[type(method)].name


def is_none(given: object) -> bool:
    return given is None or given == "none"


def parse_methods(slot: Slot, given: object, where: str) -> tuple[Any, ...]:
    """The methods in `given`: none, a name, `{method: name, option: value}`, or a list of those."""
    entries = [] if is_none(given) else given if isinstance(given, list | tuple) else [given]
    if len(entries) > 1 and not slot.many:
        raise Refusal(f"{where}: this takes one method, not a list of {len(entries)}.")
    return tuple(_parse_method(slot, entry, where) for entry in entries)


def _parse_method(slot: Slot, entry: object, where: str) -> Method:
    options = dict(entry) if isinstance(entry, Mapping) else {"method": entry}
    name, methods = options.pop("method", slot.default), methods_in(slot.name)
    if name is None:
        raise Refusal(f"{where}: name a `method`. Choose from: {', '.join(methods)}.")
    if not isinstance(name, str) or name not in methods:
        raise Refusal(f"{where}: {unknown('method', name, methods)}")
    return methods[name].parse(options, where)


def spelt_out(method: Method) -> dict[str, Any]:
    """What `parse_methods` reads back as this method, with every option stated."""
    return {"method": name_of(method), **method.model_dump(mode="json")}
