"""Who trains, who enrols and who is tested."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from locutor.errors import Refusal
from locutor.io.trial_lists import MAX_TRIALS
from locutor.io.utterance import Utterance
from locutor.metrics.trials import Trials

Models = Mapping[str, Sequence[Utterance]]


@dataclass(frozen=True)
class Split:
    background: tuple[str, ...]  # utterance ids
    models: Mapping[str, tuple[str, ...]]  # model id to utterance ids, in the order of `trials.models`
    trials: Trials  # its tests are utterance ids

    @classmethod
    def of(cls, background: Iterable[Utterance], models: Models, trials: Trials) -> "Split":
        enrolments = {model: tuple(sorted(u.id for u in utterances)) for model, utterances in models.items()}
        return cls(tuple(sorted(utterance.id for utterance in background)), enrolments, trials)

    def roles(self) -> dict[str, list[str]]:
        """The sorted ids of the background, the enrolments and the tests."""
        enrolled = [each for ids in self.models.values() for each in ids]
        ids = {"background": self.background, "enrol": enrolled, "test": self.trials.tests.tolist()}
        return {role: sorted(set(own)) for role, own in ids.items()}


def all_trials(models: Models, tests: Sequence[Utterance], same_sex: bool = True) -> Trials:
    """Every model against every test, but for pairs that are known to differ in sex."""
    owners = [utterances[0] for utterances in models.values()]
    sexes = np.array([test.sex for test in tests])
    rivals = {
        sex: np.flatnonzero(np.isin(sexes, [sex, ""])) if sex and same_sex else np.arange(len(tests))
        for sex in {owner.sex for owner in owners}
    }
    counts = [len(rivals[owner.sex]) for owner in owners]
    if sum(counts) > MAX_TRIALS:
        raise Refusal(
            f"{len(models):,} models and {len(tests):,} tests make {sum(counts):,} trials, over the limit of "
            f"{MAX_TRIALS:,}. List the trials that you want under `trials`, or enrol fewer speakers."
        )
    model_index = np.repeat(np.arange(len(models)), counts)
    trials = pair(models, tests, model_index, np.concatenate([rivals[owner.sex] for owner in owners]))
    return all_trials(models, tests, same_sex=False) if same_sex and trials.target.all() else trials


def pair(models: Models, tests: Sequence[Utterance], model_index: np.ndarray, test_index: np.ndarray) -> Trials:
    """The given pairs, each labelled by whether its two sides have one speaker."""
    speakers = np.array([utterances[0].speaker for utterances in models.values()] + [test.speaker for test in tests])
    codes = np.unique(speakers, return_inverse=True)[1]
    return Trials(
        models=np.array(list(models)),
        tests=np.array([test.id for test in tests]),
        model_speakers=speakers[: len(models)],
        test_speakers=speakers[len(models) :],
        model_index=model_index.astype(np.int32),
        test_index=test_index.astype(np.int32),
        target=codes[model_index] == codes[len(models) + test_index],
    )


def shares_session(models: Models, tests: Sequence[Utterance], trials: Trials) -> np.ndarray:
    """For each trial, whether its test comes from a session that enrolled its model."""
    sessions: dict[tuple[str, str], int] = {}
    tested = np.array([sessions.setdefault((test.speaker, test.session), len(sessions)) for test in tests])
    enrolled = [
        model * len(sessions) + sessions[key]
        for model, utterances in enumerate(models.values())
        for key in {(utterance.speaker, utterance.session) for utterance in utterances} & sessions.keys()
    ]
    return np.isin(trials.model_index.astype(np.int64) * len(sessions) + tested[trials.test_index], enrolled)
