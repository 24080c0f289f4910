"""Trial lists and scores with a planted separation, for the tests of metrics and reports."""

import numpy as np

from locutor.metrics.trials import Trials
from locutor.report.row import Row
from locutor.seeds import generator


def same_sex_trials(speakers=20, tests_each=4):
    """Every model against every test of its own sex. Even speakers are female."""
    names = np.array([f"s{index:03}" for index in range(speakers)])
    speaker = np.repeat(np.arange(speakers), tests_each)
    tests = np.array([f"{names[who]}-{index}" for index, who in enumerate(speaker)])
    models, tested = np.nonzero(np.arange(speakers)[:, None] % 2 == speaker % 2)
    return Trials(names, tests, names, names[speaker], models, tested, models == speaker[tested])


def planted_row(system, condition, separation, trials=None, **others):
    """Unit-variance scores whose classes lie `separation` apart, and that share most of their noise between rows."""
    trials = same_sex_trials() if trials is None else trials
    own = generator(system, condition, others.get("seed"), others.get("draw"), others.get("factors"))
    noise = 0.95 * generator("shared").normal(size=len(trials)) + 0.31 * own.normal(size=len(trials))
    female = np.searchsorted(np.unique(trials.test_speakers), trials.test_speakers) % 2 == 0
    others.setdefault("test_labels", {"sex": np.where(female, "f", "m")})
    return Row(system, condition, trials, noise + separation * trials.target, **others)
