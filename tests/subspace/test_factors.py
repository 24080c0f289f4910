import numpy as np
import pytest
import scipy

from locutor.gmm.mixture import Mixture
from locutor.subspace.factors import Centred, Subspace, improve, train_subspace
from locutor.subspace.joint import JointModel, estimate_relevance

GAUSSIANS, DIMENSIONS = 8, 3


def loadings(rng, rank):
    return 0.5 * rng.standard_normal((GAUSSIANS, DIMENSIONS, rank), np.float32)


def speak(rng, offsets):
    counts = rng.gamma(2, 5, offsets.shape[:2])[..., None]
    sums = counts * offsets + np.sqrt(counts) * rng.standard_normal(offsets.shape)
    return Centred(counts[..., 0].astype(np.float32), sums.astype(np.float32))


def planted(rng, rank, utterances):
    truth = Subspace(loadings(rng, rank))
    return truth, speak(rng, truth.offsets(rng.standard_normal((utterances, rank))))


def posterior(matrix, counts, sums):
    matrix = matrix.astype(float)
    covariance = np.linalg.inv(np.eye(matrix.shape[1]) + matrix.T @ np.diag(np.repeat(counts, DIMENSIONS)) @ matrix)
    return covariance @ matrix.T @ sums.ravel(), covariance


def log_likelihood(subspace, stats):
    """Of each utterance's mean supervector, which is Gaussian with covariance TT' + 1 / N."""
    prior, counts = subspace.matrix.astype(float) @ subspace.matrix.T, np.repeat(stats.counts, DIMENSIONS, axis=1)
    pairs = zip(counts, stats.sums, strict=True)
    return sum(scipy.stats.multivariate_normal.logpdf(f.ravel() / n, cov=prior + np.diag(1 / n)) for n, f in pairs)


def test_statistics_are_centred_in_units_of_deviations():
    ubm = Mixture(np.ones(1), np.array([[1.0, -2.0]]), np.array([[4.0, 0.25]]))
    assert Centred.about(ubm, np.array([[3.0]]), np.array([[[9.0, -5.0]]])).sums.tolist() == [[[3, 2]]]


@pytest.mark.parametrize("rank", [1, 4, 5])
def test_factors_are_the_posterior_means(rng, rank):
    truth, stats = planted(rng, rank, 300)
    expected = [posterior(truth.matrix, *each)[0] for each in zip(stats.counts, stats.sums, strict=True)]
    np.testing.assert_allclose(truth.factors(stats), expected, atol=1e-4)


@pytest.mark.parametrize("rank", [1, 4, 5])
def test_an_iteration_matches_the_plain_formulas(rng, rank):
    (_, stats), start = planted(rng, rank, 300), Subspace(loadings(rng, rank))
    posteriors = [posterior(start.matrix, *each) for each in zip(stats.counts, stats.sums, strict=True)]
    means, moments = np.array([w for w, _ in posteriors]), np.array([c + np.outer(w, w) for w, c in posteriors])
    weighted, crossed = np.einsum("ug,urs->grs", stats.counts, moments), np.einsum("ugd,ur->gdr", stats.sums, means)
    expected = crossed @ np.linalg.inv(weighted) @ np.linalg.cholesky(moments.mean(axis=0))
    np.testing.assert_allclose(improve(start, stats.batches()).loadings, expected, atol=1e-4)


def test_em_raises_the_likelihood(rng):
    (_, stats), subspace = planted(rng, 3, 40), Subspace(loadings(rng, 3))
    likelihoods = [log_likelihood(subspace := improve(subspace, stats.batches()), stats) for _ in range(4)]
    assert (np.diff(likelihoods) > 0).all()


def test_em_recovers_a_planted_covariance(rng):
    truth, stats = planted(rng, 3, 2000)
    found = train_subspace(stats.batches, 3, 10, rng).matrix
    covariance = truth.matrix @ truth.matrix.T
    assert np.linalg.norm(found @ found.T - covariance) < 0.1 * np.linalg.norm(covariance)


def test_a_gaussian_that_saw_no_speech_has_no_loadings(rng):
    _, stats = planted(rng, 3, 20)
    stats.counts[:, 0] = stats.sums[:, 0] = 0
    found = train_subspace(stats.batches, 3, 3, rng).loadings
    assert not found[0].any() and np.isfinite(found).all()


@pytest.mark.parametrize(("voices", "channels"), [(2, 3), (0, 3), (2, 0)])
def test_a_speaker_is_the_joint_posterior_mean_without_its_session(rng, voices, channels):
    model, stats = JointModel(loadings(rng, voices), loadings(rng, channels), 6.0), planted(rng, 4, 1)[1]
    size = GAUSSIANS * DIMENSIONS
    speaker = np.hstack([model.voices.reshape(size, voices), np.eye(size) / np.sqrt(6)])
    factors, _ = posterior(np.hstack([speaker, model.channels.reshape(size, channels)]), stats.counts[0], stats.sums[0])
    np.testing.assert_allclose(model.speaker_offsets(stats).ravel(), speaker @ factors[: voices + size], atol=1e-4)
    np.testing.assert_allclose(model.speaker_factors(stats)[0], factors[: voices + size], atol=1e-4)


def test_the_linear_score_is_the_slope_of_the_likelihood_ratio_in_the_session(rng):
    model, test = JointModel(loadings(rng, 0), loadings(rng, 2), 6.0), planted(rng, 4, 1)[1]
    matrix, counts, direction = model.channels.reshape(-1, 2), test.counts[0], loadings(rng, 1).ravel()
    session = matrix @ posterior(matrix, counts, test.sums[0])[0]

    def per_frame(offset):
        return (offset @ test.sums.ravel() - np.repeat(counts, DIMENSIONS) @ offset**2 / 2) / counts.sum()

    slope = (per_frame(session + direction) - per_frame(session - direction)) / 2
    assert model.linear_scores(direction[None], test).item() == pytest.approx(slope, rel=1e-3)


def test_a_planted_relevance_is_recovered_for_each_gaussian(rng):
    relevance = np.linspace(2, 16, GAUSSIANS)
    stats = speak(rng, rng.standard_normal((3000, GAUSSIANS, DIMENSIONS)) / np.sqrt(relevance)[:, None])
    np.testing.assert_allclose(estimate_relevance(stats), relevance, rtol=0.12)
