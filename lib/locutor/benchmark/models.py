"""The races of the model kernels. Each side reads the same features and models from files, and writes its result."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from sklearn.mixture import GaussianMixture

from locutor.arrays import Array
from locutor.benchmark.kaldi import Kaldi
from locutor.benchmark.race import Contestant, Race, relative_error
from locutor.benchmark.workload import Size
from locutor.gmm.adaptation import adapt_means
from locutor.gmm.mixture import Mixture
from locutor.gmm.scoring import corrections, log_ratio_table
from locutor.gmm.shortlist import shortlisted
from locutor.gmm.statistics import accumulate, counts_and_sums
from locutor.gmm.training import expect, maximise
from locutor.methods.step import batches
from locutor.seeds import generator
from locutor.subspace.factors import BATCH, Centred, Subspace, improve, train_subspace

SPEAKERS = 50
RANK = 100


def model_races(kaldi: Kaldi, size: Size) -> Iterator[Race]:
    kaldi.write_mixture("ubm", size.ubm)
    yield ubm_iteration(kaldi, size)
    yield scoring(kaldi, size)
    yield from ivectors(kaldi, size)


def mapped(path: Path) -> Array:
    """As a stage reads its parent's arrays."""
    return np.asarray(np.load(path, mmap_mode="c"))


def with_and_without_shortlist(
    kaldi: Kaldi, work: Callable[[Mixture], None], answer: Callable[[], Array]
) -> list[Contestant]:
    """Our work from the UBM's file: with the shortlist, as by default, and with every Gaussian."""
    runs = lambda: work(shortlisted(kaldi.read_mixture("ubm"))), lambda: work(kaldi.read_mixture("ubm"))
    return [Contestant(run, lambda _: answer()) for run in runs]


def ubm_iteration(kaldi: Kaldi, size: Size) -> Race:
    utterances = size.features[::4]
    kaldi.write_ark("frames", utterances)
    counts = expect(size.ubm, np.concatenate(utterances)).counts

    def moved(name: str) -> Array:
        return (kaldi.read_mixture(name).means - size.ubm.means)[counts > 20]  # toolkits differ on starved Gaussians

    def iterate(ubm: Mixture) -> None:
        frames = np.concatenate(kaldi.read_ark("frames"))
        kaldi.write_mixture("ubm.ours", maximise(ubm, expect(ubm, frames), 1e-3))

    def scikit_learn() -> None:
        ubm, frames = kaldi.read_mixture("ubm"), np.concatenate(kaldi.read_ark("frames"))
        mixture = GaussianMixture(len(ubm.weights), covariance_type="diag", reg_covar=1e-3)
        start = ubm.weights, ubm.means, 1 / ubm.deviations
        mixture.weights_, mixture.means_, mixture.precisions_cholesky_ = (x.astype(np.float32) for x in start)
        mixture._m_step(frames, mixture._e_step(frames)[1])
        kaldi.write_mixture("ubm.scikit", Mixture(mixture.weights_, mixture.means_, mixture.covariances_))

    script = """gmm-global-acc-stats ubm ark:frames ubm.acc
        gmm-global-est --remove-low-count-gaussians=false ubm ubm.acc ubm.next"""
    peers = {
        "scikit-learn": Contestant(scikit_learn, lambda _: moved("ubm.scikit")),
        "Kaldi": kaldi.contestant(script, lambda: moved("ubm.next")),
    }
    work = f"one EM iteration, {sum(map(len, utterances)):,} frames, {size}"
    ours, no_shortlist = with_and_without_shortlist(kaldi, iterate, lambda: moved("ubm.ours"))
    return Race(f"ubm{size.suffix}", work, ours, peers, relative_error, 0.01, no_shortlist=no_shortlist)


def scoring(kaldi: Kaldi, size: Size) -> Race:
    """Kaldi has no MAP program for these mixtures, so the models are adapted beforehand for both sides.

    Its scores are compared after an untimed run with each frame's Gaussians in ascending order. In the order that
    `gmm-gselect` gives, Kaldi mistakes a few selections for consecutive ranges, which moves scores by about 0.001.
    """
    ubm, step, folder = size.ubm, len(size.features) // SPEAKERS, kaldi.folder
    statistics = [accumulate(ubm, frames) for frames in size.features[::step][:SPEAKERS]]
    means = np.array([adapt_means(ubm, each.counts, each.sums, 10) for each in statistics], np.float32)
    names = [f"model{number}" for number in range(SPEAKERS)]
    for name, own in zip(names, means, strict=True):
        kaldi.write_mixture(name, Mixture(ubm.weights, own, ubm.variances))
    np.save(folder / "models.npy", means)
    kaldi.write_ark("tests", size.features[1::step][:SPEAKERS])
    select, likes = "gmm-gselect --n=10 ubm ark:tests", "gmm-global-get-frame-likes --average=true --gselect=ark:best"
    likelihoods = "\n".join(f"{likes} {name} ark:tests ark,t:{name}.likes" for name in ("ubm", *names))

    def ratios() -> Array:
        kaldi.run(f"{select} ark,t:best")
        listed = (folder / "best").read_text()
        ascending = re.sub(r"(?<= )[\d ]+(?=;)", lambda row: " ".join(sorted(row[0].split(), key=int)) + " ", listed)
        (folder / "best").write_text(ascending)
        kaldi.run(likelihoods)
        found = np.array([list(kaldi.read_numbers(f"{name}.likes").values()) for name in ("ubm", *names)])
        return found[1:] - found[0]

    def score(ubm: Mixture) -> None:
        models = corrections(ubm, mapped(folder / "models.npy"))
        np.savetxt(folder / "our.ratios", log_ratio_table(ubm, models, kaldi.read_ark("tests"), 10))

    peers = {"Kaldi": kaldi.contestant(f"{select} ark:best\n{likelihoods}", ratios)}
    work = f"50 x 50 ten-second trials, top 10, {size}"
    ours, no_shortlist = with_and_without_shortlist(kaldi, score, lambda: np.loadtxt(folder / "our.ratios"))
    return Race(f"scoring{size.suffix}", work, ours, peers, relative_error, 1e-3, no_shortlist=no_shortlist)


def ivectors(kaldi: Kaldi, size: Size) -> Iterator[Race]:
    """Kaldi prunes its posteriors and spends one factor on the mean, so the answers are close but not equal.

    Each side trains from what its own earlier stage stores: Kaldi from features and posteriors, and we from statistics.
    """
    folder = kaldi.folder

    def statistics(ubm: Mixture, features: list[Array]) -> Centred:
        return Centred.about(ubm, *map(np.array, zip(*(counts_and_sums(ubm, x) for x in features), strict=True)))

    held = statistics(size.ubm, size.features)
    loadings = train_subspace(held.batches, RANK, 2, generator("benchmark")).loadings
    loadings[..., 0] = 0
    for name, array in {"loadings": loadings, **vars(held)}.items():
        np.save(folder / f"{name}.npy", array)
    kaldi.write_ark("features", size.features)
    kaldi.write_extractor("extractor", size.ubm, loadings)
    posteriors = "gmm-global-get-post --n=20 --min-post=0.025 ubm ark:features ark:posteriors"
    extract = "ivector-extract --num-threads=1 --compute-objf-change=false {} ark:features ark:posteriors ark:vectors"
    train = """ivector-extractor-acc-stats --num-threads=1 --compute-auxf=false --update-variances=false \\
            extractor ark:features ark:posteriors extractor.acc
        ivector-extractor-est --num-threads=1 extractor extractor.acc extractor.next"""

    def our_extraction(ubm: Mixture) -> None:
        subspace = Subspace(mapped(folder / "loadings.npy"))
        parts = (subspace.factors(statistics(ubm, batch)) for batch in batches(kaldi.read_ark("features"), BATCH))
        kaldi.write_ark("our.vectors", [vector for part in parts for vector in part])

    def our_training() -> None:
        loadings, counts, sums = (mapped(folder / f"{name}.npy") for name in ("loadings", "counts", "sums"))
        np.save(folder / "next.npy", improve(Subspace(loadings), Centred(counts, sums).batches()).loadings)

    def vectors(name: str) -> Array:
        return np.array(kaldi.read_ark(name))

    def geometry(vectors: Array) -> Array:
        """The projection onto the vectors' span, which no invertible transform of the factors changes."""
        basis = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)[0][:, : RANK - 1]
        return basis @ basis.T

    def trained() -> Array:
        kaldi.run(extract.format("extractor.next"))
        return geometry(vectors("vectors"))

    work = f"{len(size.features)} ten-second utterances, rank {RANK}, {size}"
    ours, no_shortlist = with_and_without_shortlist(kaldi, our_extraction, lambda: vectors("our.vectors")[:, 1:])
    theirs = kaldi.contestant(f"{posteriors}\n{extract.format('extractor')}", lambda: vectors("vectors")[:, 1:])
    yield Race(
        f"ivector-extract{size.suffix}", work, ours, {"Kaldi": theirs}, relative_error, 0.1, no_shortlist=no_shortlist
    )
    ours = Contestant(our_training, lambda _: geometry(Subspace(mapped(folder / "next.npy")).factors(held)))
    yield Race(
        f"ivector-train{size.suffix}", work, ours, {"Kaldi": kaldi.contestant(train, trained)}, relative_error, 0.2
    )
