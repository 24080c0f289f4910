"""A system as people write it: nested mappings, laid one over another."""

from collections.abc import Mapping
from importlib.resources import files
from typing import Any

import yaml

from locutor.errors import Refusal, unknown
from locutor.system.slots import SLOTS, is_none

Settings = Mapping[str, Any]
DEFAULTS: Settings = {name: slot.default for name, slot in SLOTS.items()}


def presets() -> Mapping[str, Settings]:
    return yaml.load(files("locutor.system").joinpath("presets.yaml").read_text(encoding="utf-8"), yaml.BaseLoader)


def layered(*layers: Settings) -> dict[str, Any]:
    """Later layers win. Options merge while the method stays the same; another method, or a list, starts afresh."""
    merged: dict[str, Any] = {}
    for layer in layers:
        if "preset" in layer:
            layer = layered(_preset(layer["preset"]), {key: layer[key] for key in layer if key != "preset"})
        for key, given in layer.items():
            merged[key] = _merge_slot(merged.get(key, DEFAULTS[key]), given) if key in SLOTS else given
    return merged


def _preset(name: object) -> Settings:
    if not isinstance(name, str) or name not in presets():
        raise Refusal(unknown("preset", name, presets()))
    return presets()[name]


def _merge_slot(earlier: Any, later: Any) -> Any:
    earlier, later = ({"method": x} if isinstance(x, str) and not is_none(x) else x for x in (earlier, later))
    if not (isinstance(earlier, Mapping) and isinstance(later, Mapping)):
        return later
    return {**earlier, **later} if later.get("method", earlier.get("method")) == earlier.get("method") else later
