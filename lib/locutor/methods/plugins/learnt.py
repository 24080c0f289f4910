"""What a plain class has learnt, as named arrays, so that the cache and a saved system hold no code."""

import json
import pickle
from typing import Any

import numpy as np

from locutor.arrays import Array, Arrays
from locutor.gmm.mixture import Mixture

LAYOUT = "layout"  # the array whose text says how the others nest


class NotData(Exception):
    """A value that is not made of arrays, numbers and text."""


def snapshot(instance: object) -> dict[str, bytes]:
    return {name: _state(value) for name, value in _attributes(instance).items()}


def changed(instance: object, before: dict[str, bytes]) -> dict[str, Any]:
    """The attributes that are new or altered, even in place. A generator that was drawn from has learnt nothing."""
    own = {name: x for name, x in _attributes(instance).items() if not isinstance(x, np.random.Generator)}
    return {name: value for name, value in own.items() if _state(value) != before.get(name)}


def packed(attributes: dict[str, Any], returned: Any) -> Arrays:
    arrays: dict[str, Array] = {}

    def layout(value: Any, where: str) -> list[Any]:
        if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biufcU":
            arrays[name := f"array{len(arrays)}"] = np.array(value)
            return ["array" if isinstance(value, np.ndarray) else "scalar", name]
        if value is None or isinstance(value, int | float | str):
            return ["plain", value]
        if isinstance(value, Mixture):
            return ["mixture", layout(dict(value.arrays()), where)]
        if isinstance(value, dict):
            return ["dict", layout(list(value.items()), where)]
        if isinstance(value, list | tuple):
            return ["list" if isinstance(value, list) else "tuple", [layout(each, where) for each in value]]
        raise NotData(f"{where} holds an object of the type {type(value).__name__}")

    text = json.dumps([{name: layout(x, f"`{name}`") for name, x in attributes.items()}, layout(returned, "its model")])
    return {LAYOUT: np.array([text]), **arrays}


def unpacked(arrays: Arrays) -> tuple[dict[str, Any], Any]:
    """The attributes and the returned value that `packed` was given."""

    def value(kind: str, content: Any) -> Any:
        match kind:
            case "array":
                return np.array(arrays[content])
            case "scalar":
                return np.array(arrays[content])[()]
            case "mixture":
                return Mixture(**value(*content))
            case "dict":
                return dict(value(*content))
            case "list" | "tuple":
                return (list if kind == "list" else tuple)(value(*each) for each in content)
        return content

    attributes, returned = json.loads(str(arrays[LAYOUT][0]))
    return {name: value(*each) for name, each in attributes.items()}, value(*returned)


def _attributes(instance: object) -> dict[str, Any]:
    names = [*getattr(instance, "__dict__", ()), *getattr(instance, "__slots__", ())]
    return {name: getattr(instance, name) for name in names if hasattr(instance, name)}


def _state(value: Any) -> bytes:
    try:
        return pickle.dumps(value)
    except (pickle.PicklingError, TypeError, AttributeError):  # such as a lambda, which can only be replaced
        return b"%d" % id(value)
