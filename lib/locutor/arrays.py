"""Arrays, and named arrays that share their leading axis."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = Mapping[str, Array]


def concatenate(parts: Sequence[Arrays]) -> Arrays:
    """Each name's arrays, end to end."""
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def take(arrays: Arrays, indices: Array | Sequence[int]) -> Arrays:
    return {name: array[indices] for name, array in arrays.items()}


def slices(count: int, size: int) -> list[slice]:
    """Consecutive runs of `size` among `count` rows. The last may be shorter."""
    return [slice(start, start + size) for start in range(0, count, size)]
