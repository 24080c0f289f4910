"""Plain functions and classes as the steps of a chain."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from locutor.arrays import Array, Arrays
from locutor.features.spectrum import Framing
from locutor.gmm.mixture import Mixture
from locutor.methods.facts import DESCRIPTIONS, FRAME_FACTS, PROPERTIES, SHARED, Facts, Observation, is_label
from locutor.methods.plugins.plain import Plain
from locutor.methods.step import Background, Scorer, Shared, Step
from locutor.seeds import generator

RANDOM = "rng"  # the parameter that receives a generator, seeded by the run and the audio
ENROLLED = "enrolled_"  # a scorer's parameter `enrolled_vector` is the mean `vector` of the speaker's utterances
DIMENSIONS = {"samples": 1, "speech": 1, "vector": 1, "power": 2, "noise": 2, "bands": 2, "mask": 2, "frames": 2}

Model = tuple[Any, Shared]  # the user's object, and the models that earlier steps share


def fact_named(parameter: str) -> str:
    """A name that is no fact's is a label's, such as `speaker` or `snr_db`."""
    return parameter if parameter in DESCRIPTIONS else f"label:{parameter}"


class PlainStep(Plain, Step):
    worth_storing = True

    def inputs(self) -> set[str]:
        return self._facts(self.parameters("apply"))

    def training_inputs(self) -> set[str]:
        return self._facts(self.parameters("fit"))

    def fit(self, background: Background) -> Arrays:
        return self.learn(self._collected(self.parameters("fit"), background, background.shared))

    def prepare(self, arrays: Arrays, shared: Shared) -> Model:
        return self.instance(arrays), dict(shared)

    def apply(self, observation: Observation, model: Model) -> Facts:
        instance, shared = model
        returned = self.call(instance, "apply", self._values(self.parameters("apply"), observation, shared))
        main, *others = self.returned_facts()
        facts = returned if isinstance(returned, Mapping) else {main: returned}
        if set(facts) != {main, *others}:
            raise self.fault(f"it returned {', '.join(facts)}, and is registered to give {', '.join([main, *others])}")
        return {fact: self._checked_fact(fact, value, observation) for fact, value in facts.items()}

    def returned_facts(self) -> Sequence[str]:
        return [fact for fact in self.gives if fact not in PROPERTIES]

    def _facts(self, parameters: Iterable[str]) -> set[str]:
        return {"label:samples_crc" if name == RANDOM else fact_named(name) for name in parameters}

    def _values(self, parameters: Iterable[str], observation: Observation, shared: Shared) -> dict[str, Any]:
        def value(name: str) -> Any:
            if name == RANDOM:
                return generator(vars(self)["seed"], *self.registered_as, observation.get("label:samples_crc"))
            return shared[name] if name in SHARED else observation[fact_named(name)]

        return {name: value(name) for name in parameters}

    def _collected(self, parameters: Sequence[str], utterances: Iterable[Observation], shared: Shared) -> Facts:
        """Each parameter's fact as a list, with an entry for each utterance."""
        listed = [name for name in parameters if name != RANDOM and name not in SHARED]
        rows = [self._values(listed, each, shared) for each in utterances]
        columns = {
            name: [np.copy(x) if isinstance(x := row[name], np.ndarray) else x for row in rows] for name in listed
        }
        return columns | self._values([name for name in parameters if name not in listed], {}, shared)

    def _checked_fact(self, fact: str, value: Any, observation: Observation) -> Any:
        if is_label(fact):
            return value if isinstance(value, str) else float(self.checked(value, fact, ()))
        shape: list[int | None] | None = [None] * DIMENSIONS[fact] if fact in DIMENSIONS else None
        if shape and fact in FRAME_FACTS:
            shape[0] = next((len(observation[each]) for each in observation if each in FRAME_FACTS), None)
        array = self.checked(value, f"`{fact}`", tuple(shape) if shape else None)
        if fact == "speech":
            if not array.any():
                raise self.fault(f"it found no speech in '{observation['label:id']}'. Keep at least one frame")
            return array.astype(bool)
        return array.item() if array.ndim == 0 else np.ascontiguousarray(array, np.float32)


class PlainSpectrum(PlainStep):
    """The function gives the power spectrum of frames that lie `shift_ms` apart. The rest follows from that."""

    def inputs(self) -> set[str]:
        return super().inputs() | {"rate"}

    def returned_facts(self) -> Sequence[str]:
        return [fact for fact in self.gives if fact not in ("observed", "energy", "framing")]

    def apply(self, observation: Observation, model: Model) -> Facts:
        facts = super().apply(observation, model)
        options, energy = vars(self), facts["power"].mean(axis=1)
        framing = Framing.at(observation["rate"], options.get("frame_ms", 25), options.get("shift_ms", 10))
        return facts | {"observed": facts["power"], "energy": energy / energy.mean(), "framing": framing}


class PlainUbm(PlainStep):
    """The function takes each background utterance's frames, and returns a `Mixture`."""

    def inputs(self) -> set[str]:
        return set()

    def training_inputs(self) -> set[str]:
        return self._facts(self.parameters(self._role()))

    def fit(self, background: Background) -> Arrays:
        values = self._collected(self.parameters(self._role()), background, background.shared)
        if not isinstance(mixture := self.call(self.instance(), self._role(), values), Mixture):
            raise self.fault("it must return a locutor.gmm.mixture.Mixture")
        return mixture.arrays()

    def prepare(self, arrays: Arrays, shared: Shared) -> Any:
        return Mixture(**arrays)

    def apply(self, observation: Observation, model: Model) -> Facts:
        return {}

    def _role(self) -> str:
        return "fit" if self.parameters("fit") else "apply"


class PlainScorer(PlainStep, Scorer):
    """`apply` scores one test against one model. A class's `enrol` may return that model, as the parameter `model`."""

    def inputs(self) -> set[str]:
        return self._facts(self._test_parameters())

    def enrolment_inputs(self) -> set[str]:
        return self._facts([*self._averaged(), *self.parameters("enrol")])

    def enrol(self, speakers: Sequence[Sequence[Observation]], model: Model) -> Arrays:
        instance, shared = model
        enrolled = {
            ENROLLED + name: np.array([_mean(fact_named(name), own) for own in speakers]) for name in self._averaged()
        }
        if parameters := self.parameters("enrol"):
            models = (self.call(instance, "enrol", self._collected(parameters, own, shared)) for own in speakers)
            enrolled["model"] = np.array([self.checked(each, "a model") for each in models])
        if not enrolled:
            raise self.fault(f"it reads nothing of the speaker. Give it a parameter such as `{ENROLLED}vector`")
        return enrolled

    def score(self, enrolled: Arrays, tests: Sequence[Observation], model: Model) -> Array:
        instance, shared = model
        speakers = [dict(zip(enrolled, row, strict=True)) for row in zip(*enrolled.values(), strict=True)]
        heard = [self._values(self._test_parameters(), test, shared) for test in tests]
        scores = [[self.call(instance, "apply", speaker | test) for test in heard] for speaker in speakers]
        return self.checked(scores, "scores", (len(speakers), len(tests)))

    def _averaged(self) -> list[str]:
        return [name.removeprefix(ENROLLED) for name in self.parameters("apply") if name.startswith(ENROLLED)]

    def _test_parameters(self) -> list[str]:
        return [name for name in self.parameters("apply") if not name.startswith(ENROLLED) and name != "model"]


def _mean(fact: str, utterances: Sequence[Observation]) -> Array:
    """Over a speaker's frames, or over their utterances."""
    values = [each[fact] for each in utterances]
    return np.mean(np.concatenate(values) if fact in FRAME_FACTS else values, axis=0)
