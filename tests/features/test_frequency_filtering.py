import numpy as np

from locutor.features.frequency_filtering import slope_basis


def test_each_feature_is_the_band_above_less_the_band_below():
    np.testing.assert_array_equal(np.array([1, 4, 9, 16]) @ slope_basis(4), [4, 8, 12, -9])
