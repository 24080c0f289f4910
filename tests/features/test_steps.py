import numpy as np
import pytest

from locutor.errors import Refusal
from locutor.methods.features import Plp, RastaPlp
from locutor.methods.normalisers import Gaussianisation, HigherOrderMoments
from locutor.methods.registry import methods_in
from locutor.methods.step import Background
from locutor.methods.transforms import FrameLda, Hlda


def fitted(step, utterances):
    arrays = step.fit(Background(lambda: ({"frames": x} for x in utterances))) if step.training_inputs() else {}
    return step.prepare(arrays, {})


@pytest.mark.parametrize("method", methods_in("normalise").values())
def test_normalisers_ignore_a_fixed_channel_and_survive_any_length(method, rng):
    step = method()
    model = fitted(step, rng.standard_normal((2, 200, 4), np.float32))
    for count in (1, 2, 3, 45, 700):
        frames, energy = rng.standard_normal((count, 4), np.float32) * np.float32([1, 3, 1, 0]), rng.random(count)
        plain, shifted = (step.apply({"frames": x, "energy": energy}, model)["frames"] for x in (frames, frames + 2))
        assert (plain.dtype, plain.shape) == (np.float32, frames.shape)
        assert np.abs(plain - shifted).mean() < 1e-3


def test_gaussianisation_recovers_sources_that_were_mixed(rng):
    sources = rng.laplace(size=(20000, 2))
    frames = (sources @ [[1, 0.5], [0.3, 1]]).astype(np.float32)
    step = Gaussianisation(gaussians=2)
    warped = step.apply({"frames": frames}, fitted(step, [frames]))["frames"]
    assert abs(np.corrcoef(warped.T)[0, 1]) < abs(np.corrcoef(frames.T)[0, 1]) / 2
    np.testing.assert_allclose((warped**4).mean(axis=0), 3, atol=0.2)


@pytest.mark.parametrize("method", [FrameLda, Hlda])
def test_discriminant_transforms_keep_the_coefficient_that_has_classes(method, rng):
    frames = rng.standard_normal((4000, 3), np.float32)
    frames[:, 1] += rng.choice([-4, 4], 4000)
    step = method(gaussians=4, dimensions=1)
    kept = step.apply({"frames": frames}, fitted(step, [frames]))["frames"]
    assert abs(np.corrcoef(kept[:, 0], frames[:, 1])[0, 1]) > 0.99


def test_rasta_plp_ignores_a_fixed_channel_and_plain_plp_does_not(rng):
    bands, channel, centres = rng.lognormal(size=(50, 20)), rng.lognormal(size=20), np.linspace(200, 3700, 20)

    def change(step):
        plain, heard = (step.apply({"bands": x, "band_centres_hz": centres}, {}) for x in (bands, bands * channel))
        return np.abs(plain["frames"] - heard["frames"]).max()

    assert change(RastaPlp()) < 1e-5 < 0.05 < change(Plp())


def test_impossible_options_are_refused(rng):
    with pytest.raises(Refusal, match="frames have 3"):
        fitted(FrameLda(dimensions=4), rng.standard_normal((1, 99, 3), np.float32))
    with pytest.raises(Refusal, match="1, 3 or 5"):
        HigherOrderMoments.parse({"odd": 4}, "normalise")
    with pytest.raises(Refusal, match="bands of 12"):
        Plp().apply({"bands": np.ones((1, 8)), "band_centres_hz": np.arange(8)}, {})
