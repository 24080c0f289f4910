"""Plain functions and classes as the steps of a chain."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from locutor.arrays import Array, Arrays
from locutor.errors import unknown
from locutor.features.spectrum import Framing
from locutor.gmm.mixture import Mixture
from locutor.methods.facts import DESCRIPTIONS, FRAME_FACTS, SHARED, SIGNALS, Facts, Observation
from locutor.methods.plugins.checks import BANDS, SPECTRA, checked_fact, numbers
from locutor.methods.plugins.plain import Plain
from locutor.methods.plugins.user_code import MODEL, RANDOM, Instance, takes_array
from locutor.methods.step import Background, Scorer, Shared, Step

ENROLLED = "enrolled"  # a scorer's parameter for what `enrol` returned; `enrolled_vector` is the speaker's mean vector
PLURALS = {f"{name}s": name for name in ("vector", "mask", "speaker", "session", "id")}
# By slot, the facts that tell what shape its output must have. The first is added for a function that reads none.
SIZED_BY = {
    **dict.fromkeys(("vad", "filterbank", "features"), ("energy", *SPECTRA, *BANDS)),
    **dict.fromkeys(("noise", "enhance"), SPECTRA),
    **dict.fromkeys(("mask", "repair"), BANDS),
    **dict.fromkeys(("filter", "deltas"), ("frames",)),
}


def fact_named(parameter: str) -> str:
    """A name that is no fact's is a label's, such as `speaker` or `snr_db`."""
    name = parameter if parameter in DESCRIPTIONS else PLURALS.get(parameter, parameter)
    return name if name in DESCRIPTIONS else f"label:{name}"


@dataclass(frozen=True)
class Prepared:
    instance: Instance
    shared: Shared  # the models of earlier steps
    widths: dict[str, int] = field(default_factory=dict)  # of the first frames or vector that it returned


class PlainStep(Plain, Step):
    returned_facts: ClassVar[tuple[str, ...]] = ()  # the slot's own first
    worth_storing = True  # nothing is known of its cost

    def inputs(self) -> set[str]:
        facts, sizes = self._facts(self.user_code.inputs("apply")), SIZED_BY.get(self.user_code.slot, ())
        return facts.union(sizes[:1]) if facts.isdisjoint(sizes) else facts

    def training_inputs(self) -> set[str]:
        return self._facts(self.user_code.inputs("fit"))

    def fit(self, background: Background) -> Arrays:
        return self._instance().learn(self._collected("fit", background, deepcopy(background.shared)))

    def prepare(self, arrays: Arrays, shared: Shared) -> Prepared:
        return Prepared(self._instance(arrays), {x: deepcopy(shared[x]) for x in shared if self.user_code.reads(x)})

    def apply(self, observation: Observation, model: Prepared) -> Facts:
        code = self.user_code
        values = self._values(code.inputs("apply"), observation, model.shared)
        returned = self._named(model.instance.call("apply", values))
        facts: Facts = {}
        for fact in self.returned_facts:
            known = {**observation, **facts}
            facts[fact] = checked_fact(code, fact, returned[fact.removeprefix("label:")], known)
        for fact in facts.keys() & {"frames", "vector"}:
            if (first := model.widths.setdefault(fact, width := facts[fact].shape[-1])) != width:
                raise code.fault(f"it returned `{fact}` of {first} dimensions and then of {width}. Keep to one size")
        return facts

    def _lent(self, observation: Observation) -> Observation:
        return observation  # `Instance` copies what the function reads

    def _named(self, returned: Any) -> Mapping[str, Any]:
        names = [fact.removeprefix("label:") for fact in self.returned_facts]
        named = returned if isinstance(returned, Mapping) else {names[0]: returned}
        if missing := [name for name in names if name not in named]:
            raise self.user_code.fault(f"it returned no `{missing[0]}`. Return a dictionary with the keys {names}")
        if extra := [name for name in named if name not in names]:
            raise self.user_code.fault(
                f"it returned `{extra[0]}`. Name that in `register`, under `gives`, `gives_per_frame` or `labels`"
            )
        return named

    def _facts(self, parameters: Iterable[str]) -> set[str]:
        return {"label:samples_crc" if name == RANDOM else fact_named(name) for name in parameters if name != MODEL}

    def _values(self, parameters: Iterable[str], observation: Observation, shared: Shared) -> Facts:
        def value(name: str) -> Any:
            if name == RANDOM:
                return self._generator(observation.get("label:samples_crc"))
            if name in shared:
                return shared[name]
            if (fact := fact_named(name)) not in observation:  # where no system was planned, as in `locutor degrade`
                absent = f"it reads `{name}`, which only a whole system gives"
                raise self.user_code.fault(absent if fact in DESCRIPTIONS else unknown("input", name, DESCRIPTIONS))
            return observation[fact]

        return {name: value(name) for name in parameters if name != MODEL}

    def _collected(self, role: str, utterances: Iterable[Observation], shared: Shared) -> Facts:
        """A list for a fact whose length varies, and otherwise an array with a row for each utterance.

        A fact of frames that is annotated as an array is joined. The other arrays then have a row for each frame.
        """
        parameters = self.user_code.parameters[role]
        once = [name for name in self.user_code.inputs(role) if name in (RANDOM, MODEL, *SHARED)]
        listed = [name for name in self.user_code.inputs(role) if name not in once]
        rows = [self._values(listed, each, shared) for each in utterances]
        columns: Facts = {name: [row[name] for row in rows] for name in listed}
        series = [name for name in listed if fact_named(name) in (*FRAME_FACTS, *SIGNALS)]
        joined = [name for name in series if takes_array(parameters[name])]
        repeats = list(map(len, columns[joined[0]])) if joined else 1
        columns |= {name: np.repeat(columns[name], repeats, axis=0) for name in listed if name not in series}
        return columns | {name: np.concatenate(columns[name]) for name in joined} | self._values(once, {}, shared)


class PlainSpectrum(PlainStep):
    """The function gives the power spectrum of frames that lie `shift_ms` apart. The rest follows from that."""

    gives = ("observed", "energy", "framing")

    def inputs(self) -> set[str]:
        return super().inputs() | {"rate"}

    def apply(self, observation: Observation, model: Prepared) -> Facts:
        facts = super().apply(observation, model)
        options, energy = vars(self), facts["power"].mean(axis=1)
        framing = Framing.at(observation["rate"], options.get("frame_ms", 25), options.get("shift_ms", 10))
        return {"observed": facts["power"], "energy": energy / (energy.mean() or 1), "framing": framing} | facts


class PlainUbm(PlainStep):
    """The function, or the class's `fit`, takes the background's frames and returns a mixture."""

    def inputs(self) -> set[str]:
        return set()

    def training_inputs(self) -> set[str]:
        return self._facts(self.user_code.inputs(self._role()))

    def fit(self, background: Background) -> Arrays:
        code = self.user_code
        mixture = self._instance().call(self._role(), self._collected(self._role(), background, background.shared))
        parts = tuple(mixture.arrays().values()) if isinstance(mixture, Mixture) else mixture
        if not isinstance(parts, tuple) or len(parts) != 3:
            raise code.fault("it returned no mixture. Return `weights, means, variances`")
        weights = numbers(code, parts[0], "the weights", (None,))
        means = numbers(code, parts[1], "the means", (len(weights), None))
        variances = numbers(code, parts[2], "the variances", means.shape)
        if min(weights.min(), variances.min()) <= 0:
            raise code.fault("it returned weights or variances that are not positive. Put a floor under them")
        return Mixture(*(each.astype(np.float32) for each in (weights, means, variances))).arrays()

    def prepare(self, arrays: Arrays, shared: Shared) -> Any:
        return Mixture(**arrays)

    def apply(self, observation: Observation, model: Prepared) -> Facts:
        return {}

    def _role(self) -> str:
        return "fit" if "fit" in self.user_code.functions else "apply"


class PlainScorer(PlainStep, Scorer):
    """`apply` scores one test against one speaker."""

    def inputs(self) -> set[str]:
        return self._facts(self._of_the_test().values())

    def enrolment_inputs(self) -> set[str]:
        return self._facts([*self.averaged().values(), *self.user_code.inputs("enrol")])

    def enrol(self, speakers: Sequence[Sequence[Observation]], model: Prepared) -> Arrays:
        enrolled = {
            parameter: np.array([np.mean([each[fact_named(name)] for each in own], axis=0) for own in speakers])
            for parameter, name in self.averaged().items()
        }
        if "enrol" in self.user_code.functions:
            models = [model.instance.call("enrol", self._collected("enrol", own, model.shared)) for own in speakers]
            arrays = [numbers(self.user_code, each, "a speaker's model") for each in models]
            enrolled[ENROLLED] = numbers(self.user_code, arrays, "the speakers' models")
        return enrolled

    def score(self, enrolled: Arrays, tests: Sequence[Observation], model: Prepared) -> Array:
        speakers = [dict(zip(enrolled, row, strict=True)) for row in zip(*enrolled.values(), strict=True)]
        return np.array([[self._score(speaker, test, model) for test in tests] for speaker in speakers])

    @classmethod
    def averaged(cls) -> dict[str, str]:
        """Each parameter such as `enrolled_vector`, with the name of what it is the mean of."""
        names = cls.user_code.inputs("apply")
        return {name: name.removeprefix(f"{ENROLLED}_") for name in names if name.startswith(f"{ENROLLED}_")}

    def _of_the_test(self) -> dict[str, str]:
        others = (ENROLLED, MODEL, *self.averaged())
        return {name: name.removeprefix("test_") for name in self.user_code.inputs("apply") if name not in others}

    def _score(self, speaker: Facts, test: Observation, model: Prepared) -> float:
        names = self._of_the_test()
        heard = self._values(names.values(), test, model.shared)
        score = model.instance.call("apply", speaker | {parameter: heard[name] for parameter, name in names.items()})
        return float(numbers(self.user_code, score, "a score", ()))
