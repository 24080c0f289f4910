"""Every slot, method and option in words, from the tables that the planner reads."""

import inspect
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from locutor.errors import Refusal, unknown
from locutor.methods.registry import methods_in, registered
from locutor.methods.slots import FAMILIES, Slot
from locutor.options import Options

SET_BY_PLANNER = "set while planning"  # how the description of such an option begins


@dataclass(frozen=True)
class Option:
    name: str
    default: str | None  # as it is written in YAML; None where the option is required
    about: str


@dataclass(frozen=True)
class MethodEntry:
    name: str
    about: str
    options: tuple[Option, ...]


def catalogue(wanted: str | None = None) -> Iterator[tuple[Slot, list[MethodEntry]]]:
    """Each slot with its methods: all, those of the slot named `wanted`, and any method of that name."""
    names = {*FAMILIES, *(name for slot in FAMILIES for name in methods_in(slot))}
    if wanted is not None and wanted not in names:
        raise Refusal(unknown("slot or method", wanted, names).split("Choose from")[0] + "`locutor methods` lists all.")
    for slot in FAMILIES.values():
        if methods := [
            _method(slot, name, x) for name, x in methods_in(slot.name).items() if wanted in (None, slot.name, name)
        ]:
            yield slot, methods


def describe_slot(slot: Slot) -> str:
    return (
        f"{slot.about[0].upper()}{slot.about[1:]}. Default: `{slot.default or 'none'}`." + " Takes a list." * slot.many
    )


def _method(slot: Slot, name: str, method: type[Options]) -> MethodEntry:
    fields = {key: x for key, x in method.model_fields.items() if not (x.description or "").startswith(SET_BY_PLANNER)}
    about = (inspect.getdoc(method) or "").partition("\n")[0]
    if (origin := registered(slot.name, name)) and not origin.is_built_in:
        about = f"{about} (from {origin.file})".strip()
    return MethodEntry(name, about, tuple(map(_option, fields, fields.values())))


def _option(name: str, field: FieldInfo) -> Option:
    about = [field.description] if field.description else []
    if get_origin(field.annotation) is Literal:
        about.append(f"one of {', '.join(map(_written, get_args(field.annotation)))}")
    default = None if field.is_required() else _written(field.get_default(call_default_factory=True))
    return Option(name, default, "; ".join(about))


def _written(value: Any) -> str:
    if isinstance(value, Mapping | Options):
        return "{" + ", ".join(f"{key}: {_written(each)}" for key, each in dict(value).items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_written, value))}]"
    if isinstance(value, Enum | Path):
        return _written(value.value) if isinstance(value, Enum) else str(value)
    return value if isinstance(value, str) and value else json.dumps(value, default=str)
