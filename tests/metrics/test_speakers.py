import numpy as np
import pytest

from locutor.metrics.speakers import infer_speakers


def sparse(form, flip=False, anonymous=()):
    """Four speakers, and no recording in two trials."""
    pairs = [(s, (s + step) % 4) for s in range(4) for step in (0, 0, 1)]
    models = [form.format(s=s, n=n) for n, (s, _) in enumerate(pairs)]
    tests = [f"dev/{n}.wav" if n in anonymous else form.format(s=s, n=n + 20) for n, (_, s) in enumerate(pairs)]
    target = np.array([one == other for one, other in pairs])
    target[0] ^= flip
    found = infer_speakers(models, tests, np.arange(12), np.arange(12), target)
    return len(np.union1d(found.models, found.tests)), found.method


@pytest.mark.parametrize(
    "form",
    [
        "id1000{s}/v-{n}/1.wav",
        "id1000{s}-v{n}-1",
        "test/id0080{s}-singing-{n}.wav",
        "Ana_{s}/v_{n}.wav",
        "/d/{s}/v{n}/1",
    ],
)
def test_speakers_come_from_the_ids_only_if_every_label_agrees(form):
    count, method = sparse(form)
    assert count == 4
    assert "read from the ids" in method
    count, method = sparse(form, flip=True)
    assert count == 17
    assert "target trials connect" in method


def test_an_id_that_names_nobody_follows_its_target_trials():
    assert sparse("id1000{s}/v{n}/1.wav", anonymous=(0, 2))[0] == 5


def test_a_folder_that_everyone_shares_is_no_speaker():
    assert sparse("wav/{s}{n}.wav")[0] == 16
