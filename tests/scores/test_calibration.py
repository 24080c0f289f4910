import numpy as np
import pytest
import scipy

from locutor.methods.calibrations import Logistic
from locutor.scores.calibration import fit_logistic

TARGET = np.arange(60000) % 6 == 0


def true_ratios(rng, mean):
    """Normal scores are their own log-likelihood ratios when their means are +-m and their variance is 2m."""
    return rng.normal(np.where(TARGET, mean, -mean), np.sqrt(2 * mean))


@pytest.mark.parametrize("prior", [0.5, 0.1])
def test_calibration_undoes_a_planted_scale_and_offset_at_any_prior(rng, prior):
    calibration = fit_logistic((true_ratios(rng, 2)[:, None] - 3) / 50, TARGET, prior)
    assert (calibration.weights.item(), calibration.offset.item()) == pytest.approx((50, 3), rel=0.04)


def test_fusion_adds_independent_evidence_and_ignores_noise(rng):
    inputs = np.column_stack([true_ratios(rng, 1) / 2, true_ratios(rng, 2) * 4, rng.standard_normal(len(TARGET))])
    np.testing.assert_allclose(fit_logistic(inputs, TARGET).weights, [2, 0.25, 0], rtol=0.05, atol=0.03)


def test_calibration_minimises_the_prior_weighted_cross_entropy(rng):
    target = TARGET[:600]
    scores = rng.gumbel(2 * target)

    def cost(line):
        odds = line[0] * scores + line[1] + np.log(0.2 / 0.8)
        return 0.2 * np.logaddexp(0, -odds[target]).mean() + 0.8 * np.logaddexp(0, odds[~target]).mean()

    found, best = fit_logistic(scores[:, None], target, 0.2, ridge=1e-9), scipy.optimize.minimize(cost, [1, 0]).x
    assert (found.weights.item(), found.offset.item()) == pytest.approx(best, rel=1e-3)


def test_separable_and_constant_scores_give_finite_ratios():
    inputs = np.column_stack([np.arange(10.0), np.ones(10)])
    ratios = fit_logistic(inputs, np.arange(10) > 6)(inputs)
    assert np.isfinite(ratios).all()
    assert ((ratios > 0) == (np.arange(10) > 6)).all()


def test_a_measure_of_quality_recovers_a_scale_and_offset_that_depend_on_it(rng):
    snr_db, test_index = np.linspace(0, 30, 100), rng.integers(100, size=len(TARGET))
    ratios, quality = true_ratios(rng, 2), snr_db[test_index]
    scores = (ratios - 0.1 * quality) / (1 + quality / 10)
    step = Logistic(quality=("estimated_snr_db",))
    terms = step.terms(scores[:, None], {"estimated_snr_db": snr_db}, test_index)
    assert np.abs(step.fit(terms, TARGET)(terms) - ratios).mean() < 0.08


def test_equal_weights_calibrate_the_mean_of_the_members():
    assert Logistic(weights="equal").terms(np.array([[1.0, 5]]), {}, np.array([0])).tolist() == [[3]]
