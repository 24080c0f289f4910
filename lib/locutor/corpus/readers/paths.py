"""What a path says: where a listed file lies, and the session and role that its folders name."""

import os
import re
from functools import lru_cache
from pathlib import Path

from locutor.corpus.readers.listing import FOLDER_ROLES


def locate(folder: Path, written: str) -> str:
    """A listed file. A relative path starts at the recipe, which is the list's folder or one above it."""
    written = written.strip("\"'").replace("\\", "/")
    if not written.startswith("/"):
        tried = (f"{place.rstrip('/')}/{written}" for place in _places(folder))
        written = next(filter(os.path.lexists, tried), f"{folder}/{written}")
    return os.path.normpath(written)


def command_home(folder: Path, command: str) -> str:
    """The folder to run a command in: the nearest that holds a file which it names."""
    words = [word for word in re.findall(r"[^\s'\"|]+", command) if word[0] != "/" and re.search(r"\w[./]\w", word)]
    homes = (place for place in _places(folder) if any(os.path.lexists(f"{place}/{word}") for word in words))
    return next(homes, str(folder))


def session_folder(path: str, speaker: str) -> str:
    """Audio that lies in `speaker/session/` shows its session."""
    *_, above, session, _ = ["", "", *path.split("/")]
    return session if above == speaker else ""


@lru_cache(maxsize=256)
def role_named(name: str) -> str:
    """The last word that names a role decides, but for enrolment: `sre16_eval_enroll` and `enrol_dev` both enrol."""
    roles = [FOLDER_ROLES[word] for word in re.findall("[a-z]+", name.lower()) if word in FOLDER_ROLES]
    return "enrol" if "enrol" in roles else "".join(roles[-1:])


@lru_cache(maxsize=16)
def _places(folder: Path) -> tuple[str, ...]:
    return tuple(map(str, (folder, *folder.parents)))
