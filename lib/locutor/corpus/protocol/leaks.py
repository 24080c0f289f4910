"""Ways in which a system could meet its test before the trial. Each function returns the faults that it finds."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from locutor.corpus.protocol.split import Models
from locutor.io.utterance import Utterance
from locutor.metrics.trials import Trials

SHARED_SECONDS = 0.05  # neighbouring segments may overlap by a rounding error


def background_leaks(background: Sequence[Utterance], evaluated: Sequence[Utterance]) -> list[str]:
    trained = {utterance.speaker for utterance in background}
    speakers = [
        f"speaker '{speaker}' is evaluated and is also in the background set, which is a leak. "
        "Keep each speaker on one side, or rename one if they are two people."
        for speaker in sorted(trained & {utterance.speaker for utterance in evaluated})
    ]
    others = [utterance for utterance in evaluated if utterance.speaker not in trained]
    return speakers + [
        f"'{others[second].id}' is evaluated and has the same audio as '{background[first].id}' in the background "
        "set, which is a leak. Remove one of the two."
        for first, second in _same_audio(background, others, overlaps=False)
    ]


def trial_leaks(models: Models, tests: Sequence[Utterance], trials: Trials | None = None) -> list[str]:
    """Tests that hold audio which enrolled their model. Without `trials`, every model meets every test."""
    enrolled = [(index, name, u) for index, (name, utterances) in enumerate(models.items()) for u in utterances]
    pairs = list(_same_audio([utterance for _, _, utterance in enrolled], tests, overlaps=True))
    if trials is not None and pairs:
        suspects = np.array([enrolled[first][0] * len(tests) + second for first, second in pairs])
        met = np.isin(suspects, trials.model_index.astype(np.int64) * len(tests) + trials.test_index)
        pairs = [pairs[index] for index in np.flatnonzero(met)]
    return [
        f"test '{tests[second].id}' shares its audio with '{enrolled[first][2].id}', which enrols model "
        f"'{enrolled[first][1]}'. A recording tested against itself is a leak. Remove the trial or one of the two."
        for first, second in pairs
    ]


def _same_audio(these: Sequence[Utterance], those: Sequence[Utterance], overlaps: bool) -> Iterator[tuple[int, int]]:
    """Indices of pairs with equal samples or, if asked, of one speaker's overlapping stretches of a file."""
    copies, files = defaultdict(set), defaultdict(list)
    for index, utterance in enumerate(these):
        copies[utterance.digest or utterance.id].add(index)
        files[utterance.path, utterance.channel or 0, utterance.speaker].append(index)
    for second, other in enumerate(those):
        neighbours = files.get((other.path, other.channel or 0, other.speaker), []) if overlaps else []
        found = copies.get(other.digest or other.id, set()) | {i for i in neighbours if _overlap(these[i], other)}
        yield from ((first, second) for first in sorted(found))


def _overlap(first: Utterance, second: Utterance) -> bool:
    return min(first.end or math.inf, second.end or math.inf) - max(first.start, second.start) > SHARED_SECONDS


def repeated_audio(utterances: Sequence[Utterance]) -> set[str]:
    """The ids of later copies of a recording."""
    first: dict[str, str] = {}
    return {u.id for u in utterances if u.digest and first.setdefault(u.digest, u.id) != u.id}
