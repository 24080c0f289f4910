"""Several score files side by side, and writing a table of scores that `read_score_file` reads back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from locutor.arrays import Array, slices
from locutor.errors import Refusal
from locutor.files import replacing
from locutor.io.score_files import read_score_file
from locutor.io.score_keys import distinct_trials, example, locate, read_scored
from locutor.io.trial_columns import NONTARGET, SPOOF, TARGET, UNLABELLED
from locutor.io.trial_lists import TrialList, in_order

LINES_AT_ONCE = 100_000
WORDS = {NONTARGET: "nontarget", TARGET: "target", SPOOF: "spoof"}
NEEDS_QUOTES = re.compile(r'[\t\r\n"]')


@dataclass(frozen=True)
class ScoreTable:
    scores: Array  # (trials, columns)
    labels: Array | None  # (trials,) NONTARGET, TARGET or SPOOF
    listed: TrialList | None  # where the trials have ids
    notes: tuple[str, ...] = ()

    def subset(self, keep: Array) -> "ScoreTable":
        listed = self.listed and replace(
            self.listed, model_index=self.listed.model_index[keep], test_index=self.listed.test_index[keep], target=None
        )
        return ScoreTable(self.scores[keep], None if self.labels is None else self.labels[keep], listed, self.notes)


def read_side_by_side(paths: Sequence[Path], key: Path | None = None) -> ScoreTable:
    """A column for each file, on the trials of the key. Without one, the files must hold the same trials."""
    if key:
        keyed = [read_scored(path, key) for path in paths]
        notes = dict.fromkeys(note for each in keyed for note in each.notes)
        labels = keyed[0].target.astype(np.int8)
        return ScoreTable(np.column_stack([each.scores for each in keyed]), labels, keyed[0].listed, tuple(notes))
    table = _read(paths[0])
    for path in paths[1:]:
        table = _beside(table, paths[0], _read(path), path)
    return table


def write_score_table(path: Path, table: ScoreTable, headings: Sequence[str]) -> None:
    """Tab-separated, with enough digits to give back the very same numbers."""
    coded: dict[str, tuple[Sequence[str], Array]] = {}
    if listed := table.listed:
        coded = {"model": (listed.models, listed.model_index), "test": (listed.tests, listed.test_index)}
    if table.labels is not None:
        coded["label"] = [WORDS.get(label, "") for label in range(SPOOF + 1)], table.labels
    cells = [(np.array(_quoted(words), object), index) for words, index in coded.values()]
    with replacing(path, private=False) as file:
        file.write("\t".join(_quoted([*coded, *headings])).encode() + b"\n")
        for part in slices(len(table.scores), LINES_AT_ONCE):
            named = (words[index[part]].tolist() for words, index in cells)
            numbers = (map(repr, column) for column in table.scores[part].T.tolist())
            file.write("\n".join(map("\t".join, zip(*named, *numbers, strict=True))).encode() + b"\n")


def _quoted(words: Sequence[str]) -> Sequence[str]:
    """As `csv` would write them, but once for each word and not for each line."""
    if not NEEDS_QUOTES.search("".join(words)):
        return words
    return ['"' + word.replace('"', '""') + '"' if NEEDS_QUOTES.search(word) else word for word in words]


def _read(path: Path) -> ScoreTable:
    file = read_score_file(path)
    assert file.scores is not None
    if not (file.models and file.tests):
        return ScoreTable(file.scores[:, None], file.labels, None, file.notes)
    labels = np.full(len(file), UNLABELLED) if file.labels is None else file.labels
    found = distinct_trials(path, file.scores, labels, in_order(file.models), in_order(file.tests))
    labelled = None if file.labels is None else found.target
    return ScoreTable(found.scores[:, None], labelled, found.listed, file.notes + found.notes)


def _beside(table: ScoreTable, first: Path, other: ScoreTable, path: Path) -> ScoreTable:
    if not (table.listed and other.listed):
        raise Refusal(f"{path if table.listed else first}: it has no ids to join by. Write `model test score`.")
    found = locate(table.listed, other.listed)
    spare = np.setdiff1d(np.arange(len(other.scores)), found)
    absences = (path, first, table.listed, np.flatnonzero(found < 0)), (first, path, other.listed, spare)
    if faults := [
        f"{lacking}: {len(missing):,} trials of {having} have no score here, such as {example(listed, missing[0])}. "
        "A fusion needs every system's score of each trial."
        for lacking, having, listed, missing in absences
        if len(missing)
    ]:
        raise Refusal(*faults)
    labels = table.labels if other.labels is None else other.labels[found]
    if table.labels is not None and len(differing := np.flatnonzero(labels != table.labels)):
        raise Refusal(
            f"{path}: {len(differing):,} labels differ from those in {first}, such as that of "
            f"{example(table.listed, differing[0])}. Correct one of the files."
        )
    return ScoreTable(np.hstack([table.scores, other.scores[found]]), labels, table.listed, table.notes + other.notes)
