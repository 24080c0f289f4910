"""Where a run leaves its corpus as Kaldi data folders."""

import sys
from contextlib import suppress
from pathlib import Path

from locutor.corpus.kaldi_folders import write_data_folders
from locutor.corpus.load import Corpus
from locutor.corpus.protocol.split import Split
from locutor.engine.cache import EXP
from locutor.engine.fingerprints import digest
from locutor.errors import Refusal
from locutor.owned import STAGING, Ledger, Origin, conflicts, publishing
from locutor.recipe.destinations import input_paths, run_origin
from locutor.recipe.plan import DATA, Plan

SPARE_DATA = EXP / "locutor-data"


def write_kaldi_folders(plan: Plan, name: str) -> None:
    """Under data/<name>/, or in the cache if that holds anything else. Never in a corpus, nor over one."""
    study, origin = plan.study, run_origin(plan.study)
    inputs = input_paths(study)

    def is_apart(folder: Path) -> bool:
        return not any(folder.resolve().is_relative_to(x) or x.is_relative_to(folder.resolve()) for x in inputs)

    for index, (protocol, planner) in enumerate(study.divisions.values()):
        usual, spare = (top / name / (f"protocol-{index + 1}" if index else "") for top in (DATA, SPARE_DATA))
        ledger = Ledger(origin, {"sets": digest(f"{origin} {planner.sets[0].trials}")})
        if is_apart(usual) and _is_free(DATA / name, usual, origin):
            with suppress(Refusal, PermissionError):  # a user's file has a name that we need, or data/ is read-only
                _publish_sets(study.corpus, protocol.evaluation, usual, ledger, overwrite=False)
                continue
        if is_apart(spare):
            _publish_sets(study.corpus, protocol.evaluation, spare, ledger, overwrite=True)
            print(f"{usual} is left as it is. This run's Kaldi folders are in {spare}.", file=sys.stderr)


def _publish_sets(corpus: Corpus, split: Split, folder: Path, ledger: Ledger, overwrite: bool) -> None:
    if not ((earlier := Ledger.read(folder)) and earlier.details == ledger.details and earlier.is_in_place(folder)):
        with publishing(folder, ledger, overwrite) as fresh:
            write_data_folders(corpus, split, fresh)


def _is_free(top: Path, folder: Path, origin: Origin) -> bool:
    """A `segments` of the user's would no longer fit the `wav.scp` beside it. A killed run may leave only staging."""
    if not (ledger := Ledger.read(folder)):
        is_unused = not folder.exists() or [path.name for path in folder.glob("*")] == [STAGING]
        return is_unused and (folder == top or not top.exists() or bool(Ledger.read(top))) and not DATA.is_file()
    ours = {folder / name for name in ledger.files}
    return not conflicts(folder, ledger.files, origin) and all(path in ours for path in folder.glob("*/segments"))
