"""Options arrive as YAML text, reach the function in their own types, and survive a saved system."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from locutor import Refusal
from locutor.methods.plugins.loading import load_plugins
from locutor.methods.registry import parse_methods, spelt_out
from locutor.methods.slots import SLOTS
from locutor.yaml_text import load_yaml

SOURCE = """{future}
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal
import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from locutor import register

class Side(Enum):
    LOW = "low"
    HIGH = "high"

@register("normalise", "mine")
def mine(frames: "OnlyForTheTypeChecker", {parameter}):
    raise StopIteration(x.value if isinstance(x, Side) else x)
"""


@pytest.fixture(params=["", "from __future__ import annotations"], ids=["evaluated", "postponed"])
def method(request, tmp_path):
    def parsed(parameter, text):
        (file := tmp_path / "mine.py").write_text(SOURCE.format(future=request.param, parameter=parameter))
        load_plugins([file])
        return parse(load_yaml(f"{{method: mine, x: {text}}}" if text else "mine", "test"))

    return parsed


def parse(settings):
    return parse_methods(SLOTS["normalise"], settings, "normalise")[0]


def received(method):
    with pytest.raises(StopIteration) as raised:
        method.apply({"frames": np.ones((2, 2))}, method.prepare({}, {}))
    return raised.value.value


@pytest.mark.parametrize(
    ("parameter", "text", "expected"),
    [
        ("x: float = 1", "1e-3", 0.001),
        ("x: float = np.inf", "", np.inf),
        ("x=1", "3", 3),
        ("x=1", "0.5", 0.5),
        ("x=0.5", "2", 2.0),
        ("x=True", "no", False),
        ("x='a'", "007", "007"),
        ("x=None", "true", True),
        ("x=None", "[1, 2.0, a]", [1, 2.0, "a"]),
        ("x: float = None", "", None),
        ("x: int | None = 3", "none", None),
        ("x: float | str = 'auto'", "0.5", 0.5),
        ("x: Literal[1, 2] = 1", "2", 2),
        ("x: Side = Side.LOW", "high", "high"),
        ("x=(300, 3400)", "[100, 2e3]", (100, 2000.0)),
        ("x: list[str] = []", "[1, a]", ["1", "a"]),
        ("x={'a': 1}", "{b: 2}", {"b": 2}),
        ("x: Path = 'a.npy'", "", Path("a.npy")),
        ("x: NDArray[np.float32] | None = None", "[1, 0.5]", np.array([1, 0.5])),
        ("x=np.ones(2)", "", np.ones(2)),
        ("x=np.hanning", "", np.hanning),
        ("x: float = Field(0.5, gt=0)", "", 0.5),
    ],
)
def test_an_option_arrives_in_its_type(method, parameter, text, expected):
    given = method(parameter, text)
    copies = given, parse(json.loads(json.dumps(spelt_out(given)))), pickle.loads(pickle.dumps(given))
    assert [repr(received(each)) for each in copies] == [repr(expected)] * 3


@pytest.mark.parametrize(
    ("parameter", "text"),
    [("x: int = 1", "0.5"), ("x=1", "many"), ("x: Annotated[float, Field(gt=0)] = 1", "-1"), ("y=1", "1")],
)
def test_a_wrong_option_is_refused(method, parameter, text):
    with pytest.raises(Refusal, match=r"normalise(\.x|: unknown key 'x')"):
        method(parameter, text)
