"""The plug-ins that a saved system needs. It names them and never loads them: that is for the user to do."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from locutor.errors import Caveat, Refusal
from locutor.methods.registry import Registration, registered, registration_of
from locutor.methods.step import Method
from locutor.pipeline.system import System
from locutor.sources import PACKAGE, Code, code_of


@dataclass(frozen=True)
class PluginRecord:
    slot: str
    name: str
    file: str  # only its name
    digest: str  # of its source

    @classmethod
    def of(cls, plugin: Registration) -> "PluginRecord":
        own = frozenset(file for file in code_of(plugin.source).files if not file.is_relative_to(PACKAGE))
        return cls(plugin.slot, plugin.name, plugin.file, Code(own, frozenset()).digest()[:12])


def as_saved(system: System) -> System:
    """Without the background's copies that a plug-in corrupted. Their work is done, and nobody should need its file."""
    copies = tuple(copy for copy in system.augment.get("background", ()) if not any(map(_plugin, copy)))
    return replace(system, augment={**system.augment, "background": copies}, members=(*map(as_saved, system.members),))


def plugins_of(system: System) -> list[PluginRecord]:
    found: list[Registration | None] = []
    as_saved(system).each_method(lambda method: found.append(_plugin(method)))
    return [PluginRecord.of(each) for each in dict.fromkeys(found) if each]


def _plugin(method: Method) -> Registration | None:
    return each if (each := registration_of(method)) and not each.is_built_in else None


def check_supplied(needed: Sequence[PluginRecord], path: Path) -> None:
    if missing := [each for each in needed if not registered(each.slot, each.name)]:
        raise Refusal(
            *(
                f"{path}: this system uses the plug-in `{each.slot}: {each.name}`, from {each.file}. If you trust that "
                f"file, give `--plugin {each.file}`, import it in Python, or install its package."
                for each in missing
            )
        )
    for each in needed:
        if (supplied := registered(each.slot, each.name)) and PluginRecord.of(supplied).digest != each.digest:
            text = f"The plug-in `{each.slot}: {each.name}` has been edited since this system was trained with it."
            warnings.warn(f"{text} If it now computes something else, train the system again.", Caveat, stacklevel=1)
