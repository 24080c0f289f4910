import warnings

import pytest

import locutor


@pytest.fixture(autouse=True)
def _forgetting(forget_plugins):
    """Every test here registers something."""


@pytest.fixture(scope="session")
def train(speech):
    def trained(**settings):
        with warnings.catch_warnings(action="ignore", category=locutor.Caveat):
            return locutor.train(speech, {"ubm": {"gaussians": 8}, **settings})

    return trained


@pytest.fixture(scope="session")
def scores_of(speech):
    """By default of the women's tests: a loaded system takes one dull synthetic man's voice for telephone speech."""

    def scored(system, tests=tuple(each for each in speech.tests if each.sex == "f")):
        found = system.score(system.enrol(speech.enrolments), list(tests))
        return found.raw if found.llr is None else found.llr

    return scored


@pytest.fixture(scope="session")
def scores(train, scores_of, speech):
    """The (speakers, tests) scores of a system's settings."""
    return lambda **settings: scores_of(train(**settings), speech.tests)
