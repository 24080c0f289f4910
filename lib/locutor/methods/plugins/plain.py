"""The base of the methods that stand for users' plain functions and classes."""

from typing import Any, ClassVar

import numpy as np

from locutor.arrays import Arrays
from locutor.methods.plugins.user_code import Instance, UserCode
from locutor.methods.registry import methods_in
from locutor.methods.step import Method
from locutor.seeds import generator


class Plain(Method):
    """Each registration makes a subclass, whose fields are the user's options."""

    user_code: ClassVar[UserCode]

    def __reduce__(self) -> tuple[Any, ...]:
        """No module holds the subclass, so a job finds it through the registry."""
        return _rebuilt, (self.user_code.slot, self.user_code.name, vars(self))

    def _instance(self, fitted: Arrays | None = None) -> Instance:
        return Instance(self.user_code, vars(self), fitted)

    def _generator(self, *keys: object) -> np.random.Generator:
        options = vars(self)
        return generator(options.get("seed"), options.get("draw"), self.user_code.slot, self.user_code.name, *keys)


def _rebuilt(slot: str, name: str, options: dict[str, Any]) -> Method:
    return methods_in(slot)[name].model_construct(**options)
