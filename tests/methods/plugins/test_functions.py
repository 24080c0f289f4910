"""Plain functions in every slot. Most restate a built-in method, whose scores they must then give."""

from functools import partial

import numpy as np
import pytest

from locutor import Refusal, register
from locutor.features.cepstra import cosine_basis, log_energies
from locutor.features.detection import detect_speech
from locutor.features.spectrum import Framing, power_spectrum, preemphasise
from locutor.gmm.statistics import counts_and_sums
from locutor.methods.registry import registered
from locutor.methods.spectra import MelBank
from locutor.scores.normalisation import row_moments

VECTORS = {"vector": "gsv", "scorer": {"method": "cosine", "centre": False}}
MASKED = {"repair": "zero"}


def spectrum(samples, rate, level, frame_ms=25, shift_ms=10):
    framing = Framing.at(rate, frame_ms, shift_ms)
    return power_spectrum(preemphasise(samples - samples.mean(), 0.97), framing, level**-0.5)


def subtract(power, noise):
    power -= noise  # in place
    return np.maximum(power, 0.02 * noise)


def standardise(frames):
    frames -= frames.mean(axis=0)
    return frames / frames.std(axis=0)


def cosine(enrolled_vector, test_vector):
    return enrolled_vector @ test_vector / np.linalg.norm(enrolled_vector) / np.linalg.norm(test_vector)


def z_norm(scores, z, model_index):
    mean, deviation = row_moments(z)
    return (scores - mean[model_index]) / deviation[model_index]


# The slot, the function, what it stands for, and the rest of the system.
TWINS = [
    ("signal", lambda samples: samples, "none", {}),
    ("spectrum", spectrum, "hamming", {"vad": "all-frames"}),
    ("vad", lambda energy: detect_speech(energy, 30, 3), "energy", {}),
    (
        "noise",
        lambda observed, speech: np.broadcast_to(observed[~speech].mean(axis=0), observed.shape),
        "pauses",
        {"enhance": "linear"},
    ),
    ("enhance", subtract, "linear", {"noise": "pauses"}),
    ("filterbank", lambda power, rate: MelBank().apply({"power": power, "rate": rate}, None)["bands"], "mel", {}),
    ("mask", lambda noisy_bands, noise_bands: noisy_bands > 2 * noise_bands, "snr", MASKED | {"noise": "pauses"}),
    ("repair", lambda bands: bands, "none", {}),
    ("features", lambda bands: log_energies(bands) @ cosine_basis(bands.shape[1], 1, 12), "cepstra", {}),
    ("filter", lambda frames: frames, "none", {}),
    ("deltas", lambda frames: frames, "none", {}),
    ("normalise", standardise, "cmvn", {}),
    ("transform", lambda frames: frames, "none", {}),
    ("project", lambda vector: 3 * vector, "none", VECTORS),
    ("scorer", cosine, VECTORS["scorer"], VECTORS | {"project": "unit"}),
    ("norm", z_norm, "z-norm", {}),
    ("cohort", lambda sex, test_sex: test_sex[:, None] == sex, {"method": "same", "label": "sex"}, {"norm": "s-norm"}),
]


@pytest.mark.parametrize(("slot", "function", "built_in", "rest"), TWINS, ids=[each[0] for each in TWINS])
def test_a_function_gives_the_scores_of_the_built_in_method_that_it_restates(slot, function, built_in, rest, scores):
    register("vad", "all-frames")(lambda energy: energy >= 0)
    register("project", "unit")(lambda vector: vector / np.linalg.norm(vector))
    register(slot, "mine")(function)
    assert scores(**rest | {slot: "mine"}) == pytest.approx(scores(**rest | {slot: built_in}), abs=2e-3)


def test_a_calibration_function_gives_the_ratios(scores):
    register("calibration", "mine")(lambda scores, speech_seconds, slope=2: slope * scores + (speech_seconds > 0))
    assert scores(calibration="mine") == pytest.approx(2 * scores() + 1, abs=1e-5)


def test_a_ubm_function_takes_joined_frames_and_a_vector_function_reads_the_mixture(train, scores_of):
    @register("ubm", "halves")
    def halves(frames: np.ndarray):
        parts = frames[frames[:, 0] < 0], frames[frames[:, 0] >= 0]
        return [0.5, 0.5], [each.mean(axis=0) for each in parts], [each.var(axis=0) for each in parts]

    seen = []

    @register("vector", "sums")
    def sums(frames, ubm):
        seen.append(ubm.means[:, 0].copy())
        return counts_and_sums(ubm, frames)[1].ravel()

    assert np.ptp(scores_of(train(ubm="halves", vector="sums", scorer="cosine"))) > 0
    assert seen[0][0] < -0.5 < 0.5 < seen[0][1]


def test_a_corruption_draws_for_each_copy_and_utterance_and_draws_the_same_again(scores, speech):
    drawn = []

    @register("corruption", "hiss")
    def hiss(samples, rng=None):
        drawn.append(rng.random())
        return samples + 0.01 * rng.standard_normal(len(samples))

    first = scores(augment={"background": ["hiss", "hiss"]})
    once = set(drawn)
    assert np.array_equal(first, scores(augment={"background": ["hiss", "hiss"]}))
    assert len(once) == 2 * len(speech.background) and set(drawn) == once
    assert not np.allclose(first, scores())


def test_work_in_place_does_not_reach_another_member_of_a_fusion(scores):
    def spoil(samples):
        kept = samples.copy()
        samples[:] = 0
        return kept

    register("signal", "spoil")(spoil)
    assert scores(fuse=[{"signal": "spoil"}, {}]) == pytest.approx(scores(), abs=1e-5)


def test_an_imported_function_counts_as_written_where_it_is_registered(scores):
    def scaled(frames, by):
        return frames * by

    register("transform", "same")(partial(scaled, by=1))
    assert registered("transform", "same").file == "test_functions.py"
    assert scores(transform="same") == pytest.approx(scores())


def test_own_facts_reach_later_plug_ins_and_lose_their_pauses_with_the_frames(scores):
    seen = []

    @register("vad", "mine", gives_per_frame=["place"], gives=["total"], labels=["parity"])
    def detect(energy):
        speech = detect_speech(energy, 30, 3)
        return {"speech": speech, "place": np.arange(len(energy)), "total": len(energy), "parity": len(energy) % 2}

    @register("transform", "mine")
    def read(frames, place, total):
        seen.append((len(frames) == len(place), place.dtype.kind, place.max() < total, len(place) < total))
        return frames

    register("cohort", "mine")(lambda parity: np.isin(parity, (0, 1)))
    assert scores(vad="mine", transform="mine", cohort="mine", norm="s-norm") == pytest.approx(scores(norm="s-norm"))
    assert {each[:3] for each in seen} == {(True, "i", True)} and any(each[3] for each in seen)


@pytest.mark.parametrize(
    ("slot", "function", "message"),
    [
        ("normalise", lambda frames: None, "returned None for `frames` of '.*'. Is a `return` missing"),
        ("normalise", lambda frames: frames * np.nan, "NaN or infinite"),
        ("normalise", lambda frames: frames.mean(axis=0), r"shape \(\d+,\) .* where \(any, any\) is needed"),
        ("normalise", lambda frames: frames.T, "dimensions and then of"),
        ("normalise", lambda frames: (frames, frames[0]), "parts of different shapes"),
        ("normalise", lambda frames: {"frames": frames, "pitch": 1}, "returned `pitch`. Name that in `register`"),
        ("normalise", lambda frame: frame, "needs `frame`.* did you mean 'frames'"),
        ("normalise", lambda x: x, "needs `x`.* parameters name facts"),
        ("features", lambda samples: samples[:120].reshape(10, 12), r"shape \(10, 12\) .* where \(\d+, any\)"),
        ("mask", lambda observed: observed > 0, r"where \(\d+, 30\) is needed"),
        ("mask", lambda bands: bands * 0 + 2, "outside 0 to 1"),
        ("vad", lambda energy: energy, "other than true and false"),
        ("vad", lambda energy: energy < 0, "marked no frame"),
        ("enhance", lambda power: power - power.mean(), "negative values"),
        ("ubm", lambda frames: frames, "returned no mixture"),
        ("norm", lambda scores: scores[:1], r"shape \(1,\) for the scores"),
    ],
)
def test_a_mistake_is_told_as_the_plug_ins_own(slot, function, message, scores):
    register(slot, "mine")(function)
    with pytest.raises(Refusal, match=f"`{slot}: mine`.*{message}"):
        scores(**{slot: "mine"}, **MASKED if slot == "mask" else {})
