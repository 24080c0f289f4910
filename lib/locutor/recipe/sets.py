"""A protocol's utterances as the stages see them: pools cut into shards, and lists of rows in those pools."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from locutor.arrays import Array
from locutor.corpus.protocol.build import Split
from locutor.io.utterance import Utterance
from locutor.pipeline.cohort import cohort_members
from locutor.recipe.stage import store_arrays, store_list

SHARD_SECONDS = 3000  # of audio in one job
SHARD_UTTERANCES = 2000
SHARD_MODELS = 1000
SHARD_SCORES = 250_000


def cuts(costs: Array) -> list[tuple[int, int]]:
    """Consecutive ranges of about equal cost, with about one unit or less in each."""
    total = np.cumsum(costs)
    count = max(int(np.ceil(total[-1] - 1e-9)), 1)
    inner = np.searchsorted(total, total[-1] * np.arange(1, count) / count, side="right")
    return list(pairwise(np.unique([0, *inner, len(costs)]).tolist()))


@dataclass(frozen=True, eq=False)
class Pool:
    """Utterances whose features are extracted together, whichever folds and cohorts then draw on them."""

    name: str
    utterances: Sequence[Utterance]

    @cached_property
    def shards(self) -> list[tuple[int, int, str]]:
        """The first row, the size and the list file of each."""
        costs = np.maximum([each.seconds / SHARD_SECONDS for each in self.utterances], 1 / SHARD_UTTERANCES)
        return [(a, b - a, store_list(list(map(asdict, self.utterances[a:b])))) for a, b in cuts(costs)]

    def rows(self, ids: Sequence[str] | Array) -> Array:
        return np.array([self._positions[each] for each in ids], np.int64)

    def part(self, rows: Array, **columns: Array) -> "Part":
        touched = np.unique(np.searchsorted([first for first, _, _ in self.shards], rows, side="right") - 1)
        return Part(self, tuple(touched.tolist()), store_arrays(rows=rows, **columns))

    @cached_property
    def _positions(self) -> Mapping[str, int]:
        return {each.id: row for row, each in enumerate(self.utterances)}


@dataclass(frozen=True)
class Part:
    """What one job reads of a pool."""

    pool: Pool
    shards: tuple[int, ...]
    file: str


@dataclass(frozen=True, eq=False)
class Sets:
    """The parts of one split: the evaluation, or a development fold."""

    split: Split
    background_pool: Pool
    enrol_pool: Pool
    test_pool: Pool

    @cached_property
    def background(self) -> list[Utterance]:
        return [self.background_pool.utterances[row] for row in self._background_rows]

    @cached_property
    def training(self) -> Part:
        return self.background_pool.part(self._background_rows)

    @cached_property
    def models(self) -> list[Part]:
        return _model_parts(self.enrol_pool, [self.enrol_pool.rows(ids) for ids in self.split.models.values()])

    @cached_property
    def trials_file(self) -> str:
        return store_arrays(**self.split.trials.arrays())

    @cached_property
    def trials(self) -> list[Part]:
        """Shards of tests, each with its trials in the order of the tests."""
        trials, rows = self.split.trials, self.test_pool.rows(self.split.trials.tests)
        order = np.argsort(trials.test_index, kind="stable")
        models, tests = trials.model_index[order], trials.test_index[order]
        parts = []
        for a, b in cuts(np.maximum(np.bincount(tests, minlength=len(rows)) / SHARD_SCORES, 1 / SHARD_UTTERANCES)):
            own = slice(*np.searchsorted(tests, [a, b]))
            parts.append(self.test_pool.part(rows[a:b], model_index=models[own], test_index=tests[own] - a))
        return parts

    @cached_property
    def cohort_models(self) -> list[Part]:
        return _model_parts(self.background_pool, [self._background_rows[each] for each in self._cohort[0].values()])

    @cached_property
    def cohort_tests(self) -> list[Part]:
        models = max(len(self.split.models), len(self._cohort[0]))
        return _test_parts(self.background_pool, self._background_rows[self._cohort[1]], models)

    @cached_property
    def tests(self) -> list[Part]:
        """The tests, in shards fit for scoring against the whole cohort."""
        return _test_parts(self.test_pool, self.test_pool.rows(self.split.trials.tests), len(self._cohort[0]))

    @cached_property
    def _background_rows(self) -> Array:
        return self.background_pool.rows(self.split.background)

    @cached_property
    def _cohort(self) -> tuple[dict[str, list[int]], list[int]]:
        return cohort_members([(each.speaker, each.session) for each in self.background])


def _model_parts(pool: Pool, groups: Sequence[Array]) -> list[Part]:
    sizes = np.array(list(map(len, groups)))
    ranges = cuts(np.maximum(sizes / (5 * SHARD_UTTERANCES), 1 / SHARD_MODELS))
    return [pool.part(np.concatenate(groups[a:b]), sizes=sizes[a:b]) for a, b in ranges]


def _test_parts(pool: Pool, rows: Array, models: int) -> list[Part]:
    cost = max(models / SHARD_SCORES, 1 / SHARD_UTTERANCES)
    return [pool.part(rows[a:b]) for a, b in cuts(np.full(len(rows), cost))]


def protocol_sets(utterances: Mapping[str, Utterance], evaluation: Split, folds: Sequence[Split]) -> list[Sets]:
    """The evaluation's sets, then each fold's. The folds lie wholly in the background pool."""
    enrolled = {each for ids in evaluation.models.values() for each in ids}
    roles = {"background": evaluation.background, "enrol": enrolled, "test": evaluation.trials.tests.tolist()}
    pools = [Pool(role, [utterances[each] for each in sorted(set(ids))]) for role, ids in roles.items()]
    return [Sets(evaluation, *pools), *(Sets(fold, pools[0], pools[0], pools[0]) for fold in folds)]
