import numpy as np
import pytest
import scipy
from sklearn.covariance import shrunk_covariance
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from locutor.subspace import covariance
from locutor.subspace.covariance import Covariance
from locutor.subspace.plda import train_plda
from locutor.subspace.projections import lda, nap, wccn


def population(rng, speakers, each, dimensions):
    voices, sessions = rng.standard_normal((2, dimensions, dimensions))
    owners = np.repeat(np.arange(speakers), each)
    vectors = 3 + (rng.standard_normal((speakers, dimensions)) @ voices)[owners]
    return vectors + rng.standard_normal(vectors.shape) @ sessions, owners, voices.T @ voices, sessions.T @ sessions


def dense(matrix):
    return matrix.times(np.eye(matrix.axes.shape[1]))


def covariances(plda):
    colouring = np.linalg.inv(dense(plda.whitening))
    return colouring @ dense(plda.between) @ colouring, colouring @ colouring


@pytest.mark.parametrize("dimensions", [4, 40])
def test_wccn_is_the_inverse_root_of_the_shrunk_covariance(rng, dimensions):
    vectors, owners, *_ = population(rng, 5, 4, dimensions)
    within = np.mean([np.cov(vectors[owners == speaker].T) for speaker in range(5)], axis=0)
    root = dense(wccn(vectors, owners, 0.3))
    np.testing.assert_allclose(root @ shrunk_covariance(within, 0.3) @ root, np.eye(dimensions), atol=1e-5)


def test_a_singular_covariance_with_no_shrinkage_stays_finite(rng):
    assert np.isfinite(dense(wccn(*population(rng, 3, 2, 20)[:2], 0))).all()


@pytest.mark.parametrize("exact_size", [10, 3000])
def test_the_axes_left_out_share_the_remaining_variance(rng, monkeypatch, exact_size):
    monkeypatch.setattr(covariance, "EXACT_SIZE", exact_size)
    rows = rng.standard_normal((200, 30)) * np.r_[9, 5, np.ones(28)]
    values = np.linalg.eigvalsh(rows.T @ rows / 200)[::-1]
    np.testing.assert_allclose(Covariance.of(rows, 200, 2).values, [*values[:2], values[2:].mean()], rtol=1e-5)


def test_nap_removes_planted_session_directions_and_keeps_the_rest(rng):
    basis, owners = scipy.stats.ortho_group.rvs(50, random_state=0), np.repeat(np.arange(6), 4)
    vectors = 10 * rng.standard_normal((6, 50))[owners] + rng.standard_normal((24, 2)) @ basis[:2]
    np.testing.assert_allclose(dense(nap(vectors, owners, 2)), basis[2:].T @ basis[2:], atol=1e-6)


def test_lda_agrees_with_scikit_learn(rng):
    vectors, owners, *_ = population(rng, 8, 10, 6)
    theirs = LinearDiscriminantAnalysis(solver="eigen").fit(vectors, owners).scalings_[:, :3].T
    unbiased = np.sqrt(9 / 10)
    np.testing.assert_allclose(abs(lda(vectors, owners, 3, 0)), abs(theirs) * unbiased, rtol=1e-3, atol=1e-5)


def test_plda_recovers_planted_covariances(rng):
    vectors, owners, *truth = population(rng, 5000, 2, 3)
    for found, planted in zip(covariances(train_plda(vectors, owners, 0, 0)), truth, strict=True):
        assert np.linalg.norm(found - planted) < 0.1 * np.linalg.norm(planted)


@pytest.mark.parametrize("dimensions", [3, 25])
def test_plda_scores_are_ratios_of_joint_gaussian_densities(rng, dimensions):
    vectors, owners, *_ = population(rng, 5, 4, dimensions)
    plda = train_plda(vectors, owners, 0.2, 0.3)
    between, within = covariances(plda)

    def one_speaker(rows):
        joint = np.kron(np.ones((len(rows), len(rows))), between) + np.kron(np.eye(len(rows)), within)
        return scipy.stats.multivariate_normal.logpdf((np.array(rows) - plda.mean).ravel(), cov=joint)

    speakers, tests = [vectors[:3], vectors[4:5]], vectors[[3, 9]] + rng.standard_normal((2, dimensions))
    expected = [[one_speaker([*s, t]) - one_speaker(s) - one_speaker([t]) for t in tests] for s in speakers]
    scores = plda.log_ratios(np.array([s.mean(axis=0) for s in speakers]), np.array([3, 1]), tests)
    np.testing.assert_allclose(scores, expected, atol=1e-3)


@pytest.mark.parametrize("dimensions", [3, 25])
def test_plda_gives_listed_pairs_among_many_vectors_the_scores_that_they_have_alone(rng, dimensions):
    plda = train_plda(*population(rng, 5, 4, dimensions)[:2], 0.2, 0.3)
    means, tests = population(rng, 300, 2, dimensions)[0].astype(np.float32).reshape(2, 300, -1)
    counts, (rows, columns) = rng.integers(1, 4, 300), rng.integers(300, size=(2, 40))
    alone = [plda.log_ratios(means[[m]], counts[[m]], tests[[t]]).item() for m, t in zip(rows, columns, strict=True)]
    np.testing.assert_allclose(plda.log_ratios(means, counts, tests, columns, rows), alone, atol=1e-4)
    np.testing.assert_allclose(plda.log_ratios(means, counts, tests)[rows, columns], alone, atol=1e-4)
