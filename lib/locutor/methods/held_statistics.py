"""The background's statistics, computed once and kept for the passes of EM in bounded memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile

import numpy as np

from locutor.arrays import Array
from locutor.gmm.mixture import Mixture
from locutor.methods.facts import Observation
from locutor.methods.step import batches
from locutor.subspace.factors import BATCH, Centred

IN_MEMORY_BYTES = 500_000_000  # 10,000 utterances at 512 x 24; more go to a temporary file


def centred(ubm: Mixture, utterances: Iterable[Observation]) -> Centred:
    counts, sums = zip(*((each["counts"], each["sums"]) for each in utterances), strict=True)
    return Centred.about(ubm, np.array(counts), np.array(sums))


@dataclass(frozen=True)
class HeldStatistics:
    file: "SpooledTemporaryFile[bytes]"
    speakers: Array  # of each utterance
    sessions: Array
    shape: tuple[int, ...]  # of one utterance's sums

    def batches(self) -> Iterator[Centred]:
        self.file.seek(0)
        for start in range(0, len(self.speakers), BATCH):
            sums = np.empty((min(BATCH, len(self.speakers) - start), *self.shape), np.float32)
            counts = np.empty(sums.shape[:2], np.float32)
            self.file.readinto(counts.data)
            self.file.readinto(sums.data)
            yield Centred(counts, sums)

    def by_speaker(self, chosen: Array) -> Iterator[tuple[Array, Centred]]:
        """Batches of the utterances of some sorted speakers, with the place of each one's speaker among them."""
        for start, batch in zip(range(0, len(self.speakers), BATCH), self.batches(), strict=True):
            speakers = self.speakers[start : start + BATCH]
            if (kept := np.isin(speakers, chosen)).any():
                yield np.searchsorted(chosen, speakers[kept]), batch if kept.all() else batch[kept]

    def totals(self, chosen: Array) -> Centred:
        """The pooled statistics of each of some sorted speakers."""
        sums = np.zeros((len(chosen), *self.shape), np.float32)
        counts = np.zeros(sums.shape[:2], np.float32)
        for owners, batch in self.by_speaker(chosen):
            for row, owner in enumerate(owners):
                counts[owner] += batch.counts[row]
                sums[owner] += batch.sums[row]
        return Centred(counts, sums)


@contextmanager
def hold(
    ubm: Mixture, utterances: Iterable[Observation], measure: Callable[[Sequence[Observation]], Centred] | None = None
) -> Iterator[HeldStatistics]:
    """`measure` gives a batch's statistics, where they are not those that its utterances carry."""
    labels = []
    with SpooledTemporaryFile(IN_MEMORY_BYTES) as file:
        for batch in batches(utterances, BATCH):
            stats = measure(batch) if measure else centred(ubm, batch)
            file.writelines(np.ascontiguousarray(each, np.float32).data for each in (stats.counts, stats.sums))
            labels += [(each["label:speaker"], each["label:session"]) for each in batch]
        speakers, sessions = np.array(labels).T
        yield HeldStatistics(file, speakers, sessions, stats.sums.shape[1:])
