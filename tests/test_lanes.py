import numpy as np
import pytest

from locutor import lanes


@pytest.mark.parametrize("count", [0, 1, 6, 13])
@pytest.mark.parametrize("size", [16, 48])
def test_the_scattered_product_is_numpys_and_writes_nothing_else(rng, count, size):
    left, right = rng.standard_normal((20, 9), np.float32), rng.standard_normal((7, 50), np.float32)
    rows, columns, steps, places = (
        rng.permutation(20)[:count],
        np.array([8, 0, 3]),
        np.array([6, 1, 2]),
        np.arange(count),
    )
    out, expected = np.full((2, 15, 60), 7, np.float32)
    lanes.product(left, 9 * rows, columns, right, 50 * steps + 2, out, 60 * places + 5, size)
    expected[places, 5 : 5 + size] = left[rows][:, columns] @ right[steps, 2 : 2 + size]
    np.testing.assert_allclose(out, expected, atol=1e-5)
