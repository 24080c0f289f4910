"""Finding what no current experiment uses under `exp/`."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from locutor.recipe.stage import FOLDER, LIST

NOT_STAGES = ("plans", "corpus", "lists")


def unused() -> list[Path]:
    """Stage folders and list files. Nothing is offered unless its name has the recipe's own form."""
    plans = [path.read_text(encoding="utf-8") for path in _current_plans()]
    stages = {folder for plan in plans for folder in FOLDER.findall(plan)}
    specs = (path for folder in stages if (path := Path(folder, "stage.json")).exists())
    texts = [*plans, *(path.read_text(encoding="utf-8") for path in specs)]
    used = stages | {file for text in texts for file in LIST.findall(text)}
    return [path for path in sorted(Path("exp").glob("*/*")) if _is_ours(path) and path.as_posix() not in used]


def size_in_bytes(path: Path) -> int:
    return sum(file.lstat().st_size for file in (path.iterdir() if path.is_dir() else [path]))


def remove(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink()
        return
    (path / "done.json").unlink(missing_ok=True)  # first, so that a half-removed stage never counts as finished
    shutil.rmtree(path)


def _current_plans() -> Iterator[Path]:
    """An experiment is current while its results exist."""
    return (
        path for path in Path("exp/plans").glob("*/*.json") if Path("results", path.parent.name, path.stem).is_dir()
    )


def _is_ours(path: Path) -> bool:
    form = LIST if path.parent.name in NOT_STAGES else FOLDER
    return bool(form.fullmatch(f'"{path.as_posix()}"'))
