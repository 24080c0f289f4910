import csv

import numpy as np
import pytest

from locutor.errors import Refusal
from locutor.metrics.cllr import cllr, min_cllr
from locutor.metrics.detection import SAMPLE, actual_dcf, eer, min_dcf, roc
from locutor.metrics.settings import MetricSettings


def classes(path):
    scores, labels = np.loadtxt(path, dtype=str, unpack=True)
    return scores[labels == "target"].astype(float), scores[labels == "nontarget"].astype(float)


def test_known_answers_of_a_real_evaluation(shared):
    scores = classes(shared / "scores/ru2009.txt")
    assert min_dcf(*scores) == pytest.approx(0.034593062385261, abs=1e-12)
    assert actual_dcf(*scores) == pytest.approx(0.035877871754524, abs=1e-12)
    assert eer(*scores) == pytest.approx(0.0777083, abs=5e-8)
    assert eer(*scores, "convex-hull") == pytest.approx(0.0773851, abs=5e-8)
    assert (cllr(*scores), min_cllr(*scores)) == pytest.approx((0.289853, 0.271323), abs=5e-7)


def test_known_answers_with_ties(shared):
    scores = classes(shared / "scores/ties.txt")
    assert (eer(*scores, "convex-hull"), min_cllr(*scores)) == pytest.approx((0.116364, 0.403062), abs=5e-7)
    assert cllr(*scores) == pytest.approx(3.61833, abs=5e-6)


def test_known_answers_of_tiny_cases(shared):
    cases = list(csv.DictReader((shared / "scores/tiny-eer.tsv").read_text().splitlines(), delimiter="\t"))
    assert len(cases) == 20
    for case in cases:
        scores = [np.array(case[kind].split(","), float) for kind in ("targets", "nontargets")]
        definition = "convex-hull" if case["definition"] == "rocch" else "interpolated"
        assert eer(*scores, definition) == pytest.approx(float(case["expected"])), case


def test_nan_scores_are_refused_not_sorted_in(shared):
    labels, scores = np.loadtxt(shared / "scores/with-nan.txt", unpack=True)
    with pytest.raises(Refusal, match="NaN"):
        eer(scores[labels == 1], scores[labels == -1])
    valid = ~np.isnan(scores)
    assert eer(scores[valid & (labels == 1)], scores[valid & (labels == -1)]) == pytest.approx(0.062, abs=1e-3)


def test_an_empty_class_or_an_unknown_definition_is_refused():
    with pytest.raises(Refusal, match="no non-target trials"):
        eer([1.0], [])
    with pytest.raises(Refusal, match="Did you mean 'convex-hull'"):
        eer([1.0], [0.0], "convexhull")


def test_errors_agree_with_scikit_learn_whatever_the_ties(rng):
    from sklearn.isotonic import IsotonicRegression
    from sklearn.metrics import roc_curve

    for _ in range(30):
        targets, nontargets = (rng.normal(mean, 1, rng.integers(1, 60)).round(rng.integers(3)) for mean in (1, 0))
        scores, labels = np.r_[targets, nontargets], np.arange(len(targets) + len(nontargets)) < len(targets)
        alarms, hits, _ = roc_curve(labels, scores, drop_intermediate=False)
        assert eer(targets, nontargets) == pytest.approx(np.interp(0, alarms + hits - 1, alarms))
        assert min_dcf(targets, nontargets) == pytest.approx(np.min(0.1 * (1 - hits) + 0.99 * alarms))
        assert eer(targets, nontargets, "convex-hull") <= eer(targets, nontargets) + 1e-12
        weights = np.where(labels, 1 / len(targets), 1 / len(nontargets))
        posterior = IsotonicRegression().fit_transform(scores, labels, sample_weight=weights)
        loss = -(weights * np.log2(np.where(labels, posterior, 1 - posterior))).sum() / 2
        assert min_cllr(targets, nontargets) == pytest.approx(loss)


@pytest.mark.parametrize("case", ["plain", "tied", "separated", "constant", "misleading sample", "one target"])
def test_selection_gives_the_eer_of_a_full_sort(rng, case):
    targets, nontargets = rng.normal(2, 1, 3 * SAMPLE), rng.normal(0, 1, 12 * SAMPLE)
    targets, nontargets = {
        "plain": (targets, nontargets),
        "tied": (targets.round(), nontargets.round()),
        "separated": (targets + 100, nontargets),
        "constant": (targets * 0, nontargets * 0),
        "misleading sample": (targets, nontargets - 5 * (np.arange(len(nontargets)) % 12 == 0)),
        "one target": (targets[:1], nontargets),
    }[case]
    assert eer(targets, nontargets) == pytest.approx(roc(targets, nontargets).eer(), abs=1e-12)


def test_true_likelihood_ratios_lose_almost_nothing_to_calibration(rng):
    scores = rng.normal(2, 2, 50_000), rng.normal(-2, 2, 50_000)  # variance = twice the mean: their own ratios
    settings = MetricSettings(p_target=0.2, c_miss=1)
    assert eer(*scores) == pytest.approx(0.1587, abs=0.004)
    assert 0 <= cllr(*scores) - min_cllr(*scores) < 0.003
    assert 0 <= actual_dcf(*scores, settings) - min_dcf(*scores, settings) < 0.002
