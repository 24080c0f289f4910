"""A plain function's or class's parameters as typed options, whose values arrive as text."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import MISSING, fields, is_dataclass
from enum import Enum
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field, PydanticSchemaGenerationError, TypeAdapter, ValidationError, WrapValidator
from pydantic.fields import FieldInfo

from locutor.methods.plugins.user_code import RANDOM, UserCode, takes_array

WORDS = {"true": True, "false": False, "none": None}
WRITABLE = (int, float, str, Path, Enum, type(None))


def option_fields(code: UserCode) -> dict[str, Any]:
    """pydantic's (type, default) for each option. One that no config could state, such as a function, is left out."""
    options: dict[str, Any] = {"seed": (int, 0)} if code.reads(RANDOM) else {}
    for name, parameter in code.options().items():
        default = _default(code, parameter)
        hint = _type_of(parameter, default.default if isinstance(default, FieldInfo) else default)
        if name == "seed":  # the run's seed is added to it
            options[name] = int, default if isinstance(default, int | FieldInfo) else 0
        elif hint is not None and _is_writable(default):
            options[name] = Annotated[hint, Field(validate_default=True), WrapValidator(_from_text)], default
        elif default is ...:
            raise code.fault(f"no config can state its option `{name}`. Give that a default, or a plain type")
    return options


def _default(code: UserCode, parameter: Parameter) -> Any:
    factories = {x.name: x.default_factory for x in fields(code.given)} if is_dataclass(code.given) else {}
    factory = factories.get(parameter.name, MISSING)
    default = parameter.default if factory is MISSING else factory()
    if isinstance(default, np.ndarray | np.generic):
        return default.tolist()
    return ... if default is parameter.empty else default


def _is_writable(default: object) -> bool:
    if isinstance(default, list | tuple | set | frozenset | dict):
        return all(map(_is_writable, default.items() if isinstance(default, dict) else default))
    return default is ... or isinstance(default, (*WRITABLE, FieldInfo))


def _type_of(parameter: Parameter, default: object) -> Any:
    """None for a type that cannot be read from text."""
    if takes_array(parameter):
        hint: Any = list[int | float | list[int | float]]
    elif (hint := parameter.annotation) is parameter.empty:
        hint = _type_like(default)
    try:
        TypeAdapter(hint)
    except PydanticSchemaGenerationError:
        return None
    return hint | None if default is None else hint


def _type_like(default: object) -> Any:
    if type(default) is int:  # whoever writes `gain=1` may well ask for 0.5
        return int | float
    if isinstance(default, Path):
        return Path
    return type(default) if isinstance(default, (*WRITABLE, list, tuple, dict)) and default is not None else Any


def _from_text(given: Any, validate: Callable[[Any], Any]) -> Any:
    """Text is a number, a truth value or none wherever the option's type allows that."""
    with suppress(ValidationError):
        return validate(_meaning(given))
    return validate(given)


def _meaning(given: Any) -> Any:
    if isinstance(given, list | tuple):
        return type(given)(map(_meaning, given))
    if isinstance(given, dict):
        return {key: _meaning(value) for key, value in given.items()}
    if type(given) is not str:
        return given
    for number in (int, float):
        with suppress(ValueError):
            return number(given)
    return WORDS.get(given.lower(), given)
