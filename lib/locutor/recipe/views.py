"""Reading utterances in a job: from audio or from an earlier stage, and on through the steps that remain."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from locutor.io.utterance import Utterance
from locutor.methods.facts import Observation
from locutor.pipeline.audio_input import load_audio
from locutor.pipeline.chain import Chain, Link, source_facts
from locutor.recipe.store import Output, Spec, load, read_json, unpack


def chain_of(links: Sequence[Spec]) -> Chain:
    fitted = {link["place"]: load(link["fitted"]).arrays for link in links if link["fitted"]}
    return Chain.prepare([Link(link["place"], unpack(link)) for link in links], fitted)


class View:
    """Rows of a pool of utterances. Its spec has `shards` as [first row, source] pairs, `links` and `wanted`."""

    def __init__(self, spec: Spec) -> None:
        self.firsts, self.sources = zip(*spec["shards"], strict=True)
        self.chain, self.wanted = chain_of(spec["links"]), set(spec["wanted"])
        self.entering = source_facts(self.chain.links, self.wanted)

    def read(self, rows: Iterable[int]) -> Iterator[Observation]:
        return self.chain.run(map(self._source, rows), self.wanted)

    def _source(self, row: int) -> Observation:
        shard = bisect_right(self.firsts, row) - 1
        source, offset = self.sources[shard], row - self.firsts[shard]
        if source.endswith(".json"):
            return load_audio(utterances_in(source)[offset], self.entering)
        return _stored(load(source), offset)


@lru_cache(maxsize=16)
def utterances_in(path: str) -> list[Utterance]:
    return [Utterance(**row) for row in read_json(path)]


def ragged(observations: Sequence[Observation]) -> Output:
    """Each array fact end to end. The record holds every utterance's scalars, and where its arrays lie."""
    facts = [fact for fact, value in observations[0].items() if isinstance(value, np.ndarray)]
    ends = {fact: np.cumsum([0, *(len(each[fact]) for each in observations)]).tolist() for fact in facts}
    scalars = [{fact: value for fact, value in each.items() if fact not in ends} for each in observations]
    arrays = {fact: np.concatenate([each[fact] for each in observations]) for fact in facts}
    return Output(arrays, {"scalars": scalars, "ends": ends})


def _stored(output: Output, row: int) -> Observation:
    arrays = {fact: output.arrays[fact][ends[row] : ends[row + 1]] for fact, ends in output.record["ends"].items()}
    return output.record["scalars"][row] | arrays
