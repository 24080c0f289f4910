"""Who is speaking, worked out from the ids and labels of a trial list. These are the units of the bootstrap."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from locutor.arrays import Array

CELEBRITY = re.compile(r"(?<![A-Za-z0-9])id\d+(?![A-Za-z0-9])")  # as VoxCeleb and CN-Celeb number their speakers
NO_MODEL = "~"  # before the name of a speaker who is only a test
FROM_IDS = "Speakers were read from the ids, such as '{}' from '{}', which agrees with every label."
FROM_TRIALS = "Speakers are the sets of models and tests that target trials connect."


@dataclass(frozen=True)
class InferredSpeakers:
    models: Array  # (models,) names
    tests: Array  # (tests,)
    method: str  # a sentence that says how they were found


def infer_speakers(
    models: Sequence[str], tests: Sequence[str], model_index: Array, test_index: Array, target: Array
) -> InferredSpeakers:
    """Read the speakers from the ids if that agrees with every label. Otherwise follow the target trials."""
    ids, count = [*models, *tests], len(models)

    def disputed(speakers: Array) -> Array:
        return (speakers[:count][model_index] == speakers[count:][test_index]) != target

    edges = np.stack([model_index[target], count + test_index[target]])
    twins = np.hstack([edges, links(ids)])
    groups = components(len(ids), twins)
    if disputed(groups).any():  # model 1 and test 1 are unrelated after all
        groups = components(len(ids), edges)
    celebrities = [found[0] if (found := CELEBRITY.search(name)) else "" for name in ids]
    for names in (celebrities, *_prefixes(ids)):
        speakers = _spread(names, groups, ids, count) if any(names) else None
        if speakers is not None and not disputed(np.unique(speakers, return_inverse=True)[1]).any():
            shown = max(index for index, name in enumerate(names) if name)
            rest = "" if all(names) else " Ids that name nobody were joined by their target trials."
            return InferredSpeakers(
                speakers[:count], speakers[count:], FROM_IDS.format(names[shown], ids[shown]) + rest
            )
    speakers = first_members(groups, ids, count)
    doubt = " The speakers that the ids name disagree with the labels." if any(celebrities) else ""
    return InferredSpeakers(speakers[:count], speakers[count:], FROM_TRIALS + doubt)


def components(size: int, edges: Array) -> Array:
    """A number for each node, shared by those that the (2, edges) pairs connect."""
    import scipy  # here, since planning seldom needs it

    graph = scipy.sparse.coo_array((np.ones(edges.shape[1], bool), tuple(edges)), shape=(size, size))
    return scipy.sparse.csgraph.connected_components(graph, directed=False)[1]


def links(names: Sequence[str]) -> Array:
    """(2, names) edges from each name to the first that equals it. An empty name equals no other."""
    first: dict[str, int] = {}
    earliest = [first.setdefault(name, index) if name else index for index, name in enumerate(names)]
    return np.stack([np.array(earliest, np.int64), np.arange(len(names))])


def first_members(groups: Array, ids: Sequence[str], models: int) -> Array:
    """Name each group after its least model id, or else its least test id. The first `models` ids are models."""
    names: dict[int, str] = {}
    for part, mark in ((slice(models), ""), (slice(models, None), NO_MODEL)):
        for name, group in sorted(zip(ids[part], groups[part].tolist(), strict=True)):
            names.setdefault(group, mark + name)
    return np.array([names[group] for group in groups.tolist()])


def _prefixes(ids: Sequence[str]) -> Iterator[list[str]]:
    """The speaker of each id if ids are `speaker/...`, `.../speaker/session/file` or Kaldi's `speaker-...`."""
    paths = [name.replace("\\", "/").split("/") for name in ids]
    rules: list[Callable[[list[str]], str]] = [
        lambda parts: parts[0],
        lambda parts: parts[-3:][0],
        lambda parts: parts[-2:][0],
        lambda parts: parts[-1].partition("-")[0],
    ]
    tried = [list(ids)]
    for rule in rules:
        if (names := list(map(rule, paths))) not in tried and all(names):
            tried.append(names)
            yield names


def _spread(names: Sequence[str], groups: Array, ids: Sequence[str], models: int) -> Array | None:
    """Each name given to its whole group, or None if a group has two."""
    named: dict[int, str] = {}
    if any(name and named.setdefault(group, name) != name for name, group in zip(names, groups.tolist(), strict=True)):
        return None
    others = names if all(names) else first_members(groups, ids, models).tolist()
    return np.array([named.get(group, other) for group, other in zip(groups.tolist(), others, strict=True)])
