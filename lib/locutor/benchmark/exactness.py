"""What float32 and the fast exponential cost in EER: `python -m locutor.benchmark.exactness CORPUS`.

The GMM-UBM baseline is trained, enrolled and scored twice from the same features: by the kernels, and by the plain
formulas in float64.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.special import logsumexp

from locutor.arrays import Array
from locutor.corpus.load import load_corpus
from locutor.corpus.protocol.build import make_protocol
from locutor.corpus.settings import CorpusSettings
from locutor.gmm.adaptation import adapt_means
from locutor.gmm.mixture import Mixture
from locutor.gmm.scoring import corrections, log_ratios
from locutor.gmm.statistics import Statistics, accumulate
from locutor.methods.step import Background, Resources
from locutor.metrics.detection import eer
from locutor.pipeline.audio_input import load_audio
from locutor.pipeline.chain import Chain
from locutor.pipeline.routes import Pipeline
from locutor.pipeline.system import System


def plain_densities(mixture: Mixture, frames: Array) -> Array:
    x, precisions = frames.astype(float), 1 / mixture.variances
    constants = (mixture.means**2 * precisions + np.log(2 * np.pi * mixture.variances)).sum(axis=1)
    return np.log(mixture.weights) + x @ (mixture.means * precisions).T - (x**2 @ precisions.T + constants) / 2


def plain_statistics(mixture: Mixture, frames: Array) -> Statistics:
    densities, x = plain_densities(mixture, frames), frames.astype(float)
    best = densities.max(axis=1, keepdims=True)
    totals = (posteriors := np.exp(densities - best)).sum(axis=1, keepdims=True)
    posteriors /= totals
    return Statistics(posteriors.sum(axis=0), posteriors.T @ x, posteriors.T @ x**2, (best + np.log(totals)).sum())


def plain_ratios(ubm: Mixture, means: Array, frames: Array, top: int) -> Array:
    best = np.argpartition(-plain_densities(ubm, frames), top, axis=1)[:, :top]
    constants, precisions = (np.log(ubm.weights) - np.log(ubm.deviations).sum(axis=1))[best], 1 / ubm.variances[best]
    distances = (((frames[:, None] - each[best]) ** 2 * precisions).sum(axis=2) for each in (ubm.means, *means))
    likelihoods = np.array([logsumexp(constants - each / 2, axis=1).mean() for each in distances])
    return likelihoods[1:] - likelihoods[0]


def fast_ratios(ubm: Mixture, means: Array, frames: Array, top: int) -> Array:
    return log_ratios(ubm, corrections(ubm, means), frames, top)


def main(source: str) -> None:
    settings, system = CorpusSettings(corpus=source), System.parse()
    corpus = load_corpus(settings, Path("data"), Path("exp/corpus"))
    split, scorer = make_protocol(corpus, settings).evaluation, system.chosen("scorer")
    route = [
        link for link in Pipeline(system, Resources(system.working_rate(corpus.rate))).test()[0] if link.place != "ubm"
    ]
    heard = Chain.prepare(route, {}).run(
        (load_audio(each, {"samples"}) for each in corpus.utterances.values()), {"frames"}
    )
    frames = {name: each["frames"] for name, each in zip(corpus.utterances, heard, strict=True)}
    background, trials = Background(lambda: ({"frames": frames[each]} for each in split.background)), split.trials

    def scores(statistics: Callable[..., Statistics], ratios: Callable[..., Array]) -> Array:
        with patch("locutor.gmm.training.accumulate", statistics):
            ubm = Mixture(**system.chosen("ubm").fit(background))
        enrolled = (statistics(ubm, np.concatenate([frames[each] for each in own])) for own in split.models.values())
        means = np.array([adapt_means(ubm, each.counts, each.sums, scorer.relevance) for each in enrolled])
        found = np.empty(len(trials))
        for number, test in enumerate(trials.tests):
            own = trials.test_index == number
            found[own] = ratios(ubm, means[trials.model_index[own]], frames[test], scorer.top)
        return found

    fast, plain = scores(accumulate, fast_ratios), scores(plain_statistics, plain_ratios)
    for name, found in (("kernels", fast), ("float64", plain)):
        print(f"{name}: EER {100 * eer(found[trials.target], found[~trials.target]):.3f} %")
    print(f"The scores differ by {np.abs(fast - plain).max() / plain.std():.1e} of their deviation at most.")


if __name__ == "__main__":
    main(*sys.argv[1:])
