"""What the kernels' shortcuts cost in accuracy: `python -m locutor.benchmark.exactness CORPUS`.

Each system is trained and scored twice: as usual, and with one shortcut replaced by the plain formulas.
"""

import sys
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from locutor.arrays import Array
from locutor.benchmark import plain_formulas as plain
from locutor.benchmark.every_method import LOG_BANDS
from locutor.benchmark.race import write_table
from locutor.benchmark.workload import LARGE
from locutor.corpus.protocol.split import Split
from locutor.corpus.speech import Speech, read_corpus
from locutor.engine.graph import Graph
from locutor.engine.in_memory import run_in_memory
from locutor.engine.sets import protocol_sets
from locutor.engine.system_stages import Evaluation, Planner
from locutor.methods.registry import parse_methods
from locutor.methods.slots import CORRUPTION
from locutor.metrics.detection import eer, min_dcf
from locutor.pipeline.settings import layered
from locutor.pipeline.system import System

TABLE = Path("results/exactness.tsv")
WHOLE = {"ubm": {"shortlist": False}}
SMALL = {"ubm": {"gaussians": 128}}  # since the plain formulas are slow
MASKED = {**SMALL, **LOG_BANDS, "enhance": "berouti"}
RAW = {**SMALL, "features": "frequency-filtered", "normalise": "none"}
WHITE = [{"method": "white", "snr_db": 15}]
SHORT_WHITE = [{"method": "crop", "seconds": 2}, *WHITE]
ONLY_TRIALS = {"pipeline.scoring.DENSE": np.inf}  # and not every pair
FLOAT64_GMM = {
    "gmm.training.accumulate": plain.accumulate,
    "methods.ubm.counts_and_sums": plain.counts_and_sums,
    "methods.scorers.gmm.Map.score": plain.map_scores,
    **ONLY_TRIALS,
}
FLOAT64_SUBSPACE = {"subspace.factors.Subspace.factors": plain.factors, "subspace.factors.improve": plain.improve}
EXACT_CDF = {"methods.scorers.masked.Bounded.score": plain.masked_scores, **ONLY_TRIALS}
OWN_PMC = {"methods.scorers.noise.CombiningScorer.score": plain.pmc_scores}


@dataclass(frozen=True)
class Check:
    shortcut: str
    about: str
    system: Mapping[str, Any]
    replaced: Mapping[str, Any] = field(default_factory=dict)  # by names under `locutor`; none turns the shortlist off
    test: Any = None  # what happens to the tests


CHECKS = [
    Check("shortlist", "GMM-UBM, 512 x 24", {}),
    Check("shortlist", "GMM-UBM, 512 x 24, white noise at 15 dB", {}, test=WHITE),
    Check("shortlist", "GMM-UBM, 2048 x 60", {**LARGE, "ubm": {"gaussians": 2048}}),
    Check("float32 and a series for exp", "GMM-UBM, 512 x 24", WHOLE, FLOAT64_GMM),
    Check("float32", "eigenchannel", {"scorer": "eigenchannel"}, FLOAT64_SUBSPACE),
    Check("float32", "i-vectors and PLDA", {"vector": "ivector", "scorer": "plda"}, FLOAT64_SUBSPACE),
    Check(
        "a rational log CDF",
        "bounded, 128 Gaussians, 2 s in white noise at 15 dB",
        {**MASKED, "mask": "snr", "scorer": "bounded"},
        EXACT_CDF,
        SHORT_WHITE,
    ),
    Check(
        "that, and a rational log sum",
        "soft, 128 Gaussians, 2 s in white noise at 15 dB",
        {**MASKED, "mask": "sigmoid", "scorer": "soft"},
        EXACT_CDF,
        SHORT_WHITE,
    ),
    *(
        Check(shortcut, f"{name}, 128 Gaussians, white noise at 15 dB", {**RAW, "scorer": scorer}, OWN_PMC, WHITE)
        for shortcut, name, scorer in (
            ("shared variances", "log-normal PMC", "pmc"),
            ("those, and linear means", "log-normal PMC", {"method": "pmc", "speaker_means": "linear"}),
            ("those, and linear means", "data-driven PMC", {"method": "iterative-pmc", "iterations": 0}),
        )
    ),
]


def trial_scores(speech: Speech, settings: Mapping[str, Any], test: Any, replaced: Mapping[str, Any]) -> Array:
    utterances, graph = speech.utterances(), Graph()
    sets = protocol_sets(graph, utterances, Split.of(speech.background, speech.enrolments, speech.trials), ())
    condition = {"test": parse_methods(CORRUPTION, test, "test")} if test else {}
    scores = Evaluation([(Planner(graph, sets), sets[0])]).final_scores(System.parse(settings), condition)
    with ExitStack() as patches:
        for name, replacement in replaced.items():
            patches.enter_context(patch(f"locutor.{name}", replacement))
        return run_in_memory(graph, [scores]).load(scores).scores


def compared(speech: Speech, check: Check) -> dict[str, str]:
    fast = trial_scores(speech, check.system, check.test, {})
    exact = trial_scores(speech, layered(check.system, {} if check.replaced else WHOLE), check.test, check.replaced)
    row, target = {"shortcut": check.shortcut, "system": check.about}, speech.trials.target
    for name, metric in (("eer", eer), ("min_dcf", min_dcf)):
        for suffix, scores in (("", fast), ("_without", exact)):
            row[name + suffix] = f"{100 * metric(scores[target], scores[~target]):.3f}"
    return row | {"score_change": f"{np.std(fast - exact) / np.std(exact):.1e}", "corpus": speech.description}


def main(corpus: str) -> None:
    speech, rows = read_corpus(corpus), []
    for check in CHECKS:
        rows.append(compared(speech, check))
        print(*rows[-1].values(), sep="\t", flush=True)
    write_table(TABLE, rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
