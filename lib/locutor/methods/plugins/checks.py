"""Checking what a plain function returns, so that its mistakes are told as its own and not met in a later step."""

from typing import Any

import numpy as np

from locutor.arrays import Array
from locutor.methods.facts import FRAME_FACTS, Observation, is_label
from locutor.methods.plugins.user_code import UserCode

Shape = tuple[int | None, ...]  # None stands for any length

SPECTRA = ("observed", "power", "noise")
BANDS = ("bands", "noisy_bands", "noise_bands", "mask")
DIMENSIONS = {
    **dict.fromkeys(("samples", "true_noise", "energy", "speech", "vector", "band_centres_hz"), 1),
    **dict.fromkeys((*SPECTRA, *BANDS, "frames", "filters", "basis"), 2),
}


def numbers(code: UserCode, value: Any, what: str, shape: Shape | None = None, finite: bool = True) -> Array:
    """A copy of `value` as an array, if it is one of this shape."""
    try:
        array = np.array(value)
    except ValueError:
        raise code.fault(f"it returned parts of different shapes for {what}. Return one array") from None
    if array.dtype.kind not in "biuf":
        remedy = "Is a `return` missing?" if value is None else "Return real numbers."
        raise code.fault(f"it returned {value!r:.60} for {what}. {remedy}")
    if shape is not None and not _fits(array, shape):
        needed = f"({', '.join('any' if n is None else str(n) for n in shape)})" if shape else "one number"
        raise code.fault(f"it returned the shape {array.shape} for {what}, where {needed} is needed")
    if not array.size:
        raise code.fault(f"it returned an empty array for {what}")
    if finite and not np.isfinite(array).all():
        raise code.fault(f"it returned NaN or infinite values for {what}")
    return array


def marks(code: UserCode, value: Any, what: str, shape: Shape) -> Array:
    if not np.isin(array := numbers(code, value, what, shape), (0, 1)).all():
        raise code.fault(f"it returned values other than true and false for {what}. Compare them with a threshold")
    return array.astype(bool)


def checked_fact(code: UserCode, fact: str, value: Any, observation: Observation) -> Any:
    """In the form that the built-in steps expect. A plug-in's own fact keeps its type, and may hold NaN."""
    utterance = observation.get("label:id")
    what = f"`{fact.removeprefix('label:')}`" + (f" of '{utterance}'" if utterance else "")
    if is_label(fact):
        return str(value) if isinstance(value, str) else float(numbers(code, value, what, ()))
    if fact == "speech":
        if not (speech := marks(code, value, what, _shape(code, fact, observation))).any():
            raise code.fault(f"it marked no frame for {what}. Keep at least one")
        return speech
    if fact not in DIMENSIONS:
        array = numbers(code, value, what, finite=False)
        if fact in FRAME_FACTS:
            numbers(code, array, what, (_frame_count(code, observation), *array.shape[1:]), finite=False)
        return array if array.ndim else array.item()
    array = numbers(code, value, what, _shape(code, fact, observation))
    if fact == "mask" and (array.min() < 0 or array.max() > 1):
        raise code.fault(f"it returned values outside 0 to 1 for {what}")
    if fact in (*SPECTRA, *BANDS) and array.min() < 0:
        raise code.fault(f"it returned negative values for {what}, which is a power. Put a floor under them")
    return numbers(code, np.ascontiguousarray(array, np.float32), what)


def _fits(array: Array, shape: Shape) -> bool:
    return array.ndim == len(shape) and all(n in (None, own) for n, own in zip(shape, array.shape, strict=True))


def _shape(code: UserCode, fact: str, observation: Observation) -> Shape:
    alike = next((group for group in (SPECTRA, BANDS) if fact in group), ())
    if known := [observation[each].shape for each in alike if each in observation]:
        return known[0]
    rows = _frame_count(code, observation) if fact in FRAME_FACTS else None
    return rows, *[None] * (DIMENSIONS[fact] - 1)


def _frame_count(code: UserCode, observation: Observation) -> int | None:
    """Once the pauses are gone, the frames may change in number, unless other facts must keep in step with them."""
    free = "frames" if code.slot in ("normalise", "transform") else ""
    return next((len(observation[each]) for each in observation if each in FRAME_FACTS and each != free), None)
