"""What the compiled loops share: their compiler settings, and an exponential that vectorises."""

import hashlib
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import is_jitted

from locutor.arrays import Array
from locutor.sources import code_of, source_of

LOG2_E = np.float32(np.log2(np.e))
EXP_LIMIT = np.float32(80)


Function = Callable[..., Any]


def compiled(**options: Any) -> Callable[[Function], Function]:
    """Compile with numba's `options`. The result is cached on disk, and runs without the GIL.

    numba's cache watches only the function's own file, though the compiled code holds whatever it calls. So the
    function's name, which names its cache, gets a digest of all the source that its module imports.
    """

    def decorate(function: Function) -> Function:
        function.__qualname__ += f"_{_source_digest(function.__globals__)}"
        return numba.njit(cache=True, nogil=True, **options)(function)

    return decorate


def _source_digest(namespace: dict[str, Any]) -> str:
    """Found once each time that a module is run. The kernels that it imports may be older than their files."""
    if "__source_digest__" not in namespace:
        imported = [each.py_func.__qualname__ for each in namespace.values() if is_jitted(each)]
        text = " ".join([code_of(source_of(namespace["__name__"])).digest(), *imported])
        namespace["__source_digest__"] = hashlib.sha256(text.encode()).hexdigest()[:12]
    return namespace["__source_digest__"]


# For a loop over finite numbers, whose sums may be reordered. Without `forceinline`, a kernel that calls another
# rounds differently when just compiled than from the cache.
kernel = compiled(fastmath=True, error_model="numpy", forceinline=True)


@kernel
def fast_exp(x: np.float32) -> np.float32:
    """exp(x) in float32 to a relative 1e-5, with x clamped to +-80: 2^n from the exponent bits times a series."""
    binary = min(max(x, -EXP_LIMIT), EXP_LIMIT) * LOG2_E
    whole = np.rint(binary)
    r = (binary - whole) / LOG2_E
    series = np.float32(1 / 24) + r * np.float32(1 / 120)
    series = np.float32(1) + r * (np.float32(1) + r * (np.float32(1 / 2) + r * (np.float32(1 / 6) + r * series)))
    return series * np.int32((np.int32(whole) + 127) << 23).view(np.float32)


@kernel
def largest(values: Array) -> np.float32:
    """The maximum of float32 values. It compares their bits as integers, since only that form vectorises."""
    top = np.int32(-(2**31))
    for i in range(len(values)):
        top = max(top, _ordered(np.float32(values[i]).view(np.int32)))
    return np.int32(_ordered(top)).view(np.float32)


@kernel
def _ordered(bits: np.int32) -> np.int32:
    """Reverse the order of the negative numbers. This is its own inverse."""
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))
