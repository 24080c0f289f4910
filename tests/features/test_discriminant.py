import numpy as np
import scipy
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from locutor.features.discriminant import class_scatter, hlda, lda


def mixed_classes(rng, means, deviations):
    """Frames whose classes are diagonal Gaussians under the returned transform."""
    classes = rng.choice(len(means), 20000, p=np.arange(2, len(means) + 2) / np.arange(2, len(means) + 2).sum())
    mixing = np.eye(means.shape[1]) + 0.4 * rng.standard_normal((means.shape[1],) * 2)
    return rng.normal(means[classes], deviations[classes]) @ mixing, classes, np.linalg.inv(mixing)


def cosines(first, second):
    return np.abs((first / np.linalg.norm(first, axis=0)).T @ (second / np.linalg.norm(second, axis=0)))


def test_lda_agrees_with_scikit_learn(rng):
    frames, classes, _ = mixed_classes(rng, rng.standard_normal((6, 4)), rng.uniform(0.5, 2, (6, 4)))
    expected = LinearDiscriminantAnalysis(solver="eigen").fit(frames, classes).scalings_
    np.testing.assert_allclose(np.abs(lda(class_scatter(frames, classes))), np.abs(expected), rtol=0.01, atol=1e-3)


def test_hlda_finds_a_direction_in_which_only_the_variances_differ(rng):
    means, deviations = np.zeros((4, 5)), np.ones((4, 5))
    means[:, 0], deviations[:, 1] = [-3, -1, 1, 3], [0.2, 3, 0.5, 1.5]
    means[:, 2] = [0.1, -0.1, -0.1, 0.1]  # LDA's second choice
    frames, classes, planted = mixed_classes(rng, means, deviations)
    scatter = class_scatter(frames, classes)
    assert scipy.linalg.subspace_angles(lda(scatter)[:, :2], planted[:, :2]).max() > 0.5
    assert scipy.linalg.subspace_angles(hlda(scatter, 2, lda(scatter), 100)[:, :2], planted[:, :2]).max() < 0.05


def test_the_semi_tied_transform_unmixes_diagonal_classes(rng):
    frames, classes, planted = mixed_classes(rng, rng.standard_normal((8, 4)), rng.uniform(0.3, 3, (8, 4)))
    assert cosines(hlda(class_scatter(frames, classes), 4, np.eye(4)), planted).max(axis=0).min() > 0.999


def test_hlda_raises_the_likelihood_until_its_gradient_vanishes(rng):
    frames, classes, _ = mixed_classes(rng, rng.standard_normal((6, 4)), rng.uniform(0.3, 3, (6, 4)))

    def likelihood(transform):
        projected = frames @ transform
        kept = sum(np.mean(classes == c) * np.log(projected[classes == c, :2].var(axis=0)).sum() for c in range(6))
        return np.linalg.slogdet(transform)[1] - (kept + np.log(projected[:, 2:].var(axis=0)).sum()) / 2

    scatter = class_scatter(frames, classes)
    path = [hlda(scatter, 2, np.eye(4), iterations) for iterations in (0, 1, 2, 4, 200)]
    assert (np.diff([likelihood(each) for each in path]) > 0).all()
    nudge = 1e-4 * rng.standard_normal((4, 4))
    assert abs(likelihood(path[-1] + nudge) - likelihood(path[-1] - nudge)) < 1e-7


def test_a_small_class_leans_on_the_pooled_covariance():
    scatter = class_scatter(np.array([[-1.0], [1], [-3], [3]]), np.array([0, 0, 1, 1]), smoothing=6)
    np.testing.assert_allclose(scatter.covariances.ravel(), [(2 * 1 + 6 * 5) / 8, (2 * 9 + 6 * 5) / 8], rtol=1e-5)


def test_constant_and_repeated_coefficients_leave_the_transform_finite(rng):
    frames = rng.standard_normal((30, 2))[:, [0, 0, 1, 1]] * [1, 1, 1, 0]
    scatter = class_scatter(frames, np.arange(30) % 20)
    assert np.isfinite(hlda(scatter, 3, lda(scatter))).all()
