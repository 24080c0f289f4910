"""The base of every typed set of options, with errors that a user can act on."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from locutor.errors import Refusal, unknown


class Options(BaseModel):
    """Frozen, validated settings. An unknown key is refused with the nearest valid one."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and (strangers := [key for key in given if key not in cls.model_fields]):
            raise ValueError(" ".join(unknown("key", key, cls.model_fields) for key in strangers))
        return given

    @classmethod
    def parse(cls, given: Any, where: str) -> Self:
        """Validate `given`, or refuse it with every fault placed under `where`."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise Refusal(*(_describe(fault, where) for fault in error.errors())) from None


def _describe(fault: Mapping[str, Any], where: str) -> str:
    place = ".".join(str(part) for part in (where, *fault["loc"]) if part != "")
    if fault["type"] == "value_error":
        return f"{place}: {fault['ctx']['error']}"
    if fault["type"] == "missing":
        return f"{place}: this key is required."
    return f"{place}: {fault['msg']}, not {fault['input']!r:.80}."
