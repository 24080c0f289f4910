import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler

from locutor.features.moments import cms, cmvn, higher_order_moments, level_cms, sliding_cmvn


@pytest.fixture
def frames(rng):
    return (rng.gamma(6, size=(400, 3)) * [1, 5, -0.2] + [100, 0, -7]).astype(np.float32)


def test_cms_and_cmvn_agree_with_scikit_learn(frames):
    np.testing.assert_allclose(cms(frames), StandardScaler(with_std=False).fit_transform(frames), atol=1e-4)
    np.testing.assert_allclose(cmvn(frames), StandardScaler().fit_transform(frames), atol=1e-4)


@pytest.mark.parametrize("window", [50, 51, 400, 999])
@pytest.mark.parametrize("variance", [False, True])
def test_sliding_cmvn_standardises_each_frame_by_its_own_window(frames, window, variance):
    expected = []
    for t, frame in enumerate(frames):
        around = frames[max(min(t - window // 2, len(frames) - window), 0) :][:window].astype(float)
        expected.append((frame - around.mean(axis=0)) / (around.std(axis=0) if variance else 1))
    np.testing.assert_allclose(sliding_cmvn(frames, window, variance), expected, atol=1e-4)


def test_each_energy_level_loses_its_own_mean(frames, rng):
    energies, expected = rng.lognormal(size=400), frames.copy()
    for members in np.split(np.argsort(energies), 4):
        expected[members] -= frames[members].mean(axis=0, dtype=float)
    np.testing.assert_allclose(level_cms(frames, energies, 4), expected, atol=1e-4)


@pytest.mark.parametrize(("odd", "even", "normal_moment"), [(1, 2, 1), (3, 4, 3), (5, 6, 15)])
def test_higher_moments_become_those_of_a_normal_variable(frames, odd, even, normal_moment):
    normalised = higher_order_moments(frames, odd, even).astype(float)
    np.testing.assert_allclose(normalised.mean(axis=0), 0, atol=1e-5)
    np.testing.assert_allclose((normalised**odd).mean(axis=0), 0, atol=0.01)
    np.testing.assert_allclose((normalised**even).mean(axis=0), normal_moment, rtol=1e-4)
    assert (np.mean(cmvn(normalised) * cmvn(frames), axis=0) > 0.9).all()
