"""The plug-ins that a saved system needs. It names them and never loads them: that is for the user to do."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from locutor.errors import Caveat, Refusal
from locutor.methods.registry import Registration, methods_in, plugin_registrations, registration_of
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
        file = "".join(path.name for path in plugin.source) or "an interactive session"
        return cls(plugin.slot, plugin.name, file, Code(own, frozenset()).digest()[:12])


def plugins_of(system: System) -> list[PluginRecord]:
    found: dict[Registration | None, None] = {}

    def note(method: Method) -> Method:
        found[registration_of(method)] = None
        return method

    system.each_method(note)
    return [PluginRecord.of(each) for each in found if each and not each.is_built_in]


def check_supplied(needed: Sequence[PluginRecord], path: Path) -> None:
    if missing := [each for each in needed if each.name not in methods_in(each.slot)]:
        raise Refusal(
            *(
                f"{path}: this system uses the plug-in `{each.slot}: {each.name}`, from {each.file}. If you trust that "
                f"file, give `--plugin {each.file}`, import it in Python, or install its package."
                for each in missing
            )
        )
    supplied = [PluginRecord.of(each) for each in plugin_registrations()]
    for each in needed:
        if any((x.slot, x.name) == (each.slot, each.name) and x.digest != each.digest for x in supplied):
            text = f"The plug-in `{each.slot}: {each.name}` has been edited since this system was trained with it."
            warnings.warn(f"{text} If it now computes something else, train the system again.", Caveat, stacklevel=1)
