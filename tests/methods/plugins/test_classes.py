"""Classes that learn, in the forms that people write them, and subclasses of the contracts."""

from dataclasses import dataclass, field

import numpy as np
import pytest

from locutor import Refusal, TrainedSystem, register
from locutor.gmm.mixture import Mixture
from locutor.methods.enhancers import Linear
from locutor.methods.masks import Criterion
from locutor.methods.plugins import learnt
from locutor.methods.step import Step
from locutor.methods.ubm import Ubm

CENTRED = {"vector": "gsv", "scorer": {"method": "cosine", "centre": False}}


class SetsAttributes:
    def __init__(self, share=1):
        self.share, self.mean, self.rng = share, None, np.random.default_rng(0)

    def fit(self, vector):
        self.mean = self.rng.permutation(vector).mean(axis=0)

    def apply(self, vector):
        return vector - self.share * self.mean


@dataclass(slots=True)
class LikeScikitLearn:
    mean: np.ndarray | None = None
    unused: list[int] = field(default_factory=list)

    def fit(self, vectors, y=None):
        self.mean = vectors.mean(axis=0)
        return self

    def transform(self, vector):
        return vector - self.mean


class ReturnsItsModel:
    def fit(self, vector):
        return vector.sum(axis=0), len(vector)

    def __call__(self, vector, model, share=1.0):
        return vector - share * model[0] / model[1]


class ReturnsADictionary:
    def fit(self, vectors, speakers):
        return {"sums": {name: vectors[speakers == name].sum(axis=0) for name in speakers}, "count": len(speakers)}

    def apply(self, vector):
        return vector - sum(self.sums.values()) / self.count


class FullContract(Step):
    tags: list[str] = ["a"]  # noqa: RUF012

    needs = gives = learns_from = ("vector",)

    def fit(self, background):
        return {"mean": background.stack("vector")[0].mean(axis=0)}

    def apply(self, observation, model):
        return {"vector": observation["vector"] - model["mean"]}


@pytest.fixture(scope="module")
def centred(train, scores_of):
    return scores_of(train(vector="gsv", scorer="cosine"))


@pytest.mark.parametrize("form", [SetsAttributes, LikeScikitLearn, ReturnsItsModel, ReturnsADictionary, FullContract])
def test_each_form_learns_the_mean_and_keeps_it_in_a_saved_system(form, train, scores_of, centred, tmp_path):
    register("project", "centre")(form)
    train(**CENTRED, project="centre").save(tmp_path / "my.system")
    assert scores_of(TrainedSystem.load(tmp_path / "my.system")) == pytest.approx(centred, abs=1e-4)


def test_fit_gets_a_list_of_utterances_or_if_it_asks_for_an_array_their_frames_with_a_label_each(train, speech):
    seen = {}

    class Listed:
        def fit(self, frames, speaker):
            seen["listed"] = [(name, len(each)) for name, each in zip(speaker, frames, strict=True)]
            self.fitted = True

        def apply(self, frames):
            return frames

    class Joined(Listed):
        def fit(self, frames: np.ndarray, speaker):
            seen["joined"] = frames.ndim, len(frames), list(speaker)
            self.fitted = True

    register("transform", "listed")(Listed)
    register("transform", "joined")(Joined)
    train(transform=["listed", "joined"])
    speakers = [name for name, count in seen["listed"] for _ in range(count)]
    assert len(seen["listed"]) == len(speech.background) and seen["joined"] == (2, len(speakers), speakers)


def test_a_scorer_enrols_and_a_calibration_learns_from_targets(scores, speech):
    @register("scorer", "distance")
    class Distance:
        def enrol(self, frames: np.ndarray):
            return frames.mean(axis=0)

        def score(self, enrolled, frames):
            return -np.linalg.norm(frames.mean(axis=0) - enrolled)

    @register("calibration", "midpoint")
    class Midpoint:
        def fit(self, scores, target):
            self.middle = (scores[target].mean() + scores[~target].mean()) / 2

        def apply(self, scores):
            return scores - self.middle

    targets, others = speech.classes(scores(normalise="none", scorer="distance", calibration="midpoint"))
    assert targets.mean() > 0 > others.mean()


def test_subclasses_of_built_in_methods_keep_their_options_and_planning(scores):
    @register("mask", "mine")
    class Twice(Criterion):
        def reliable(self, noisy, noise):
            return noisy > 2 * noise

    register("ubm", "mine")(type("Mine", (Ubm,), {"__module__": __name__}))
    rest = {"repair": "zero", "noise": "pauses"}
    own = scores(mask="mine", ubm={"method": "mine", "gaussians": 8}, **rest)
    assert own == pytest.approx(scores(mask="snr", **rest))


def test_a_subclass_that_works_in_place_spoils_nothing_for_later_steps(scores):
    @register("enhance", "mine")
    class InPlace(Linear):
        def enhance(self, power, noise):
            power -= noise  # this array is also `observed`, which the mask reads
            return np.maximum(power, self.floor * noise)

    rest = {"mask": "snr", "repair": "zero", "noise": "pauses"}
    assert scores(enhance="mine", **rest) == pytest.approx(scores(enhance="linear", **rest), abs=1e-4)


def test_what_is_learnt_comes_back_in_its_own_types():
    mixture = Mixture(np.ones(1), np.zeros((1, 2)), np.ones((1, 2)))
    kept = {"ragged": [np.ones(2), np.ones(3)], "keys": {(1, "a"): None}, "scalar": np.float32(2), "gmm": mixture}
    attributes, model = learnt.unpacked(learnt.packed(kept, (1, 0.5, "text")))
    assert repr(attributes) == repr(kept) and model == (1, 0.5, "text")


def with_fit(fit):
    return type("Mine", (), {"fit": fit, "apply": lambda self, frames: frames, "__module__": __name__})


@pytest.mark.parametrize(
    ("fit", "error", "message"),
    [
        (lambda self, frames: np.vstack(frames).mean(axis=0), Refusal, "give `apply` a parameter `model`"),
        (lambda self, frames: setattr(self, "pca", object()), Refusal, "`pca` holds an object .* keep only its arrays"),
        (lambda self, frames: frames.mean(axis=0), AttributeError, "write the parameter as `frames: np.ndarray`"),
        (lambda self, X: None, Refusal, "`transform: mine` needs `X`"),
    ],
)
def test_a_fit_that_cannot_work_says_what_to_write(fit, error, message, train):
    register("transform", "mine")(with_fit(fit))
    with pytest.raises(error, match=message):
        train(transform="mine")


def step(**declarations):
    return type("Mine", (Step,), {"__module__": __name__, **declarations})


@pytest.mark.parametrize(
    ("slot", "name", "given", "message"),
    [
        ("normalize", "mine", abs, "Did you mean 'normalise'"),
        ("normalise", "cmvn", lambda frames: frames, "a built-in method has this name"),
        ("normalise", "none", lambda frames: frames, "leaves a slot empty"),
        ("normalise", "mine", lambda frames, method="a": frames, "itself uses the name `method`"),
        ("normalise", "mine", lambda frames=None: frames, "parameters without a default, and it has none"),
        ("normalise", "mine", type("Empty", (), {}), "needs a method `apply`"),
        ("normalise", "mine", with_fit(lambda self: None), r"as in `fit\(self, frames\)`"),
        ("normalise", "mine", step(), r"Write `gives = \('frames',\)`"),
        ("normalise", "mine", step(gives="frames"), "as a tuple"),
        ("normalise", "mine", step(gives=("frames",), fit=lambda self, background: {}), "learns_from"),
        ("vad", "mine", step(gives=("speech",)), "derives from locutor.methods.step.Detector"),
        ("ubm", "mine", Ubm, "is `ubm: em` already"),
        ("corruption", "mine", with_fit(lambda self, samples: None), "never fitted"),
        ("norm", "mine", lambda score: score, "Did you mean 'scores'"),
        ("scorer", "mine", lambda vector: 0, "must read the speaker"),
        ("scorer", "mine", lambda enrolled_frames, frames: 0, "a class whose `enrol`"),
    ],
)
def test_a_method_that_could_not_work_is_refused_when_it_is_registered(slot, name, given, message):
    with pytest.raises(Refusal, match=message):
        register(slot, name)(given)


def test_a_name_cannot_be_taken_twice_in_one_file():
    register("normalise", "mine")(lambda frames: frames)
    with pytest.raises(Refusal, match=r"test_classes.py \(line \d+\) has this name"):
        register("normalise", "mine")(lambda frames: -frames)
