"""Training a mixture by expectation-maximisation, growing it from one Gaussian."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce
from operator import add

import numpy as np

from locutor.arrays import Array
from locutor.gmm.mixture import Mixture
from locutor.gmm.shortlist import shortlisted
from locutor.gmm.statistics import Statistics, accumulate

CHUNK = 8192  # frames per task: fixed, so that the sums do not depend on the number of threads
GROWTH_ITERATIONS = 4
GROWTH_FRAMES = 200  # per Gaussian, while the mixture is still growing
OVERALL_FRAMES = 100_000  # enough for the overall mean and variance
MINIMUM_COUNT = 2.0  # a Gaussian with fewer frames keeps its mean and variance


def expect(mixture: Mixture, frames: Array, threads: int = 1) -> Statistics:
    chunks = (frames[start : start + CHUNK] for start in range(0, len(frames), CHUNK))
    with ThreadPoolExecutor(threads) as pool:
        return reduce(add, pool.map(partial(accumulate, mixture), chunks))


def maximise(previous: Mixture, stats: Statistics, variance_floor: Array | float) -> Mixture:
    counts = np.maximum(stats.counts, MINIMUM_COUNT)[:, None]
    fed = stats.counts[:, None] >= MINIMUM_COUNT
    means = np.where(fed, stats.sums / counts, previous.means)
    variances = np.where(fed, stats.squares / counts - means**2, previous.variances)
    return Mixture(counts[:, 0] / counts.sum(), means, np.maximum(variances, variance_floor))


def split(mixture: Mixture, gaussians: int, rng: np.random.Generator) -> Mixture:
    """Grow to `gaussians`, at most twice as many, by parting the heaviest along random directions.

    A Gaussian's direction and its child's place do not depend on its rank. Rounding can reorder two weights that nearly
    tie, and another processor would then train another mixture.
    """
    parents = np.sort(np.argsort(-mixture.weights, kind="stable")[: gaussians - len(mixture.weights)])
    steps = (0.2 * mixture.deviations * rng.standard_normal(mixture.means.shape))[parents]
    weights, means = mixture.weights.copy(), mixture.means.copy()
    weights[parents] /= 2
    means[parents] -= steps
    return Mixture(
        np.concatenate([weights, weights[parents]]),
        np.concatenate([means, means[parents] + 2 * steps]),
        np.concatenate([mixture.variances, mixture.variances[parents]]),
    )


def train_mixture(
    frames: Array,
    gaussians: int,
    rng: np.random.Generator,
    iterations: int = 10,
    variance_floor: float = 0.01,
    threads: int = 1,
    shortlist: bool = False,
) -> Mixture:
    """Double the mixture on samples of the frames, then run `iterations` of EM on all of them.

    `variance_floor` is a fraction of each dimension's overall variance. With `shortlist`, a large mixture meets each
    frame with only its nearest Gaussians.
    """

    def improved(mixture: Mixture, frames: Array) -> Mixture:
        return maximise(mixture, expect(shortlisted(mixture) if shortlist else mixture, frames, threads), floor)

    frames = frames[rng.permutation(len(frames))]
    some = frames[:OVERALL_FRAMES].astype(np.float64)
    variances = np.maximum(some.var(axis=0), 1e-6)
    mixture = Mixture(np.ones(1), some.mean(axis=0)[None], variances[None])
    floor = variance_floor * variances
    while (size := len(mixture.weights)) < gaussians:
        mixture = split(mixture, min(2 * size, gaussians), rng)
        for _ in range(GROWTH_ITERATIONS):
            mixture = improved(mixture, frames[: 2 * size * GROWTH_FRAMES])
    for _ in range(iterations):
        mixture = improved(mixture, frames)
    return mixture


def sample_frames(utterances: Iterable[Array], limit: int, rng: np.random.Generator) -> Array:
    """All the frames, or an even random sample of `limit` of them, in bounded memory."""
    kept: list[tuple[Array, Array]] = []  # frames, each with a random key; the lowest keys are the sample
    held, threshold = 0, 1.0
    for frames in utterances:
        keys = rng.random(len(frames))
        kept.append((frames[keys <= threshold], keys[keys <= threshold]))
        held += len(kept[-1][1])
        if held > 1.25 * limit:
            kept = [_lowest_keys(kept, limit)]
            held, threshold = limit, kept[0][1].max()
    return _lowest_keys(kept, limit)[0]


def _lowest_keys(parts: list[tuple[Array, Array]], limit: int) -> tuple[Array, Array]:
    frames, keys = (np.concatenate(column) for column in zip(*parts, strict=True))
    if len(keys) <= limit:
        return frames, keys
    lowest = keys <= np.partition(keys, limit - 1)[limit - 1]
    return frames[lowest], keys[lowest]
