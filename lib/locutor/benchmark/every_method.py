"""What each method costs by itself, on a tenth of a corpus and on all of it.

    python -m locutor.benchmark.every_method CORPUS [--noises DIR] [--impulse-responses DIR] [--model FILE]

Each method goes through `locutor.train`, `enrol` and `score` on one thread, and only the time inside it is counted.
"""

import argparse
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import wraps
from inspect import isgeneratorfunction
from pathlib import Path
from typing import Any
from unittest.mock import patch

from threadpoolctl import threadpool_limits

from locutor.benchmark.race import write_table
from locutor.corpus.protocol.split import all_trials
from locutor.corpus.speech import Speech, read_corpus
from locutor.errors import Caveat, Refusal
from locutor.io.utterance import Utterance, grouped
from locutor.methods.registry import methods_in
from locutor.methods.slots import FAMILIES
from locutor.methods.step import Background, Method

TABLE = Path("results/method-costs.tsv")
LOG_BANDS = {"features": "log-bands", "deltas": "none", "normalise": "none"}
USE_A_FULL_UBM = ("transform", "vector", "project", "scorer")  # the cost of the others does not depend on its size
USES = ("prepare", "apply", "stream", "enrol", "score", "score_pairs", "choose")
HANDSETS = 4


def system_with(slot: str, name: str, gaussians: int, options: Mapping[str, Any]) -> dict[str, Any]:
    """A system in which the method makes sense. It takes those of the `options` that it has."""
    method = methods_in(slot)[name]
    chosen = {"method": name, **{key: value for key, value in options.items() if key in method.model_fields}}
    needs = set(getattr(method, "needs", ()))
    companions: dict[str, dict[str, Any]] = {
        "noise": {"enhance": "berouti"},
        "mask": {**LOG_BANDS, "scorer": "marginal"},
        "handset": {"norm": "h-norm"},
        "vector": {"scorer": "cosine"},
        "project": {"scorer": "cosine"},
        "cohort": {"norm": "s-norm"},
    }
    settings = companions.get(slot, {})
    settings |= {"mask": "negative-energy"} if "mask" in needs else {}
    settings |= {"vector": {"method": "ivector", "rank": 2 * options.get("rank", 50)}} if "vector" in needs else {}
    settings |= LOG_BANDS if needs & {"log-bands", "basis"} else {}
    settings |= {"deltas": "none", "normalise": "none"} if name == "prosody" else {}
    settings |= {"rate": 8000} if name == "blind" else {}
    own = {"augment": {"background": [chosen]}} if slot == "corruption" else {slot: chosen}
    return {"ubm": {"gaussians": gaussians}, **settings, **own}


class Clock:
    """Charges each moment to the innermost account that is open."""

    def __init__(self) -> None:
        self.seconds: Counter[str] = Counter()
        self.accounts, self.since = ["other"], time.process_time()

    def call(self, account: str, function: Callable[..., Any], *arguments: Any) -> Any:
        self._settle()
        self.accounts.append(account)
        try:
            return function(*arguments)
        finally:
            self._settle()
            self.accounts.pop()

    def stream(self, account: str, items: Iterable[Any]) -> Iterator[Any]:
        iterator = iter(items)
        return iter(lambda: self.call(account, next, iterator, None), None)

    def watching(self, account: str, function: Callable[..., Any]) -> Callable[..., Any]:
        """A step pulls its input through the steps before it, and their time is not its own."""

        def upstream(given: Any) -> Any:
            if isinstance(given, Background):
                return replace(given, stream=lambda: self.stream("other", self.call("other", given.stream)))
            return self.stream("other", given) if isinstance(given, Iterator) else given

        @wraps(function)
        def watched(*arguments: Any) -> Any:
            own = "training" if self.accounts[-1] == "training" else account
            result = self.call(own, function, *map(upstream, arguments))
            return self.stream(own, result) if isgeneratorfunction(function) else result

        return watched

    def _settle(self) -> None:
        self.since, before = time.process_time(), self.since
        self.seconds[self.accounts[-1]] += self.since - before  # type: ignore[assignment]


def seconds_in(method: type[Method], system: Mapping[str, Any], speech: Speech, **files: Any) -> tuple[float, float]:
    """The processor time of training the method, and of using it."""
    import locutor

    clock = Clock()
    with ExitStack() as patches:
        for name in filter(lambda name: hasattr(method, name), ("fit", *USES)):
            watched = clock.watching("training" if name == "fit" else "use", getattr(method, name))
            patches.enter_context(patch.object(method, name, watched))
        trained = locutor.train(speech, system, **files)
        trained.score(trained.enrol(speech.enrolments), speech.tests)
    return clock.seconds["training"], clock.seconds["use"]


def part_of(speech: Speech, step: int) -> Speech:
    """One speaker in `step`. The labels that some methods need are invented, which is right for timing alone."""

    def labelled(utterances: Iterable[Utterance]) -> list[Utterance]:
        return [
            replace(each, labels={"handset": f"h{i % HANDSETS}", "attenuation_db": i % 7, **each.labels})
            for i, each in enumerate(utterances)
        ]

    background = [each for own in list(grouped(speech.background, "speaker").values())[::step] for each in own]
    enrolments = {name: labelled(own) for name, own in list(speech.enrolments.items())[::step]}
    speakers = {own[0].speaker for own in enrolments.values()}
    tests = labelled(each for each in speech.tests if each.speaker in speakers)
    trials = all_trials(enrolments, tests)
    return replace(speech, background=labelled(background), enrolments=enrolments, tests=tests, trials=trials)


def cost_of(slot: str, name: str, tenth: Speech, whole: Speech, **files: Any) -> dict[str, str]:
    """A row of the table. A first run on the tenth, which may compile kernels, does not count."""
    system = system_with(slot, name, 512 if slot in USE_A_FULL_UBM else 8, {})
    if slot != "ubm":
        system["ubm"] |= {"iterations": 1, "max_frames": 30_000}
    try:
        _, *sizes = (seconds_in(methods_in(slot)[name], system, each, **files) for each in (tenth, tenth, whole))
        cells = [*(f"{seconds:.3f}" for size in sizes for seconds in size), ""]
    except Refusal as refusal:
        cells = ["", "", "", "", refusal.faults[0]]
    columns = "tenth_training", "tenth_use", "whole_training", "whole_use", "not_timed"
    return {"slot": slot, "method": name, **dict(zip(columns, cells, strict=True))}


def main(corpus: str, only: list[str] | None, **files: Any) -> None:
    speech, rows = read_corpus(corpus), []
    tenth, whole = part_of(speech, 10), part_of(speech, 1)
    for slot in FAMILIES:
        for name in (x for x in methods_in(slot) if not only or {slot, f"{slot}:{x}"} & set(only)):
            rows.append(cost_of(slot, name, tenth, whole, **files))
            print(*rows[-1].values(), sep="\t", flush=True)
    if not only:
        write_table(TABLE, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("corpus", "--noises", "--impulse-responses", "--model"):
        parser.add_argument(argument)
    parser.add_argument("--only", nargs="+", help="print these slots or slot:method pairs, and write no table")
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=Caveat):
        main(**vars(parser.parse_args()))
