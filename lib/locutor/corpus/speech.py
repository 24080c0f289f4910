"""A corpus as the library offers it: checked, and divided into utterances for each role."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from locutor.arrays import Array
from locutor.corpus.load import load_corpus
from locutor.corpus.protocol.build import make_protocol
from locutor.corpus.settings import CorpusSettings
from locutor.io.utterance import Utterance
from locutor.metrics.trials import Trials


@dataclass(frozen=True)
class Speech:
    """A corpus, checked and divided as the recipe divides it."""

    background: Sequence[Utterance]
    enrolments: Mapping[str, Sequence[Utterance]]  # in the order of `trials.models`
    tests: Sequence[Utterance]  # in the order of `trials.tests`
    trials: Trials
    description: str
    notes: tuple[str, ...]  # how the trials came about, and what makes them optimistic
    synthetic: bool = False

    def roles(self) -> dict[str, Sequence[Utterance]]:
        enrolled = [each for own in self.enrolments.values() for each in own]
        return {"background": self.background, "enrol": enrolled, "test": self.tests}

    def utterances(self) -> dict[str, Utterance]:
        """Those of every role, by id."""
        return {each.id: each for own in self.roles().values() for each in own}

    def classes(self, scores: Array) -> tuple[Array, Array]:
        """The target trials' scores and the non-target trials', from (enrolments, tests) scores."""
        listed = scores[self.trials.model_index, self.trials.test_index]
        return listed[self.trials.target], listed[~self.trials.target]


def read_corpus(corpus: str | Path = "sample", **settings: Any) -> Speech:
    """`settings` are the config's keys for the speech, such as `trials`. It keeps its findings under `exp/`."""
    given = {key: str(value) if isinstance(value, Path) else value for key, value in settings.items()}
    options = CorpusSettings.parse({"corpus": str(corpus), **given}, "")
    loaded = load_corpus(options, Path("data"), Path("exp/corpus"))
    protocol = make_protocol(loaded, options, loaded.selections.get("evaluate"))
    split, utterances = protocol.evaluation, loaded.utterances
    return Speech(
        background=[utterances[each] for each in split.background],
        enrolments={name: [utterances[each] for each in ids] for name, ids in split.models.items()},
        tests=[utterances[each] for each in split.trials.tests],
        trials=split.trials,
        description=loaded.description,
        notes=(*loaded.notes, *protocol.notes),
        synthetic=loaded.synthetic,
    )
