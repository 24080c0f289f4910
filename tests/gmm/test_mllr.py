import numpy as np

from locutor.gmm.mixture import Mixture
from locutor.gmm.mllr import mllr_transform, transform_means


def mixture(rng, gaussians, dimensions=3):
    shape = gaussians, dimensions
    return Mixture(rng.dirichlet(np.full(gaussians, 5)), 3 * rng.normal(size=shape), rng.uniform(0.2, 2, shape))


def test_a_planted_transform_is_recovered():
    rng = np.random.default_rng(0)
    ubm, planted = mixture(rng, 20), rng.normal(size=(3, 4))
    counts, means = rng.uniform(1, 50, 20), ubm.means @ planted[:, :3].T + planted[:, 3]
    found = mllr_transform(ubm, counts, counts[:, None] * means, 1e-6)
    np.testing.assert_allclose(found, planted, atol=1e-6)
    np.testing.assert_allclose(transform_means(ubm, found), means, atol=1e-5)


def test_each_row_is_least_squares_on_the_data_and_on_prior_frames_that_map_to_themselves():
    rng = np.random.default_rng(1)
    ubm, prior, draws = mixture(rng, 8), 60, 200_000
    counts, targets = rng.uniform(1, 20, 8), rng.normal(size=(8, 3))
    source = rng.choice(8, draws, p=ubm.weights)
    frames = rng.normal(ubm.means[source], ubm.deviations[source])
    inputs = np.column_stack([np.vstack([ubm.means, frames]), np.ones(8 + draws)])
    roots = np.sqrt(np.vstack([counts[:, None] / ubm.variances, prior / draws / ubm.variances[source]])).T
    outputs = np.vstack([targets, frames]).T
    expected = [np.linalg.lstsq(inputs * w[:, None], y * w)[0] for w, y in zip(roots, outputs, strict=True)]
    np.testing.assert_allclose(mllr_transform(ubm, counts, counts[:, None] * targets, prior), expected, atol=0.01)


def test_no_data_gives_the_identity_even_with_fewer_gaussians_than_dimensions():
    ubm = mixture(np.random.default_rng(2), 2, 6)
    np.testing.assert_allclose(mllr_transform(ubm, np.zeros(2), np.zeros((2, 6)), 1), np.eye(6, 7))
