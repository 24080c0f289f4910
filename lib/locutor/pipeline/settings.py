"""Settings as people write them: nested mappings, laid one over another."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from locutor.errors import Refusal, unknown
from locutor.methods.registry import is_none, methods_in
from locutor.methods.slots import SLOTS
from locutor.yaml_text import load_yaml

Settings = Mapping[str, Any]
OF_THE_FUSION = ("fuse", "calibration", "preset")  # keys that never reach a fusion's members


@cache
def presets() -> Mapping[str, Settings]:
    return load_yaml(files("locutor.pipeline").joinpath("presets.yaml").read_bytes(), "presets.yaml")


def merged(earlier: Settings, later: Settings) -> dict[str, Any]:
    """`later` wins, key by key and at any depth. A list starts afresh, and so does another method, except that the
    options of a slot's default method pass on to any method that has them.
    """
    return {**earlier, **{key: _merged_value(key, earlier.get(key), given) for key, given in later.items()}}


def _merged_value(key: str, earlier: Any, later: Any) -> Any:
    default = SLOTS[key].default if key in SLOTS else None
    if key in SLOTS:
        earlier, later = _as_mapping(earlier), _as_mapping(later)
    if not (isinstance(earlier, Mapping) and isinstance(later, Mapping)):
        return later
    before = earlier.get("method", default)
    if (method := later.get("method", before)) == before or before is None:
        return merged(earlier, later)
    passed_on = _options_of(key, method) & _options_of(key, default) if default else set()
    return {**{option: value for option, value in earlier.items() if option in passed_on}, **later}


def layered(*layers: Settings) -> dict[str, Any]:
    """One system's settings. A `preset` lies beneath all the layers.

    A fusion's members differ from the layer that lists them. Any later layer wins over the members too.
    """
    settings: dict[str, Any] = {}
    named = [layer["preset"] for layer in layers if "preset" in layer]
    for layer in (*map(_preset, named[-1:]), *layers):
        if isinstance(members := settings.get("fuse"), list):
            settings["fuse"] = [_overridden(member, settings, layer) for member in members]
        settings = merged({key: x for key, x in settings.items() if key != "augment" or key not in layer}, layer)
    return {key: given for key, given in settings.items() if key != "preset"}


def _overridden(member: Any, common: Settings, layer: Settings) -> Any:
    """A member under a later layer, as far as the member's own methods have the layer's options."""
    if not isinstance(member, Mapping):
        return member
    member, reaching = layered(member), dict[str, Any]()
    for key in (layer.keys() & member.keys()) - set(OF_THE_FUSION):
        given, own = _as_mapping(layer[key]), merged(common, member)[key]
        if key in SLOTS and isinstance(given, Mapping) and "method" not in given:
            options = _options_of(key, own.get("method", SLOTS[key].default)) if isinstance(own, Mapping) else set()
            reaching |= {key: {option: given[option] for option in given.keys() & options}} if options else {}
        else:
            reaching[key] = layer[key]
    return layered(member, reaching)


def _preset(name: object) -> Settings:
    if not isinstance(name, str) or name not in presets():
        raise Refusal(unknown("preset", name, presets()))
    return presets()[name]


def _options_of(slot: str, method: object) -> set[str]:
    methods = methods_in(slot)
    return set(methods[method].model_fields) if isinstance(method, str) and method in methods else set()


def _as_mapping(given: Any) -> Any:
    return {"method": given} if isinstance(given, str) and not is_none(given) else given


def overruled(asked: Settings, final: Settings) -> Iterator[str]:
    """The settings in `asked` that `final`, or a member of its fusion, does not keep."""
    members = final["fuse"] if isinstance(final.get("fuse"), list) and "fuse" not in asked else []
    for key, given in layered({key: asked[key] for key in asked if key != "preset"}).items():
        own = [merged(final, member) for member in members if isinstance(member, Mapping) and key in member]
        for kept in (settings.get(key) for settings in (final, *own * ("preset" not in asked))):
            if isinstance(given, Mapping) and isinstance(kept, Mapping):
                yield from (f"{key}.{option}" for option, value in given.items() if kept.get(option) != value)
            elif kept != given and not (is_none(kept) and is_none(given)):
                yield key
