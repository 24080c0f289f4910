from pathlib import Path

import numpy as np
import pytest

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """Outside data, which lies beside the project and may be absent."""
    if not (SHARED / "librispeech").is_dir():
        pytest.skip("needs the outside data in ../shared")
    return SHARED


@pytest.fixture
def rng():
    return np.random.default_rng(0)
