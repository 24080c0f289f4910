"""A user's plain function or class, whose parameters say what it reads and what its options are."""

import inspect
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from inspect import Parameter
from types import SimpleNamespace, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from locutor.arrays import Array, Arrays
from locutor.errors import Refusal
from locutor.methods.plugins import learnt

RANDOM = "rng"  # the parameter that receives a seeded generator
MODEL = "model"  # the parameter that receives what `fit` returned
# What a class may call the method that plays each role. A function plays the role `apply`.
ROLES = {"apply": ("apply", "score", "transform", "__call__"), "fit": ("fit",), "enrol": ("enrol", "enroll")}
LISTS = (
    "locutor passes `{}` to `{}` as a list, with an array for each utterance. "
    "To get them joined, write the parameter as `{}: np.ndarray`."
)


@dataclass(frozen=True)
class UserCode:
    slot: str
    name: str
    given: Callable[..., Any]

    @cached_property
    def functions(self) -> dict[str, Callable[..., Any]]:
        """By role. A class's constructor has the role `init`."""
        if not inspect.isclass(self.given):
            return {"apply": self.given}
        own = {name for base in self.given.__mro__ for name in vars(base)}
        found = {role: name for role, names in ROLES.items() for name in reversed(names) if name in own}
        return {"init": self.given} | {role: getattr(self.given, name) for role, name in found.items()}

    @cached_property
    def parameters(self) -> dict[str, dict[str, Parameter]]:
        """By role and name, with their annotations evaluated."""
        return {role: _parameters(function) for role, function in self.functions.items()}

    def inputs(self, role: str) -> list[str]:
        """The parameters that have no default. All those of a constructor are options."""
        named = self.parameters.get(role, {}) if role != "init" else {}
        return [name for name, each in named.items() if each.default is each.empty or name == RANDOM]

    def options(self) -> dict[str, Parameter]:
        every = ((role, name, x) for role, named in reversed(self.parameters.items()) for name, x in named.items())
        return {name: x for role, name, x in every if name not in self.inputs(role)}

    def reads(self, name: str) -> bool:
        return any(name in self.inputs(role) for role in ROLES)

    def fault(self, cause: str) -> Refusal:
        return Refusal(f"the plug-in `{self.slot}: {self.name}`: {cause}" + "." * (cause[-1] not in ".?"))


class Instance:
    """The user's code with its options, and with what it has learnt. It gets copies, so it may work in place."""

    def __init__(self, code: UserCode, options: Mapping[str, Any], fitted: Arrays | None = None) -> None:
        self.code, self.options = code, options
        self.object = code.given(**self._options("init")) if "init" in code.functions else None
        attributes, self.model = learnt.unpacked(fitted or learnt.packed({}, None))
        for name, value in attributes.items():
            object.__setattr__(self.object, name, value)

    def call(self, role: str, values: Mapping[str, Any]) -> Any:
        function = self.code.functions[role]
        if self.object is not None:
            function = next(getattr(self.object, name) for name in ROLES[role] if hasattr(self.object, name))
        inputs = {name: self.model if name == MODEL else _copied(values[name]) for name in self.code.inputs(role)}
        try:
            return function(**inputs, **self._options(role))
        except (AttributeError, TypeError, ValueError) as error:
            if listed := next((name for name in inputs if name != MODEL and isinstance(inputs[name], list)), None):
                error.add_note(LISTS.format(listed, getattr(function, "__name__", role), listed))
            raise

    def learn(self, values: Mapping[str, Any]) -> Arrays:
        """The attributes that `fit` sets, and what it returns. A dictionary's entries become attributes too."""
        before = learnt.snapshot(self.object)
        returned = self.call("fit", values)
        attributes, returned = learnt.changed(self.object, before), None if returned is self.object else returned
        if self.code.reads(MODEL) and returned is None:
            raise self.code.fault(f"the parameter `{MODEL}` receives what `fit` returns. Return what it learnt")
        if isinstance(returned, dict) and not self.code.reads(MODEL):
            attributes |= returned
        if not attributes and not self.code.reads(MODEL):
            raise self.code.fault(
                "nothing that `fit` learns reaches `apply`. Set attributes, as in `self.mean = ...`, or return it and "
                f"give `apply` a parameter `{MODEL}`"
            )
        try:
            return learnt.packed(attributes, returned if self.code.reads(MODEL) else None)
        except learnt.NotData as error:
            raise self.code.fault(f"{error}. A saved system holds no code, so keep only its arrays") from None

    def _options(self, role: str) -> dict[str, Any]:
        named = {name: x for name, x in self.code.parameters[role].items() if name not in self.code.inputs(role)}
        values = {name: deepcopy(self.options[name]) for name in named if name in self.options}
        return {name: np.array(x) if x is not None and takes_array(named[name]) else x for name, x in values.items()}


def takes_array(parameter: Parameter) -> bool:
    """Whether its annotation, or else its default, is a numpy array."""
    hint = parameter.annotation
    choices = get_args(hint) if get_origin(hint) in (Union, UnionType) else [hint]
    arrays = (np.ndarray, get_origin(Array))
    return isinstance(parameter.default, np.ndarray) or any((get_origin(x) or x) in arrays for x in choices)


def _parameters(function: Callable[..., Any]) -> dict[str, Parameter]:
    every = inspect.signature(function).parameters.values()
    named = (x for x in every if x.name != "self" and x.kind not in (x.VAR_POSITIONAL, x.VAR_KEYWORD))
    return {each.name: each.replace(annotation=_evaluated(each.annotation, function)) for each in named}


def _evaluated(annotation: Any, function: Callable[..., Any]) -> Any:
    """One at a time, since some may name a type that was imported only for the type checker."""
    module = sys.modules.get(function.__module__)
    names = getattr(inspect.unwrap(function), "__globals__", vars(module) if module else {})
    with suppress(NameError):
        return get_type_hints(SimpleNamespace(__annotations__={"it": annotation}), names, include_extras=True)["it"]
    return Parameter.empty


def _copied(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_copied, value))
    return np.array(value) if isinstance(value, np.ndarray) else value
