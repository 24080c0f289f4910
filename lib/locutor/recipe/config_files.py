"""Settings as they are written, in files and on the command line."""

from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from locutor.errors import Refusal
from locutor.methods.plugins.loading import load_plugins
from locutor.methods.registry import is_none
from locutor.pipeline.settings import Settings, merged
from locutor.sources import PACKAGE
from locutor.yaml_text import load_yaml

# The recipe's own files lie inside an installed package, or at the top of a checkout.
HOME = PACKAGE / "packaged" if (PACKAGE / "packaged").is_dir() else PACKAGE.parents[1]
EXPERIMENTS = HOME / "workflow" / "experiments"
DEFAULT_RUN = ("fa", "mf", "lnorm")
LARGEST_CONFIG = 1_000_000  # bytes
PATH_KEYS = {"corpus", "name", "trials", "enrolment", "background", "noises", "impulse_responses", "pattern"}


def read_settings(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise Refusal(f"{path}: there is no such file.")
    if path.stat().st_size > LARGEST_CONFIG:
        raise Refusal(f"{path}: a config may hold at most {LARGEST_CONFIG:,} bytes.")
    settings = load_yaml(path.read_bytes(), str(path)) or {}
    if not isinstance(settings, dict):
        raise Refusal(f"{path}: a config is a mapping, with lines like `corpus: PATH`.")
    return settings


def read_usual_config(path: Path) -> dict[str, Any]:
    """config.yaml, if there is one. It spells out every default, so there the default `run` is not a choice."""
    settings = read_settings(path) if path.is_file() else {}
    return {key: value for key, value in settings.items() if (key, value) != ("run", list(DEFAULT_RUN))}


def parse_assignment(text: str) -> dict[str, Any]:
    """One `key=value` of `--config`. Paths and names stay as typed, and a dotted key reaches into a mapping."""
    key, equals, value = text.partition("=")
    if not equals:
        raise Refusal(f"--config {text}: write settings as key=value.")
    parsed: Any = value if key in PATH_KEYS else load_yaml(value, f"--config {key}")
    for part in reversed(key.split(".", 1) if key.startswith("sweep.") else key.split(".")):
        parsed = {part: parsed}
    return parsed


def combined(layers: Sequence[Settings]) -> dict[str, Any]:
    """Later layers win. The plug-ins are loaded first, since merging looks at their methods' options."""
    named = [layer["plugins"] for layer in layers if "plugins" in layer]
    plugins = [] if not named or is_none(named[-1]) else named[-1] if isinstance(named[-1], list) else [named[-1]]
    if not all(isinstance(path, str) for path in plugins):
        raise Refusal("plugins: give a list of Python files, such as [my_methods.py].")
    load_plugins(plugins)
    return reduce(merged, layers, dict[str, Any]()) | ({"plugins": plugins} if named else {})
