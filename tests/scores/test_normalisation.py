import numpy as np
import pytest

from locutor.errors import Caveat
from locutor.methods.cohorts import Everyone, Extreme, Nearest, Same
from locutor.methods.norms import ZNorm
from locutor.methods.registry import methods_in
from locutor.pipeline.cohort import Cohort
from locutor.pipeline.system import System
from locutor.scores.normalisation import CohortScores, cohort_norm, row_moments

MODELS, TESTS, IMPOSTORS, UTTERANCES = 4, 7, 24, 40
SETTINGS = {"cohort-norm": {"size": 3}, "adaptive-s-norm": {"fraction": 0.5}}


def labels(rng, count):
    return {
        "id": np.arange(count).astype(str),
        "speaker": (np.arange(count) % 12).astype(str),
        "handset": np.array(["a", "b"])[np.arange(count) % 2],
        "snr_db": rng.uniform(0, 30, count),
    }


def standardised(score, impostors):
    return (score - np.nanmean(impostors)) / np.nanstd(impostors)


def plain(method, raw, z, t, zt):
    """One trial, from its model's scores `z`, its test's scores `t`, and the cohort's scores on itself."""
    match method:
        case "z-norm" | "h-norm":
            return standardised(raw, z)
        case "t-norm":
            return standardised(raw, t)
        case "zt-norm":
            return standardised(standardised(raw, z), list(map(standardised, t, zt)))
        case "tz-norm":
            return standardised(standardised(raw, t), list(map(standardised, z, zt.T)))
        case "s-norm":
            return (standardised(raw, z) + standardised(raw, t)) / 2
        case "adaptive-s-norm":
            return np.mean([standardised(raw, sorted(x)[-round(len(x) / 2) :]) for x in (z, t)])
        case "cohort-norm":
            likeness = [np.nansum(standardised(z, z) * standardised(row, row)) for row in zt]
            return raw - t[np.argsort(likeness)[-3:]].mean()


CHOICES = {
    Everyone(): lambda members, test: np.arange(len(members["id"])),
    Same(): lambda members, test: np.flatnonzero(members["handset"] == test["handset"]),
    Extreme(fraction=0.5): lambda members, test: np.split(np.argsort(members["snr_db"]), 2)[1],
    Nearest(label="snr_db", fraction=0.5): lambda members, test: np.split(
        np.argsort(abs(members["snr_db"] - test["snr_db"])), 2
    )[0],
}


@pytest.mark.parametrize("selector", CHOICES, ids=lambda selector: type(selector).__name__)
@pytest.mark.parametrize("method", methods_in("norm"))
def test_every_normalisation_with_every_cohort_matches_a_plain_loop(rng, method, selector):
    shapes = {"z": (MODELS, UTTERANCES), "t": (IMPOSTORS, TESTS), "zt": (IMPOSTORS, UTTERANCES)}
    blocks = {name: rng.normal(rng.normal(size=(shape[0], 1)), 2, shape) for name, shape in shapes.items()}
    utterances, impostors, tests = (labels(rng, count) for count in (UTTERANCES, IMPOSTORS, TESTS))
    model_index, test_index = np.divmod(rng.permutation(MODELS * TESTS)[:12], TESTS)
    raw, expected = rng.normal(size=12), []
    zt = np.where(impostors["speaker"][:, None] == utterances["speaker"], np.nan, blocks["zt"])
    for score, m, t in zip(raw, model_index, test_index, strict=True):
        us, ms = (CHOICES[selector](x, {name: tests[name][t] for name in tests}) for x in (utterances, impostors))
        expected.append(plain(method, score, blocks["z"][m, us], blocks["t"][ms, t], zt[np.ix_(ms, us)]))

    norm = methods_in("norm")[method](**SETTINGS.get(method, {}))
    cohort = Cohort(norm, [selector], utterances if "z" in norm.blocks else {}, impostors if "t" in norm.blocks else {})
    read = {name: blocks[name] for name in norm.blocks}
    np.testing.assert_allclose(cohort.normalise(raw, model_index, test_index, read, tests), expected)


def test_cohort_norm_picks_the_impostor_planted_as_the_models_twin(rng):
    zt, t = rng.standard_normal((9, 50)), rng.standard_normal((9, 1))
    scores = CohortScores(np.array([2.0]), np.array([0]), np.array([0]), 3 * zt[[6]] - 5, t, zt)
    assert cohort_norm(scores, 1) == pytest.approx(2 - t[6])


def test_h_norm_is_z_norm_over_the_tests_handset_also_after_saving():
    system = System.parse({"norm": "h-norm", "cohort": "extreme"})
    assert system.slots["cohort"] == System.parse(system.settings()).slots["cohort"] == (Extreme(), Same())


def test_equal_or_absent_impostor_scores_leave_the_scale_alone():
    mean, deviation = row_moments(np.array([[2, 2, 2], [np.nan] * 3, [1, np.nan, 5]]))
    assert (mean.tolist(), deviation.tolist()) == ([2, 0, 3], [1, 1, 2])


def test_a_test_from_an_unseen_handset_gets_the_whole_cohort_and_a_caveat(rng):
    members = labels(rng, 10)
    with pytest.warns(Caveat, match="too few impostors"):
        marks = Cohort(ZNorm(), [Same()], members, {}).marks(members, {"handset": np.array(["a", "new"])})
    assert marks.sum(axis=1).tolist() == [5, 10]
