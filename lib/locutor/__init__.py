"""Speaker verification under noise and channel mismatch. docs/library.md shows the names that it offers."""

import importlib
from typing import TYPE_CHECKING

__version__ = "0.4.0"

if TYPE_CHECKING:
    from locutor.api import *  # noqa: F403
else:
    # Listed here too, since `from locutor import cli` asks for "cli" first, and must not pay for the whole library.
    __all__ = [
        *(
            "read_corpus",
            "train",
            "register",
            "Speech",
            "TrainedSystem",
            "Speakers",
            "Scores",
            "Decision",
            "match",
            "Match",
            "Refusal",
            "Caveat",
        ),
        *("eer", "min_dcf", "actual_dcf", "cllr", "min_cllr"),
    ]

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'locutor' has no attribute '{name}'")
        module = "methods.registry" if name == "register" else "api"  # a plug-in's jobs need no more than that
        return getattr(importlib.import_module(f"locutor.{module}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
