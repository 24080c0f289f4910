"""Calling a user's plain function or class, whose parameters say what it reads and what its options are."""

import inspect
import pickle
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, ClassVar

import numpy as np

from locutor.arrays import Array, Arrays
from locutor.errors import Refusal
from locutor.methods.registry import methods_in
from locutor.methods.step import Method


class Plain(Method):
    """A function is a method's `apply`. A class has `apply`, and `fit` if it learns; `__init__` takes its options."""

    plain: ClassVar[Callable[..., Any]]
    registered_as: ClassVar[tuple[str, str]]

    def __reduce__(self) -> tuple[Any, ...]:
        """These classes are made on registration, so a job finds them through the registry."""
        return _rebuilt, (*self.registered_as, vars(self))

    def __hash__(self) -> int:
        """An option may be a list."""
        return hash((type(self), repr(vars(self))))

    @classmethod
    def parameters(cls, role: str) -> tuple[str, ...]:
        """The inputs of `apply`, `fit` or `enrol`: its parameters without a default."""
        return _inputs(cls.plain, role)

    def instance(self, learnt: Arrays | None = None) -> Any:
        """The user's object, with the attributes that `fit` set. A function stands in for an object with `apply`."""
        options = {name: getattr(self, name) for name in option_parameters(type(self).plain)}
        if not inspect.isclass(plain := type(self).plain):
            return _Function(plain, options)
        instance = plain(**options)
        vars(instance).update({name: x.item() if x.ndim == 0 else x.copy() for name, x in (learnt or {}).items()})
        return instance

    def call(self, instance: Any, role: str, values: Mapping[str, Any]) -> Any:
        """It gets copies of arrays, so that it may work in place."""
        return getattr(instance, role)(**{name: _copied(values[name]) for name in self.parameters(role)})

    def learn(self, values: Mapping[str, Any]) -> Arrays:
        """The attributes that `fit` sets. They are kept as arrays, so that a saved system holds no code."""
        instance = self.instance()
        before = {name: _state(value) for name, value in vars(instance).items()}
        self.call(instance, "fit", values)
        learnt = {name: value for name, value in vars(instance).items() if _state(value) != before.get(name)}
        return {name: self._storable(name, value) for name, value in learnt.items()}

    def checked(self, value: Any, what: str, shape: tuple[int | None, ...] | None = None) -> Array:
        """What the plug-in returned, as finite numbers. None in `shape` stands for any length."""
        array = np.asarray(value)
        if array.dtype.kind not in "biuf":
            raise self.fault(f"it returned {value!r:.60} for {what}. Return an array of numbers")
        fits = shape is None or (
            array.ndim == len(shape) and all(n in (None, own) for n, own in zip(shape, array.shape, strict=True))
        )
        if not fits:
            expected = ", ".join("any" if n is None else str(n) for n in shape or ())
            raise self.fault(f"it returned {what} of shape {array.shape}, where ({expected}) is needed")
        if not np.isfinite(array).all():
            raise self.fault(f"it returned {what} with NaN or infinite values")
        return array

    def fault(self, cause: str) -> Refusal:
        slot, name = self.registered_as
        return Refusal(f"the plug-in `{slot}: {name}`: {cause}.")

    def _storable(self, name: str, value: Any) -> Array:
        numeric = isinstance(value, list | tuple) and len({np.shape(each) for each in value}) <= 1
        if (numeric or not isinstance(value, list | tuple)) and (array := np.asarray(value)).dtype.kind in "biufU":
            return array
        raise self.fault(f"`fit` sets `{name}` to a {type(value).__name__}. Keep what it learns as arrays and numbers")


class _Function:
    def __init__(self, function: Callable[..., Any], options: Mapping[str, Any]) -> None:
        self.apply = lambda **inputs: function(**inputs, **options)


def option_parameters(plain: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """A function's parameters that have a default, or all those of a class."""
    named = _named_parameters(plain)
    return named if inspect.isclass(plain) else {name: x for name, x in named.items() if x.default is not x.empty}


@cache
def _inputs(plain: Callable[..., Any], role: str) -> tuple[str, ...]:
    function = getattr(plain, role, None) if inspect.isclass(plain) else plain if role == "apply" else None
    named = _named_parameters(function) if function else {}
    return tuple(name for name, each in named.items() if each.default is each.empty and name != "self")


@cache
def _named_parameters(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(function).parameters
    return {name: x for name, x in parameters.items() if x.kind not in (x.VAR_POSITIONAL, x.VAR_KEYWORD)}


def _copied(value: Any) -> Any:
    return value.copy() if isinstance(value, np.ndarray) else value


def _state(value: Any) -> bytes:
    """Tells whether `fit` changed an attribute that `__init__` set, such as an estimator that it fitted in place."""
    try:
        return pickle.dumps(value)
    except (pickle.PicklingError, TypeError, AttributeError):  # such as an open file, which nothing can have learnt
        return b"%d" % id(value)


def _rebuilt(slot: str, name: str, options: dict[str, Any]) -> Method:
    return methods_in(slot)[name].model_construct(**options)
