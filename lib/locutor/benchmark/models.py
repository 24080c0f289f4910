"""The races of the model kernels. Both sides start from the same model and the same features."""

import re
from collections.abc import Iterator

import numpy as np
from sklearn.mixture import GaussianMixture

from locutor.arrays import Array
from locutor.benchmark.kaldi import Kaldi
from locutor.benchmark.race import Contestant, Race, relative_error
from locutor.benchmark.workload import Size
from locutor.gmm.adaptation import adapt_means
from locutor.gmm.mixture import Mixture
from locutor.gmm.scoring import corrections, log_ratios
from locutor.gmm.statistics import accumulate, counts_and_sums
from locutor.gmm.training import expect, maximise
from locutor.seeds import generator
from locutor.subspace.factors import Centred, Subspace, improve, train_subspace

SPEAKERS = 50
RANK = 100


def model_races(kaldi: Kaldi, size: Size) -> Iterator[Race]:
    kaldi.write_mixture("ubm", size.ubm)
    yield ubm_iteration(kaldi, size)
    yield scoring(kaldi, size)
    yield from ivectors(kaldi, size)


def ubm_iteration(kaldi: Kaldi, size: Size) -> Race:
    ubm, utterances = size.ubm, size.features[::4]
    frames = np.concatenate(utterances)
    kaldi.write_ark("frames", utterances)
    counts = expect(ubm, frames).counts

    def moved(means: Array) -> Array:
        return (means - ubm.means)[counts > 20]  # the toolkits treat starved Gaussians differently

    def scikit_learn() -> Array:
        mixture = GaussianMixture(len(ubm.weights), covariance_type="diag", reg_covar=1e-3)
        start = ubm.weights, ubm.means, 1 / ubm.deviations
        mixture.weights_, mixture.means_, mixture.precisions_cholesky_ = (x.astype(np.float32) for x in start)
        mixture._m_step(frames, mixture._e_step(frames)[1])
        return mixture.means_

    script = """gmm-global-acc-stats ubm ark:frames ubm.acc
        gmm-global-est --remove-low-count-gaussians=false ubm ubm.acc ubm.next"""
    peers = {
        "scikit-learn": Contestant(scikit_learn, moved),
        "Kaldi": Contestant(lambda: kaldi.run(script), lambda _: moved(kaldi.read_mixture("ubm.next").means)),
    }
    ours = Contestant(lambda: maximise(ubm, expect(ubm, frames), 1e-3).means, moved)
    work, flops = f"one EM iteration, {len(frames):,} frames, {size}", 4 * len(frames) * ubm.natural.size
    return Race(f"ubm{size.suffix}", work, ours, peers, relative_error, 0.01, flops)


def scoring(kaldi: Kaldi, size: Size) -> Race:
    """Kaldi has no MAP program for these mixtures, so the models are adapted beforehand for both sides.

    Its scores are compared after an untimed run with each frame's Gaussians in ascending order. In the order that
    `gmm-gselect` gives, Kaldi mistakes a few selections for consecutive ranges, which moves scores by about 0.001.
    """
    ubm, step = size.ubm, len(size.features) // SPEAKERS
    enrolments, tests = size.features[::step][:SPEAKERS], size.features[1::step][:SPEAKERS]
    statistics = [accumulate(ubm, frames) for frames in enrolments]
    means = np.array([adapt_means(ubm, each.counts, each.sums, 10) for each in statistics], np.float32)
    names = [f"model{number}" for number in range(SPEAKERS)]
    for name, own in zip(names, means, strict=True):
        kaldi.write_mixture(name, Mixture(ubm.weights, own, ubm.variances))
    kaldi.write_ark("tests", tests)
    select = "gmm-gselect --n=10 ubm ark:tests"
    likelihoods = f"""for model in ubm {" ".join(names)}; do
            gmm-global-get-frame-likes --average=true --gselect=ark:best $model ark:tests ark,t:$model.likes
        done"""

    script = f"{select} ark:best\n{likelihoods}"

    def ratios(_: None) -> Array:
        kaldi.run(f"{select} ark,t:best")
        listed = (kaldi.folder / "best").read_text()
        ascending = re.sub(r"(?<= )[\d ]+(?=;)", lambda row: " ".join(sorted(row[0].split(), key=int)) + " ", listed)
        (kaldi.folder / "best").write_text(ascending)
        kaldi.run(likelihoods)
        likes = np.array([list(kaldi.read_numbers(f"{name}.likes").values()) for name in ("ubm", *names)])
        return likes[1:] - likes[0]

    def ours() -> Array:
        models = corrections(ubm, means)
        return np.column_stack([log_ratios(ubm, models, frames, 10) for frames in tests])

    flops = 2 * sum(map(len, tests)) * (ubm.natural.size + 10 * SPEAKERS * ubm.means.shape[1])
    work, peers = f"50 x 50 ten-second trials, top 10, {size}", {"Kaldi": Contestant(lambda: kaldi.run(script), ratios)}
    return Race(f"scoring{size.suffix}", work, Contestant(ours), peers, relative_error, 1e-3, flops)


def ivectors(kaldi: Kaldi, size: Size) -> Iterator[Race]:
    """Kaldi prunes its posteriors and spends one factor on the mean, so the answers are close but not equal."""
    ubm, features = size.ubm, size.features

    def statistics() -> Centred:
        return Centred.about(ubm, *map(np.array, zip(*(counts_and_sums(ubm, x) for x in features), strict=True)))

    held = statistics()
    loadings = train_subspace(held.batches, RANK, 2, generator("benchmark")).loadings
    loadings[..., 0] = 0
    kaldi.write_ark("features", features)
    kaldi.write_extractor("extractor", ubm, loadings)
    posteriors = "gmm-global-get-post --n=20 --min-post=0.025 ubm ark:features ark:posteriors"
    extract = "ivector-extract --num-threads=1 --compute-objf-change=false {} ark:features ark:posteriors ark:vectors"
    train = """ivector-extractor-acc-stats --num-threads=1 --compute-auxf=false --update-variances=false \\
            extractor ark:features ark:posteriors extractor.acc
        ivector-extractor-est --num-threads=1 extractor extractor.acc extractor.next"""

    def geometry(vectors: Array) -> Array:
        """The projection onto the vectors' span, which no invertible transform of the factors changes."""
        basis = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)[0][:, : RANK - 1]
        return basis @ basis.T

    def trained(_: None) -> Array:
        kaldi.run(extract.format("extractor.next"))
        return geometry(np.array(kaldi.read_ark("vectors")))

    work = f"{len(features)} ten-second utterances, rank {RANK}, {size}"
    evidence = 2 * len(features) * (len(ubm.weights) * RANK * (RANK + 1) / 2 + loadings.size)
    alignment = 3 * sum(map(len, features)) * ubm.natural.size
    ours = Contestant(lambda: Subspace(loadings).factors(statistics()), lambda vectors: vectors[:, 1:])
    script = f"{posteriors}\n{extract.format('extractor')}"
    theirs = Contestant(lambda: kaldi.run(script), lambda _: np.array(kaldi.read_ark("vectors"))[:, 1:])
    yield Race(
        f"ivector-extract{size.suffix}", work, ours, {"Kaldi": theirs}, relative_error, 0.1, evidence + alignment
    )
    ours = Contestant(lambda: improve(Subspace(loadings), held.batches()), lambda new: geometry(new.factors(held)))
    theirs = Contestant(lambda: kaldi.run(train), trained)
    yield Race(f"ivector-train{size.suffix}", work, ours, {"Kaldi": theirs}, relative_error, 0.2, 2 * evidence)
