"""Score one shard of tests, on a list of trials or against every model."""

from collections.abc import Iterator, Sequence

import numpy as np

from locutor.arrays import Array, Arrays
from locutor.errors import Refusal
from locutor.methods.facts import Observation, labels_of
from locutor.pipeline.scoring import score_trials
from locutor.recipe.store import Output, Spec, load, read_arrays, row_reader
from locutor.recipe.views import View, chain_of


class Enrolled:
    """Models in shards on disk, fetched by ascending indices."""

    def __init__(self, folders: Sequence[str]) -> None:
        self.firsts = np.cumsum([0, *(len(load(folder).record) for folder in folders)])
        self.arrays = {name: [row_reader(folder, name) for folder in folders] for name in load(folders[0]).arrays}

    def __len__(self) -> int:
        return int(self.firsts[-1])

    def __call__(self, indices: Array) -> Arrays:
        parts = enumerate(np.split(indices, np.searchsorted(indices, self.firsts[1:-1])))
        rows = {shard: own - self.firsts[shard] for shard, own in parts if len(own)}
        return {name: np.concatenate([x[shard](rows[shard]) for shard in rows]) for name, x in self.arrays.items()}


def run(spec: Spec, threads: int) -> Output:
    models, listed = Enrolled(spec["models"]), read_arrays(spec["rows"])
    if "model_index" in listed:
        model_index, test_index = listed["model_index"], listed["test_index"]
    else:
        model_index, test_index = np.indices((len(models), len(listed["rows"]))).reshape(2, -1)
    labels = []

    def tests() -> Iterator[Observation]:
        for test in View(spec["view"]).read(listed["rows"]):
            labels.append(labels_of(test))
            yield test

    scores = score_trials(*chain_of(spec["scorer"]).ending(), models, tests(), model_index, test_index)
    if len(failed := test_index[~np.isfinite(scores)]):
        raise Refusal(f"{len(failed)} scores are not finite, the first for the test '{labels[failed[0]]['id']}'.")
    return Output({"scores": scores}, labels)
