from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from locutor.benchmark import plain_formulas as plain
from locutor.gmm import scoring
from locutor.gmm.mixture import Mixture
from locutor.gmm.ranking import best_rows
from locutor.gmm.shortlist import Shortlisted, shortlisted
from locutor.gmm.statistics import accumulate, counts_and_sums
from locutor.gmm.training import train_mixture
from locutor.methods.ubm import Ubm


@pytest.fixture(scope="module")
def frames():
    rng = np.random.default_rng(0)
    return (
        5 + 1.5 * rng.standard_normal((40, 7))[rng.integers(40, size=30_000)] + rng.standard_normal((30_000, 7))
    ).astype(np.float32)


@pytest.fixture(scope="module")
def ubm(frames):
    return train_mixture(frames, 512, np.random.default_rng(1), iterations=2)


def listed_densities(quick, frames):
    """The plain log densities, with those outside each frame's families at minus infinity."""
    chosen = quick.choose(quick.expand(frames))
    listed = (np.arange(512) % 32 == chosen[:, :, None]).any(axis=0)
    return np.where(listed, plain.densities(quick, frames), -np.inf)


@pytest.mark.parametrize(("rows", "columns", "top"), [(1, 1, 1), (3, 70, 3), (33, 129, 5), (500, 64, 12)])
@pytest.mark.parametrize("order", "CF")
def test_the_best_rows_are_those_of_a_sort(rng, rows, columns, top, order):
    densities = np.array(
        rng.permuted(np.tile(-3.0 * np.arange(rows)[:, None], columns), axis=0), np.float32, order=order
    )
    indices, relative = best_rows(densities - 100, top)
    np.testing.assert_array_equal(indices, np.argsort(-densities, axis=0)[:top])
    np.testing.assert_array_equal(relative, np.take_along_axis(densities, indices, axis=0))


def test_a_family_has_the_moments_of_its_members(ubm):
    families, own = shortlisted(ubm).families, np.arange(5, 512, 32)
    mean, square = (np.average(x[own], 0, ubm.weights[own]) for x in (ubm.means, ubm.means**2 + ubm.variances))
    assert families.weights[5] == pytest.approx(ubm.weights[own].sum())
    np.testing.assert_allclose([families.means[5], families.variances[5]], [mean, square - mean**2])


@pytest.mark.parametrize("count", [1, 5, 2500])
def test_the_statistics_are_those_of_the_listed_gaussians(ubm, frames, count):
    quick, x = shortlisted(ubm), frames[:count].astype(float)
    densities = listed_densities(quick, frames[:count])
    posteriors, found = softmax(densities, axis=1), accumulate(quick, frames[:count])
    np.testing.assert_allclose(found.counts, posteriors.sum(axis=0), rtol=2e-3, atol=1e-3)
    np.testing.assert_allclose(found.sums, posteriors.T @ x, rtol=2e-3, atol=1e-2)
    np.testing.assert_allclose(found.squares, posteriors.T @ x**2, rtol=2e-3, atol=1e-1)
    assert found.log_likelihood == pytest.approx(logsumexp(densities, axis=1).sum(), rel=1e-5)
    np.testing.assert_allclose(counts_and_sums(quick, frames[:count])[1], found.sums, rtol=1e-4, atol=1e-4)


def test_the_shortlist_holds_nearly_all_of_the_posteriors_and_under_half_of_the_gaussians(ubm, frames):
    listed = np.isfinite(listed_densities(shortlisted(ubm), frames[:2000]))
    assert listed.mean() == 12 / 32
    assert softmax(plain.densities(ubm, frames[:2000]), axis=1)[listed].sum() > 0.995 * 2000


def test_the_best_gaussians_are_the_best_of_the_listed_ones(ubm, frames):
    best, densities = (
        scoring.select_gaussians(shortlisted(ubm), frames[:1100], 10),
        listed_densities(shortlisted(ubm), frames[:1100]),
    )
    found = np.take_along_axis(densities, best.gaussians.T, axis=1)
    np.testing.assert_allclose(found, -np.sort(-densities)[:, :10], atol=2e-3)
    np.testing.assert_allclose(np.exp(best.log_posteriors.T), softmax(found, axis=1), atol=1e-4)


def test_a_mask_or_a_long_list_of_best_gaussians_meets_them_all(ubm, frames, rng):
    for top, mask in ((10, (rng.random((50, 7)) < 0.3).astype(np.float32)), (512, None)):
        quick, whole = (scoring.select_gaussians(each, frames[:50], top, mask) for each in (shortlisted(ubm), ubm))
        np.testing.assert_array_equal(quick.gaussians, whole.gaussians)


def test_a_changed_mixture_that_has_no_families_is_evaluated_whole(ubm, frames, rng):
    quick = shortlisted(ubm)
    assert quick.has_families
    for rows in (rng.permutation(512), np.arange(16), np.r_[:512, :88]):
        changed = replace(quick, **{name: array[rows] for name, array in ubm.arrays().items()})
        assert not changed.has_families
        np.testing.assert_allclose(
            accumulate(changed, frames[:100]).counts, plain.accumulate(changed, frames[:100]).counts, atol=1e-3
        )


def test_a_gaussian_that_no_frame_met_can_still_be_divided_by_its_count(ubm, frames):
    counts, sums = counts_and_sums(shortlisted(ubm), frames[:1])
    unmet = np.isinf(listed_densities(shortlisted(ubm), frames[:1])[0])
    np.testing.assert_allclose((sums / counts[:, None])[unmet], ubm.means[unmet], rtol=1e-5)


def test_the_option_decides(ubm):
    assert isinstance(Ubm().prepare(ubm.arrays(), {}), Shortlisted)
    assert not isinstance(Ubm(shortlist=False).prepare(ubm.arrays(), {}), Shortlisted)


@pytest.mark.parametrize("models", [1, 17])
def test_joined_tests_get_the_plain_ratios_of_each(ubm, frames, rng, monkeypatch, models):
    monkeypatch.setattr(scoring, "SCORING_BLOCK", 300)
    means = ubm.means + 0.2 * rng.standard_normal((models, 512, 7))
    tests = np.split(frames[:1000], [1, 40, 790, 800])
    mixtures = [ubm, *(Mixture(ubm.weights, each, ubm.variances) for each in means)]
    expected = np.column_stack([plain.ratios(mixtures, each, 10) for each in tests])
    np.testing.assert_allclose(
        scoring.log_ratio_table(ubm, scoring.corrections(ubm, means), tests, 10), expected, atol=5e-4
    )
