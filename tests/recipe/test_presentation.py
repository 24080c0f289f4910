import subprocess
import sys

import pytest

from locutor.errors import Refusal
from locutor.recipe.presentation import Presentation

PAIRS = {("baseline", "clean"), ("baseline", "noisy"), ("mask", "noisy")}


def test_every_bad_reference_is_refused_at_once():
    given = {
        "reference": "basline",
        "published": {"baseline": {"eer": "8"}},
        "claims": [{"text": "", "holds": ["mask@clean < baseline@noisy"]}],
        "tables": [{"rows": ["{}@noisy", "{}@nosy"], "columns": ["baseline", "mask"]}],
    }
    with pytest.raises(Refusal) as refusal:
        Presentation.parse(given, "").check(PAIRS)
    assert len(refusal.value.faults) == 4
    for hint in ("Did you mean 'baseline'", "'baseline' is ambiguous", "condition 'clean'", "Did you mean 'noisy'"):
        assert hint in str(refusal.value)


def test_a_pivot_may_have_gaps_but_no_empty_column():
    pivot = {"kind": "grid", "rows": ["{}@clean", "{}@noisy"]}
    Presentation.parse({"figures": [pivot | {"columns": ["baseline", "mask"]}]}, "").check(PAIRS)
    with pytest.raises(Refusal, match="unknown system 'mas'"):
        Presentation.parse({"figures": [pivot | {"columns": ["baseline", "mas"]}]}, "").check(PAIRS)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"figures": [{"kind": "dett"}]}, "Did you mean 'det'"),
        ({"figures": [{"kind": "det", "name": "../x"}]}, "name"),
        ({"figures": [{"kind": "curve", "axis": "", "points": ["low"], "lines": ["a"]}]}, "'low'"),
        ({"claims": [{"text": "", "holds": ["a<b"]}]}, "with the spaces"),
    ],
)
def test_malformed_keys_are_refused(given, message):
    with pytest.raises(Refusal, match=message):
        Presentation.parse(given, "")


def test_what_the_planner_and_launcher_import_stays_light(pytestconfig):
    code = "import sys, locutor.recipe.presentation, locutor.report.headline; print(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, cwd=pytestconfig.rootpath / "lib"
    )
    assert "locutor.report.headline" in run.stdout
    assert not {"matplotlib", "pandas", "numba", "scipy"} & set(run.stdout.split())
