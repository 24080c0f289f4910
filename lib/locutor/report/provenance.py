"""Which code and libraries made a result."""

import platform
import shutil
import subprocess
from importlib.metadata import version

from locutor import __version__
from locutor.sources import PACKAGE

LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "soundfile", "soxr")
CHECKOUT = PACKAGE.parents[1]


def made_with() -> dict[str, str]:
    """As a job sees them, since under conda the launcher's libraries are not the ones that compute."""
    versions = {"locutor": __version__, "Python": platform.python_version(), **{x: version(x) for x in LIBRARIES}}
    return {"commit": _commit(), "versions": ", ".join(f"{name} {number}" for name, number in versions.items())}


def _commit() -> str:
    if not (CHECKOUT / ".git").exists() or not shutil.which("git"):
        return "not run from a checkout"

    def git(*arguments: str) -> str:
        return subprocess.run(["git", "-C", CHECKOUT, *arguments], capture_output=True, text=True).stdout.strip()

    edited = git("status", "--porcelain", "--", "lib", "workflow", "Snakefile")
    return git("rev-parse", "--short", "HEAD") + (", with uncommitted changes" if edited else "")
