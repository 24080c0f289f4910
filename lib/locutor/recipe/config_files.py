"""Settings as they are written, in files and on the command line."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from locutor.errors import Refusal
from locutor.yaml_text import load_yaml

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


def parse_assignment(text: str) -> dict[str, Any]:
    """One `key=value` of `--config`. Paths and names stay as typed, and a dotted key reaches into a mapping."""
    key, equals, value = text.partition("=")
    if not equals:
        raise Refusal(f"--config {text}: write settings as key=value.")
    parsed: Any = value if key in PATH_KEYS else load_yaml(value, f"--config {key}")
    for part in reversed(key.split(".", 1) if key.startswith("sweep.") else key.split(".")):
        parsed = {part: parsed}
    return parsed


def merged(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings merge deeply, unless they name different methods. Anything else is replaced."""
    if later.get("method", earlier.get("method")) != earlier.get("method", later.get("method")):
        return dict(later)
    both = (key for key in later if isinstance(earlier.get(key), Mapping) and isinstance(later[key], Mapping))
    return {**earlier, **later, **{key: merged(earlier[key], later[key]) for key in both}}
