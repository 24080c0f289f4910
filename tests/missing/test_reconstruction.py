import numpy as np
import pytest
from scipy.optimize import lsq_linear
from scipy.special import log_ndtr, softmax

from locutor.gmm.mixture import Mixture
from locutor.missing import imputation, reconstruction
from locutor.missing.conditioning import bounded_mode


def correlated(size, rng):
    factors = rng.normal(size=(size, 4))
    return rng.normal(size=size).astype(np.float32), (factors @ factors.T + 0.05 * np.eye(size)).astype(np.float32)


def optimum(mean, covariance, limits, known):
    """The bounded mode by SciPy's bounded least squares."""
    root = np.linalg.inv(np.linalg.cholesky(covariance.astype(float)))
    target = root @ mean - root[:, known] @ limits[known]
    return lsq_linear(root[:, ~known], target, (-np.inf, limits[~known]), method="bvls").x


@pytest.mark.parametrize(("size", "known"), [(1, 0), (16, 0), (30, 12), (48, 20)])
def test_the_bounded_mode_is_the_constrained_optimum(size, known, rng):
    for _ in range(10):
        mean, covariance = correlated(size + 2, rng)
        limits, cells = rng.multivariate_normal(mean, covariance).astype(np.float32), rng.permutation(size + 2)[:size]
        expected = optimum(mean[cells], covariance[np.ix_(cells, cells)], limits[cells], np.arange(size) < known)
        assert bounded_mode(mean, covariance, cells, known, limits) == pytest.approx(expected, abs=0.01)


def test_conditional_means_are_the_least_squares_regression(rng):
    frames = rng.multivariate_normal(*correlated(6, rng), 2000)
    reliable = np.array([True, False, True, True, False, False])
    regressors = np.column_stack([frames[:, reliable], np.ones(2000)])
    expected = regressors @ np.linalg.lstsq(regressors, frames)[0]
    moments = frames.mean(axis=0).astype(np.float32), np.cov(frames.T).astype(np.float32)
    found = imputation.conditional_means(*moments, frames, np.tile(reliable, (2000, 1)))
    assert found == pytest.approx(expected, abs=1e-3)


def test_cluster_reconstruction_follows_equations_19_to_22(rng, monkeypatch):
    monkeypatch.setattr(reconstruction, "NEGLIGIBLE_POSTERIOR", 0)
    means, covariances = map(np.array, zip(*(correlated(5, rng) for _ in range(3)), strict=True))
    clusters = Mixture(np.array([0.5, 0.3, 0.2]), means, np.einsum("kii->ki", covariances))
    limits, reliable = rng.normal(size=(20, 5)), rng.random((20, 5)) < 0.5
    reliable[:, 0] = False
    rebuilt = reconstruction.from_clusters(clusters, covariances, limits, reliable, 3)
    for frame, known, found in zip(limits, reliable, rebuilt, strict=True):
        z = (frame - means) / clusters.deviations
        cells = np.where(known, -(z**2) / 2 - np.log(clusters.deviations), log_ndtr(z))
        modes = [optimum(*cluster, frame, known) for cluster in zip(means, covariances, strict=True)]
        assert found[~known] == pytest.approx(softmax(np.log(clusters.weights) + cells.sum(axis=1)) @ modes, abs=0.01)
        assert found[known] == pytest.approx(frame[known])


def test_cluster_covariances_recover_planted_correlations(rng):
    planted, means = np.array([[[1, 0.8], [0.8, 1]], [[1, -0.5], [-0.5, 1]]]), np.array([[-9.0, 0], [9, 0]])
    frames = np.vstack([rng.multivariate_normal(*each, 4000) for each in zip(means, planted, strict=True)])
    found = reconstruction.cluster_covariances(Mixture(np.full(2, 0.5), means, np.ones((2, 2))), frames)
    assert found == pytest.approx(planted, abs=0.07)


@pytest.mark.parametrize(
    ("bound", "min_correlation", "neighbours", "expected"),
    [(9, 0.5, 9, 0.8 / 1.64 * (1 + 2)), (0.5, 0.5, 9, 0.5), (9, 0.9, 9, 0), (9, 0.5, 2, 0.8 / 1.64 * (1 + 2))],
)
def test_covariance_reconstruction_interpolates_an_autoregression(bound, min_correlation, neighbours, expected):
    over_time = 0.8 ** np.abs(np.subtract.outer(np.arange(5), np.arange(5)))
    model = np.zeros(10, np.float32), np.kron(over_time, np.eye(2)).astype(np.float32)
    limits = np.array([[7, -3], [1, 5], [bound, 4], [2, -6], [-5, 1]], np.float32)
    reliable = np.arange(10).reshape(5, 2) != 4
    rebuilt = reconstruction.from_neighbours(*model, limits, reliable, min_correlation, neighbours)
    assert rebuilt == pytest.approx(np.where(reliable, limits, expected), abs=1e-4)


def test_windows_run_from_earlier_to_later_frames():
    frames = np.arange(6).reshape(3, 2)
    assert reconstruction.windows(frames, 1, np.array([0, 1])).tolist() == [[0, 1, 0, 1, 2, 3], [0, 1, 2, 3, 4, 5]]


def test_integrated_background_matches_monte_carlo(rng):
    speech = Mixture(np.array([0.6, 0.4]), np.array([[-1.0, -1.5], [1, 1]]), np.array([[1, 0.5], [1.5, 3]]))
    chosen = rng.choice(2, 1_500_000, p=speech.weights)
    clean = rng.normal(speech.means[chosen], speech.deviations[chosen])
    heard = np.column_stack([clean[:, 0], np.maximum(clean[:, 1], rng.normal(0.5, 0.7, len(clean)))])
    points = np.array([[0, -0.2], [0, 0.7], [1, 1.6]], np.float32)
    expected = [clean[(np.abs(heard - point) < 0.1).all(axis=1), 1].mean() for point in points]
    found = imputation.integrated_background(speech, points, np.tile([True, False], (3, 1)), np.float32(0.5), 0.7, 2)
    assert found == pytest.approx(np.column_stack([points[:, 0], expected]), abs=0.06)
