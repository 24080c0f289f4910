import numpy as np
import pytest
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import SVC

from locutor.gmm.mixture import Mixture
from locutor.gmm.statistics import Statistics
from locutor.svm.machines import Impostors
from locutor.svm.supervectors import bhattacharyya, glds, gsv


@pytest.mark.parametrize("degree", [1, 2, 3])
def test_glds_is_the_mean_polynomial_expansion(rng, degree):
    frames = rng.standard_normal((1500, 4)) + 0.5
    expected = PolynomialFeatures(degree, include_bias=False).fit_transform(frames).mean(axis=0)
    np.testing.assert_allclose(glds(frames, degree), expected, rtol=1e-4)


def test_gsv_distance_is_the_weighted_divergence_of_the_adapted_gaussians(rng):
    ubm = Mixture(np.array([0.2, 0.8]), rng.standard_normal((2, 3)), rng.uniform(0.5, 2, (2, 3)))
    counts, (a, b) = np.array([4.0, 12.0]), rng.standard_normal((2, 2, 3))
    apart = np.array([[0.5], [0.75]]) * (a - b)  # MAP goes this share of the way
    divergences = (apart**2 / (2 * ubm.variances)).sum(axis=1)
    first, second = (gsv(ubm, counts, counts[:, None] * means, 4) for means in (a, b))
    assert np.sum((first - second) ** 2) / 2 == pytest.approx(ubm.weights @ divergences)


def test_the_bhattacharyya_vector_gives_the_distance_found_by_integration():
    ubm = Mixture(np.ones(1), np.array([[1.0]]), np.array([[2.0]]))
    stats = Statistics(np.array([4.0]), np.array([[12.0]]), np.array([[40.0]]), 0)  # mean 3, variance 1
    mean, variance = 2, 2.5  # of an equal mixture of those frames and the UBM's Gaussian
    x = np.linspace(-20, 20, 4001)
    a, b = (np.exp(-((x - m) ** 2) / (2 * v)) / np.sqrt(2 * np.pi * v) for m, v in ((mean, variance), (1, 2)))
    variances_term = np.log((variance + 2) / 2 / np.sqrt(variance * 2)) / 2
    vector = bhattacharyya(ubm, stats, 4).item()
    assert vector > 0
    assert vector**2 / 8 + variances_term == pytest.approx(-np.log(np.trapezoid(np.sqrt(a * b), x)))


@pytest.mark.parametrize("first", [0, 7])
def test_a_machine_equals_a_linear_svm_trained_from_scratch(rng, first):
    impostors, own, tests = (3 * rng.standard_normal((n, 10), np.float32) + 5 for n in (40, 3, 6))
    weights, bias, _ = Impostors.of(impostors).separate(own, 2, np.arange(first, 40))
    plain = SVC(kernel="linear", C=2 / impostors.var(axis=0).sum(), tol=1e-6)
    plain.fit(np.vstack([impostors[first:], own]), [0] * (40 - first) + [1] * 3)
    np.testing.assert_allclose(tests @ weights + bias, plain.decision_function(tests), atol=2e-3)
