"""What it takes to rerun a result."""

import platform
import subprocess
from importlib.metadata import version

import yaml

from locutor import __version__
from locutor.recipe.config import Config
from locutor.recipe.home import HOME

LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "soundfile", "snakemake")


def provenance(config: Config, command: str) -> dict[str, str]:
    versions = {"locutor": __version__, "Python": platform.python_version(), **{x: version(x) for x in LIBRARIES}}
    return {
        "command": command,
        "commit": _commit(),
        "versions": ", ".join(f"{name} {number}" for name, number in versions.items()),
        "config": yaml.safe_dump(config.model_dump(mode="json"), sort_keys=False, allow_unicode=True),
    }


def _commit() -> str:
    if not (HOME / ".git").exists():
        return "not run from a checkout"

    def git(*arguments: str) -> str:
        return subprocess.run(["git", "-C", HOME, *arguments], capture_output=True, text=True).stdout.strip()

    edited = git("status", "--porcelain", "--", "lib", "workflow", "Snakefile")
    return git("rev-parse", "--short", "HEAD") + (", with uncommitted changes" if edited else "")
