"""Every method by slot and name. The built-in methods enter exactly as a user's own do: through `register`."""

import importlib
import pkgutil
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any, TypeVar

from locutor.errors import Refusal, unknown
from locutor.files import signature
from locutor.methods.facts import declare_fact
from locutor.methods.plugins.contract import contract_faults, declared_facts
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
    version: str  # the signature of the file that registered it
    line: int

    @property
    def is_built_in(self) -> bool:
        return self.method.__module__.startswith(f"{__package__}.")

    @property
    def source(self) -> list[Path]:
        return source_of(self.method.__module__)

    @property
    def file(self) -> str:
        return self.source[0].name if self.source else "an interactive session"

    def replaces(self, earlier: "Registration") -> bool:
        """A file or a notebook that is run again replaces its own methods. Two places in one file clash."""
        twice = self.source and self.version == earlier.version and self.line != earlier.line
        return self.source == earlier.source and not twice

    def __str__(self) -> str:
        return f"`{self.slot}: {self.name}`"


_BY_NAME: dict[tuple[str, str], Registration] = {}
_BY_CLASS: dict[type[Method], Registration] = {}


def register(
    slot: str, name: str, *, gives: Sequence[str] = (), gives_per_frame: Sequence[str] = (), labels: Sequence[str] = ()
) -> Callable[[Registered], Registered]:
    """Offer a function or a class as the method `name` of a slot. docs/add-a-method.md describes both.

    The keywords name what it gives besides its slot's own fact: facts of the utterance, facts with a row for each
    frame, and labels, which are single numbers or words.
    """
    if slot not in FAMILIES:
        raise Refusal(f"register: {unknown('slot', slot, FAMILIES)}")
    if any(isinstance(names, str) for names in (gives, gives_per_frame, labels)):
        raise Refusal(f"register: give the facts of `{slot}: {name}` as lists, such as gives=['pitch'].")
    caller = sys._getframe(1)
    place = signature(caller.f_code.co_filename), caller.f_lineno

    def add(given: Registered) -> Registered:
        if isinstance(given, type) and (known := _BY_CLASS.get(given)):
            raise Refusal(f"`{slot}: {name}`: this class is {known} already. Register a subclass of it.")
        facts = [*gives, *gives_per_frame, *(f"label:{label}" for label in labels)]
        if isinstance(given, type) and issubclass(given, Method):
            method: type[Method] = given
        else:
            # Imported by name, since the adapters themselves use the registry.
            adapters = importlib.import_module(f"{__package__}.plugins.adapt")
            method = adapters.adapted(FAMILIES[slot], name, given, facts, _home(given, caller))
        _admit(new := Registration(slot, name, method, *place), facts, gives_per_frame)
        _BY_NAME[slot, name] = _BY_CLASS[method] = new
        return given

    return add


def _home(given: object, caller: FrameType) -> str:
    """The module that wrote a function, or the one that registers a function which it has imported."""
    running = [frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(caller)]
    return given.__module__ if given.__module__ in running else running[0]


def _admit(new: Registration, facts: Sequence[str], per_frame: Sequence[str]) -> None:
    """Refuse a method that cannot be registered, and add the facts of one that can to the vocabulary."""
    if is_none(new.name) or not new.name:
        raise Refusal(f"{new}: `none` leaves a slot empty. Choose another name.")
    # While the built-in methods are being imported, only those met so far can be asked.
    taken = (_BY_NAME if new.is_built_in else _all()).get((new.slot, new.name))
    if taken and not new.replaces(taken):
        owner = "a built-in method" if taken.is_built_in else f"a method in {taken.file} (line {taken.line})"
        raise Refusal(f"{new}: {owner} has this name already. Choose another.")
    if fault := next(contract_faults(new.method, FAMILIES[new.slot], facts, per_frame), None):
        raise Refusal(f"{new}: {fault}.")
    for fact in declared_facts(new.method):
        declare_fact(fact, fact in per_frame, f"the fact '{fact}', which a plug-in gives")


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
        try:
            entry_point.load()
        except Exception as error:
            package = entry_point.dist.name if entry_point.dist else entry_point.value
            raise ImportError(f"The installed plug-in `{package}` failed. Mend it, or uninstall it.") from error


def methods_in(slot: str) -> dict[str, type[Method]]:
    """The slot's default first, then the other built-in methods, then the plug-ins."""
    _import_installed()
    found = [each for each in _all().values() if each.slot == slot]
    found.sort(key=lambda each: (each.name != FAMILIES[slot].default, not each.is_built_in, each.method.__module__))
    return {each.name: each.method for each in found}


def registered(slot: str, name: str) -> Registration | None:
    _import_installed()
    return _all().get((slot, name))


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
