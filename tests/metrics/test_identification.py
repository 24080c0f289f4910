import numpy as np
import pytest

from locutor.metrics.identification import closed_set_rate, open_set_eer
from locutor.metrics.trials import Trials


def full_matrix(rows):
    """Test i is by the speaker of model i, where there is such a model."""
    matrix = np.array(rows, float)  # (tests, models)
    tests, models = (np.arange(size) for size in matrix.shape)
    test_index, model_index = np.indices(matrix.shape).reshape(2, -1)
    return Trials(models, tests, models, tests, model_index, test_index, model_index == test_index), matrix.ravel()


def test_closed_set_counts_ties_as_errors_and_ignores_unknown_speakers():
    assert closed_set_rate(*full_matrix([[5, 1, 1], [2, 2, 0], [0, 1, 3], [9, 9, 9]])) == pytest.approx(2 / 3)


def test_open_set_misses_a_misnamed_test_at_every_threshold():
    assert open_set_eer(*full_matrix([[9, 1, 1, 1], [1, 9, 1, 1], [1, 1, 9, 1], [1, 1, 1, 9]])) == 0
    assert open_set_eer(*full_matrix([[9, 1, 1, 1], [1, 9, 1, 1], [1, 1, 9, 1], [1, 1, 10, 9]])) == pytest.approx(0.25)


def test_open_set_errs_where_closed_set_does_not_if_no_threshold_suits_all_tests():
    scored = full_matrix([[9, 5], [0, 1]])
    assert (closed_set_rate(*scored), open_set_eer(*scored)) == (1, 0.5)
