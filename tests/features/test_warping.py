import numpy as np
import pytest
import scipy

from locutor.features.warping import equalise_histograms, warp


@pytest.mark.parametrize("window", [3, 30, 31, 500])
def test_warping_gives_the_normal_quantile_of_each_rank_with_ties_shared(rng, window):
    frames, expected = rng.standard_normal((90, 2)).round(1), []
    for t in range(90):
        start = max(min(t - window // 2, 90 - window), 0)
        ranks = scipy.stats.rankdata(frames[start : start + window], axis=0)
        expected.append(scipy.special.ndtri((ranks[t - start] - 0.5) / len(ranks)))
    np.testing.assert_allclose(warp(frames, window), expected, atol=1e-6)


def test_warping_undoes_any_rising_distortion(rng):
    frames = rng.standard_normal((500, 3))
    np.testing.assert_array_equal(warp(np.exp(frames), 300), warp(frames, 300))


def test_equalisation_interpolates_the_cumulative_histogram(rng):
    frames = rng.standard_t(3, (700, 3)).astype(np.float32)
    for track, equalised in zip(frames.T.astype(float), equalise_histograms(frames).T, strict=True):
        edges = track.mean() + track.std() * np.linspace(-4, 4, 101)
        counts = np.histogram(np.clip(track, edges[0], edges[-1]), edges)[0]
        targets = scipy.special.ndtri(np.clip(counts.cumsum() - counts / 2, 0.5, 699.5) / 700)
        np.testing.assert_allclose(equalised, np.interp(track, (edges[1:] + edges[:-1]) / 2, targets), atol=1e-4)


def test_equalisation_recovers_a_normal_variable_from_a_bent_copy(rng):
    normal = rng.standard_normal((20000, 2))
    assert np.abs(equalise_histograms(np.exp(0.4 * normal)) - normal).mean() < 0.02
