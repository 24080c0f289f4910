import numpy as np
import pytest

from locutor.errors import Refusal
from locutor.methods.cohorts import Extreme, Matched, Nearest
from locutor.methods.facts import label_table, recording


def test_a_manifests_take_column_reaches_the_steps_as_written():
    assert recording(np.ones(80), 8000, take="second")["label:take"] == "second"


@pytest.mark.parametrize("selector", [Extreme(label="room"), Nearest(label="room"), Matched(match="room")])
def test_a_cohort_cannot_be_ranked_by_a_label_that_is_text(selector):
    members = label_table({"room": room, "attenuation_db": 1} for room in ("hall", "car", "office"))
    with pytest.raises(Refusal, match="'room'"):
        selector.choose(members, members)
