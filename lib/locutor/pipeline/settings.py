"""A system as people write it: nested mappings, laid one over another."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from locutor.errors import Refusal, unknown
from locutor.methods.slots import SLOTS, Slot, is_none
from locutor.yaml_text import load_yaml

Settings = Mapping[str, Any]


@cache
def presets() -> Mapping[str, Settings]:
    return load_yaml(files("locutor.pipeline").joinpath("presets.yaml").read_bytes(), "presets.yaml")


def layered(*layers: Settings) -> dict[str, Any]:
    """Later layers win, option by option. A list starts afresh, and so does another method, except that the options
    of a slot's default method pass on to any method that has them. A `preset` lies beneath all the layers.
    """
    merged: dict[str, Any] = {}
    named = [layer["preset"] for layer in layers if "preset" in layer]
    for layer in (*map(_preset, named[-1:]), *layers):
        for key, given in layer.items():
            merged[key] = _merge_slot(SLOTS[key], merged.get(key, {}), given) if key in SLOTS else given
    return {key: given for key, given in merged.items() if key != "preset"}


def _preset(name: object) -> Settings:
    if not isinstance(name, str) or name not in presets():
        raise Refusal(unknown("preset", name, presets()))
    return presets()[name]


def _merge_slot(slot: Slot, earlier: Any, later: Any) -> Any:
    earlier, later = _spelt_out(earlier), _spelt_out(later)
    if not (isinstance(earlier, Mapping) and isinstance(later, Mapping)):
        return later
    before = earlier.get("method", slot.default)
    if (method := later.get("method", before)) == before:
        return {**earlier, **later}
    fields = set()
    if slot.default and isinstance(method, str) and method in slot.methods:
        fields = slot.methods[method].model_fields.keys() & slot.methods[slot.default].model_fields.keys()
    return {**{key: value for key, value in earlier.items() if key in fields}, **later}


def _spelt_out(given: Any) -> Any:
    return {"method": given} if isinstance(given, str) and not is_none(given) else given


def overruled(asked: Settings, final: Settings) -> Iterator[str]:
    """The settings in `asked` that `final` does not keep."""
    for key, given in layered({key: asked[key] for key in asked if key != "preset"}).items():
        kept = final.get(key)
        if isinstance(given, Mapping) and isinstance(kept, Mapping):
            yield from (f"{key}.{option}" for option, value in given.items() if kept.get(option) != value)
        elif kept != given and not (is_none(kept) and is_none(given)):
            yield key
