"""Every entry of every table, from audio to scores, on a few synthetic voices."""

import numpy as np
import pytest

from locutor.corpus.load import load_corpus
from locutor.corpus.settings import CorpusSettings
from locutor.io.audio import read
from locutor.io.utterance import grouped
from locutor.methods.facts import recording
from locutor.methods.slots import SLOTS
from locutor.methods.step import Resources
from locutor.model.training import fit
from locutor.pipeline.routes import Pipeline
from locutor.pipeline.system import System

pytestmark = pytest.mark.filterwarnings("ignore::locutor.errors.Caveat", "error::RuntimeWarning")

LOG_BANDS = {"features": "log-bands", "deltas": "none", "normalise": "none"}
SMALL = {"gaussians": 8, "clusters": 2, "rank": 5}
NEEDS_FILES = {"external", "delay-and-sum"}  # these have tests of their own


def company(slot, method):
    """The rest of a system in which the method makes sense."""
    needs = set(getattr(method, "needs", ()))
    settings = {
        "noise": {"enhance": "berouti"},
        "mask": {**LOG_BANDS, "scorer": "marginal"},
        "vector": {"scorer": "cosine"},
        "project": {"scorer": "cosine"},
        "cohort": {"norm": "s-norm"},
    }.get(slot, {})
    settings |= {"mask": "negative-energy"} if "mask" in needs else {}
    settings |= {"vector": {"method": "ivector", "rank": 10}} if "vector" in needs else {}
    return settings | (LOG_BANDS if needs & {"log-bands", "basis"} else {})


@pytest.fixture(scope="module")
def voices(tmp_path_factory):
    folder = tmp_path_factory.mktemp("voices")
    settings = CorpusSettings(sample={"targets": 5, "background": 8, "sessions": 2, "seconds": 2})

    def heard(utterance):
        labels = {"handset": utterance.session[-1], "attenuation_db": int(utterance.speaker[-1]) % 7}
        return recording(
            *read(utterance), id=utterance.id, speaker=utterance.speaker, session=utterance.session, **labels
        )

    roles = grouped(load_corpus(settings, folder, folder).utterances.values(), "role")
    enrolments = [list(map(heard, own)) for own in grouped(roles["enrol"], "speaker").values()]
    return list(map(heard, roles["background"])), enrolments, list(map(heard, roles["test"]))


@pytest.mark.parametrize(
    ("slot", "name"),
    [(s, name) for s, slot in SLOTS.items() for name in slot.methods if s != "calibration" and name not in NEEDS_FILES],
)
def test_a_method_prefers_the_true_speaker_and_scores_a_trial_alone_as_in_a_list(voices, slot, name):
    background, enrolments, tests = voices
    method = SLOTS[slot].methods[name]
    options = {key: value for key, value in SMALL.items() if key in method.model_fields}
    system = System.parse({"ubm": {"gaussians": 8}, **company(slot, method), slot: {"method": name, **options}})
    verifier = fit(Pipeline(system, Resources(16000)), background)
    scores = verifier.score(verifier.enrol(enrolments), tests)[0]
    target = np.array([[own[0]["label:speaker"] == test["label:speaker"] for test in tests] for own in enrolments])
    assert scores[target].mean() > scores[~target].mean()
    alone = verifier.score(verifier.enrol(enrolments[1:2]), tests[2:3])[0]
    assert alone.item() == pytest.approx(scores[1, 2], abs=2e-3 * scores.std())
