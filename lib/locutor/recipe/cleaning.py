"""Finding what no current experiment uses under `exp/`."""

import json
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from locutor.engine.cache import EXP
from locutor.engine.stage import LISTS, RULES, Ref
from locutor.files import write_text

PLANS = EXP / "plans"
STAGE = re.compile(r"[\w.-]+-[0-9a-f]{12}")
OLD_LIST = re.compile(r"[0-9a-f]{12}\.(json|npz)")  # as version 0.1 kept them


def record_use(results: Path, stages: Iterable[Ref[object]]) -> None:
    """Keep these stages for as long as the folder results/<name>/<experiment>/ exists."""
    write_text(PLANS / results.parent.name / f"{results.name}.json", json.dumps({"stages": list(map(str, stages))}))


def unused() -> list[Path]:
    """Stage folders. Nothing is offered unless its place and its name have the recipe's own form."""
    plans = (path for path in PLANS.glob("*/*.json") if Path("results", path.parent.name, path.stem).is_dir())
    used = {EXP / stage for path in plans for stage in json.loads(path.read_bytes())["stages"]}
    found = (path for rule in (*RULES, LISTS) for path in sorted((EXP / rule).glob("*")))
    stages = [path for path in found if STAGE.fullmatch(path.name) and path.is_dir() and path not in used]
    return [*stages, *(path for path in sorted((EXP / LISTS).glob("*")) if OLD_LIST.fullmatch(path.name))]


def size_in_bytes(path: Path) -> int:
    return sum(file.lstat().st_size for file in (path.iterdir() if path.is_dir() else [path]))


def remove(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink()
        return
    (path / "done.json").unlink(missing_ok=True)  # first, so that a half-removed stage never counts as finished
    shutil.rmtree(path)
