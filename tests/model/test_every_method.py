"""Every registered method, from audio to scores, through the recipe and through the library."""

import csv
from contextlib import chdir

import numpy as np
import pytest
import yaml

import locutor
from locutor.benchmark.every_method import system_with
from locutor.methods.registry import methods_in
from locutor.methods.slots import FAMILIES

pytestmark = pytest.mark.filterwarnings("ignore::locutor.errors.Caveat", "error::RuntimeWarning")

SMALL = {"gaussians": 8, "clusters": 2, "rank": 5, "talkers": 3}
NEEDS_FILES = {"external", "network", "delay-and-sum", "recorded", "impulse-response"}  # these have tests of their own


SYSTEMS = {
    f"{slot}-{name}": system_with(slot, name, 8, SMALL)
    for slot in FAMILIES
    for name in methods_in(slot)
    if name not in NEEDS_FILES
}


@pytest.fixture(scope="module")
def study(folder_at, tiny, tmp_path_factory):
    """The recipe's run of all the systems, and the same speech in the library."""
    path = tmp_path_factory.mktemp("every")
    with tiny.open() as file, (path / "labelled.tsv").open("w") as labelled:
        table = csv.writer(labelled, delimiter="\t")
        table.writerow(["utterance", "path", "speaker", "session", "sex", "role", "handset", "attenuation_db"])
        for name, audio, speaker, session, *rest in list(csv.reader(file, delimiter="\t"))[1:]:
            table.writerow([name, tiny.parent / audio, speaker, session, *rest, session, int(speaker[-1]) % 7])
    (path / "config.yaml").write_text(yaml.safe_dump({"systems": SYSTEMS, "breakdowns": []}))
    (folder := folder_at(path, path / "labelled.tsv")).run()
    with chdir(path):
        return folder, locutor.read_corpus("labelled.tsv")


@pytest.mark.parametrize("name", SYSTEMS)
def test_the_library_gives_the_recipes_scores_prefers_the_true_speaker_and_scores_a_trial_alone(study, name):
    folder, speech = study
    system = locutor.train(speech, SYSTEMS[name])

    def scores_of(enrolments, tests):
        found = system.score(system.enrol(enrolments), tests)
        return found.raw if found.llr is None else found.llr

    scores = scores_of(speech.enrolments, speech.tests)
    listed = [float(line["score"]) for line in folder.table(f"evaluate/scores/{name}@recorded.tsv")]
    np.testing.assert_allclose(
        scores[speech.trials.model_index, speech.trials.test_index], listed, atol=2e-3 * scores.std()
    )
    targets, nontargets = speech.classes(scores)
    assert targets.mean() > nontargets.mean()
    alone = scores_of(dict(list(speech.enrolments.items())[1:2]), speech.tests[2:3])
    assert alone.item() == pytest.approx(scores[1, 2], abs=2e-3 * scores.std())
