import numpy as np
import pytest

from locutor.methods.cohorts import Extreme, Matched, RandomCohort
from locutor.scores.cohorts import lowest


def sessions(rng, count, utterances=1):
    """Labels of `utterances` members for each session, whose SNR falls as its attenuation rises."""
    attenuation_db = rng.uniform(0, 10, count)
    table = {
        "speaker": (np.arange(count) // 2).astype(str),
        "session": (np.arange(count) % 2).astype(str),
        "attenuation_db": attenuation_db,
        "snr_db": 30 - attenuation_db + rng.normal(0, 3, count),
    }
    return {name: np.repeat(values, utterances) for name, values in table.items()}


def test_a_cohort_has_at_least_three_members_where_there_are_three():
    assert lowest(np.array([5, 1, 4, 2, 3]), 0.01).tolist() == [False, True, False, True, True]
    assert lowest(np.array([5, 1]), 0.01).all()


@pytest.mark.parametrize(("keep", "expected"), [("high", [0, 2, 5]), ("low", [1, 3, 4])])
def test_l_norm_keeps_one_end_of_the_label_and_no_member_that_lacks_it(keep, expected):
    members = {"snr_db": np.array([30, 5, 25, 10, 15, 20, np.nan])}
    assert np.flatnonzero(Extreme(keep=keep, fraction=3 / 7).choose(members, {})).tolist() == expected


def test_random_cohorts_are_whole_sessions_shared_by_z_and_t_and_differ_by_draw(rng):
    models, utterances = sessions(rng, 50), sessions(rng, 50, utterances=4)
    marks = RandomCohort().choose(models, {})[0]
    assert marks.sum() == 20
    np.testing.assert_array_equal(RandomCohort().choose(utterances, {})[0], np.repeat(marks, 4))
    assert (RandomCohort(draw=1).choose(models, {})[0] != marks).any()


def test_a_matched_cohort_keeps_the_snr_of_l_norm_and_loses_much_of_its_label(rng):
    members = sessions(rng, 2000)
    chosen, control = (x.choose(members, {})[0] for x in (Extreme(label="attenuation_db"), Matched()))
    assert control.sum() == chosen.sum()
    assert members["snr_db"][control].mean() == pytest.approx(members["snr_db"][chosen].mean(), abs=0.3)
    assert members["attenuation_db"][control].mean() < members["attenuation_db"][chosen].mean() - 1
