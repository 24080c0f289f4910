"""The kernels' work again, slowly: in float64, with the libraries' own functions, and with no shortcut."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import log_ndtr, logsumexp, softmax

from locutor.arrays import Array, Arrays
from locutor.features.cepstra import log_energies
from locutor.gmm.log_bands import Noise
from locutor.gmm.mixture import Mixture
from locutor.gmm.pmc import LogNormal
from locutor.gmm.sampled_pmc import Sampled
from locutor.gmm.statistics import Statistics
from locutor.methods.facts import Observation
from locutor.methods.scorers.gmm import Map
from locutor.methods.scorers.masked import Bounded
from locutor.methods.scorers.noise import CombiningScorer
from locutor.missing.evidence import CERTAIN, Evidence
from locutor.subspace.factors import RIDGE, Centred, Subspace


def densities(mixture: Mixture, frames: Array) -> Array:
    x, precisions = frames.astype(float), 1 / mixture.variances
    constants = (mixture.means**2 * precisions + np.log(2 * np.pi * mixture.variances)).sum(axis=1)
    return np.log(mixture.weights) + x @ (mixture.means * precisions).T - (x**2 @ precisions.T + constants) / 2


def accumulate(mixture: Mixture, frames: Array) -> Statistics:
    found, x = densities(mixture, frames), frames.astype(float)
    posteriors = softmax(found, axis=1)
    log_likelihood = (found.max(axis=1) - np.log(posteriors.max(axis=1))).sum()
    return Statistics(posteriors.sum(axis=0), posteriors.T @ x, posteriors.T @ x**2, log_likelihood)


def counts_and_sums(mixture: Mixture, frames: Array) -> tuple[Array, Array]:
    statistics = accumulate(mixture, frames)
    return statistics.counts, statistics.sums


def _best(log_densities: Array, top: int) -> Array:
    return np.argpartition(-log_densities, top, axis=1)[:, :top]


def ratios(mixtures: Sequence[Mixture], frames: Array, top: int) -> Array:
    """Of each later mixture against the first, over the best Gaussians of that one."""
    best = _best(densities(mixtures[0], frames), top)

    def log_likelihood(mixture: Mixture) -> float:
        distances = ((frames[:, None].astype(float) - mixture.means[best]) ** 2 / mixture.variances[best]).sum(axis=2)
        constants = np.log(mixture.weights) - np.log(mixture.variances).sum(axis=1) / 2
        return logsumexp(constants[best] - distances / 2, axis=1).mean()

    found = np.array(list(map(log_likelihood, mixtures)))
    return found[1:] - found[0]


def map_scores(scorer: Map, enrolled: Arrays, tests: Sequence[Observation], ubm: Mixture) -> Array:
    mixtures = [ubm, *(replace(ubm, means=means) for means in enrolled["means"])]
    return np.column_stack([ratios(mixtures, test["frames"], scorer.top) for test in tests])


def pmc_scores(
    scorer: CombiningScorer, enrolled: Arrays, tests: Sequence[Observation], pmc: LogNormal | Sampled
) -> Array:
    """Each speaker's model is combined with the noise by itself, variances included."""
    model, scores = pmc.model, []
    speakers = [
        replace(pmc, model=replace(model, ubm=replace(model.ubm, means=means), bands=replace(model.bands, means=bands)))
        for means in enrolled["means"]
        for bands in [model.bands.means + model.by_order(means - model.ubm.means)[:, 0] @ model.inverse]
    ]
    for test in tests:
        noise = Noise(test["noise_mean"], test["noise_covariance"], float(test["speech_log_gain"]))
        mixtures = [each.combine(noise, test["noise_dynamics"]).ubm for each in (pmc, *speakers)]
        scores.append(ratios(mixtures, test["frames"], scorer.top))
    return np.column_stack(scores)


def _marginals(evidence: Evidence, means: Array, deviations: Array) -> Array:
    """(frames, gaussians) by the formula of `missing.evidence`."""
    values, bounds, odds = (each[:, None].astype(float) for each in vars(evidence).values())
    heard = -(((values - means) / deviations) ** 2) / 2 - np.log(np.sqrt(2 * np.pi) * deviations)
    cells = np.logaddexp(odds + heard, log_ndtr((bounds - means) / deviations))
    return np.where(odds >= CERTAIN, heard, cells).sum(axis=2)


def masked_scores(scorer: Bounded, enrolled: Arrays, tests: Sequence[Observation], ubm: Mixture) -> Array:
    log_weights, scores = np.log(ubm.weights), []
    for test in tests:
        evidence = scorer.evidence(test["frames"], log_energies(test["noisy_bands"]), test["mask"])
        best = _best(log_weights + _marginals(evidence, ubm.means, ubm.deviations), scorer.top)
        parts = (_marginals(evidence, means[best], ubm.deviations[best]) for means in (ubm.means, *enrolled["means"]))
        found = np.array([logsumexp(log_weights[best] + each, axis=1).mean() for each in parts])
        scores.append(found[1:] - found[0])
    return np.column_stack(scores)


def _posteriors(subspace: Subspace, stats: Centred) -> tuple[Array, Array]:
    """The means and the covariances of each utterance's factors."""
    loadings = subspace.loadings.astype(float)
    covariances = np.linalg.inv(np.eye(subspace.rank) + np.tensordot(stats.counts, loadings.mT @ loadings, 1))
    return np.matvec(covariances, np.tensordot(stats.sums, loadings, 2)), covariances


def factors(subspace: Subspace, stats: Centred) -> Array:
    return _posteriors(subspace, stats)[0]


def improve(subspace: Subspace, batches: Iterable[Centred]) -> Subspace:
    stats = Centred(*map(np.concatenate, zip(*((each.counts, each.sums) for each in batches), strict=True)))
    means, covariances = _posteriors(subspace, stats)
    moments = covariances + means[:, :, None] * means[:, None]
    weighted = np.tensordot(stats.counts.T, moments, 1) + RIDGE * np.eye(subspace.rank)
    loadings = np.linalg.solve(weighted, np.tensordot(stats.sums, means, (0, 0)).mT).mT
    return Subspace(loadings @ np.linalg.cholesky(moments.mean(axis=0)))
