import numpy as np

from locutor.gmm.extended_map import correlated_directions, extended_means
from locutor.gmm.mixture import Mixture


def mixture(rng):
    return Mixture(np.full(5, 0.2), rng.normal(size=(5, 2)), rng.uniform(0.3, 3, (5, 2)))


def test_the_means_are_the_posterior_under_the_full_prior_covariance():
    rng = np.random.default_rng(0)
    ubm, directions, counts = mixture(rng), rng.normal(size=(3, 5, 2)), np.array([0, 1, 4, 30, 9.0])
    sums = counts[:, None] * rng.normal(size=(5, 2))
    factors, variances = (directions * ubm.deviations).reshape(3, -1), ubm.variances.ravel()
    prior = np.linalg.inv(factors.T @ factors + np.diag(variances / 8))
    posterior = prior + np.diag(np.repeat(counts, 2) / variances)
    expected = np.linalg.solve(posterior, prior @ ubm.means.ravel() + sums.ravel() / variances)
    np.testing.assert_allclose(extended_means(ubm, directions, counts, sums, 8).ravel(), expected)


def test_a_learnt_correlation_moves_a_gaussian_that_was_never_heard():
    rng = np.random.default_rng(1)
    ubm, voice = mixture(rng), rng.normal(size=(5, 2))
    means = ubm.means + rng.normal(size=(30, 1, 1)) * voice
    directions = correlated_directions(ubm, np.full((30, 5), 1e4), 1e4 * means, 1000, 2)
    counts = np.array([0, 500, 500, 500, 500.0])
    found = extended_means(ubm, directions, counts, counts[:, None] * (ubm.means + 2 * voice), 1000)
    np.testing.assert_allclose(found[0], ubm.means[0] + 2 * voice[0], atol=0.02)
