import numpy as np
import pytest
import scipy

from locutor.methods.calibrations import Logistic
from locutor.methods.score_step import ScoredTrials
from locutor.scores.calibration import empirical_bounds, fit_logistic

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
    trials = ScoredTrials(scores[:, None], np.zeros_like(test_index), test_index, {}, {"estimated_snr_db": snr_db})
    assert np.abs(step.apply(trials, step.fit([trials], TARGET)) - ratios).mean() < 0.08


def test_equal_weights_calibrate_the_mean_of_the_members():
    trials = ScoredTrials(np.array([[1.0, 5]]), np.array([0]), np.array([0]), {}, {})
    assert Logistic(weights="equal").apply(trials, {"weights": np.ones(1), "offset": np.zeros(())}).tolist() == [3]


def bounds_by_search(ratios, target, misleading, step):
    """Walk away from 0 in each direction until deciding by the ratios costs more than the better constant decision."""
    targets = np.append(ratios[target], [-np.inf] * misleading)
    nontargets = np.append(ratios[~target], [np.inf] * misleading)

    def useful(threshold):
        odds = np.exp(threshold)
        return np.mean(targets <= threshold) + odds * np.mean(nontargets > threshold) <= min(1, odds)

    found = []
    for stride in (-step, step):
        threshold = stride / 2
        while useful(threshold):
            threshold += stride
        found.append(threshold)
    return found


@pytest.mark.parametrize("misleading", [1, 4])
@pytest.mark.parametrize(("mean", "scale", "shift"), [(2, 1, 0), (8, 1, 0), (2, 5, 0), (4, 1, 3), (4, 0.2, -0.5)])
def test_bounds_agree_with_a_search_over_thresholds(rng, mean, scale, shift, misleading):
    ratios, target = np.round(true_ratios(rng, mean)[:900] * scale + shift, 1), TARGET[:900]  # with many ties
    expected = bounds_by_search(ratios, target, misleading, step=0.005)
    assert empirical_bounds(ratios, target, misleading) == pytest.approx(expected, abs=0.005)


def test_faultless_trials_support_ratios_only_as_large_as_their_number():
    target = np.arange(1019) < 20
    bounds = empirical_bounds(np.where(target, 50.0, -50.0), target)
    assert np.exp(bounds) == pytest.approx([(1 / 21) / (999 / 1000), (20 / 21) / (1 / 1000)])


def test_bounds_stay_within_the_ratios_seen():
    target = np.arange(1000) < 500
    assert empirical_bounds(np.where(target, 1.5, -0.5), target).tolist() == [-0.5, 1.5]


def test_ratios_that_point_the_wrong_way_support_nothing(rng):
    assert empirical_bounds(-true_ratios(rng, 2), TARGET).tolist() == [0, 0]


def test_copies_of_the_same_trials_do_not_widen_the_bounds(rng):
    ratios, target = true_ratios(rng, 8)[:600], TARGET[:600]
    copied = empirical_bounds(np.tile(ratios, 5), np.tile(target, 5), misleading=5)
    assert copied == pytest.approx(empirical_bounds(ratios, target))


def test_a_calibration_is_cautious_and_keeps_to_its_bounds_if_it_has_any():
    line = {"weights": np.array([2.0]), "offset": np.array(1.0)}
    trials = ScoredTrials(np.array([[-10.0], [-1], [0], [10]]), np.zeros(4, int), np.arange(4), {}, {})
    assert Logistic().apply(trials, line).tolist() == [-19, -1, 1, 21]
    assert Logistic(caution=0.5).apply(trials, line | {"bounds": np.array([-3, 5])}).tolist() == [-3, -1, 0.5, 5]
