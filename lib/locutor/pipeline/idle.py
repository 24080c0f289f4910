"""Settings that would have no effect, which are never dropped in silence."""

from collections.abc import Iterable, Mapping

from locutor.errors import Refusal
from locutor.methods.registry import is_none
from locutor.methods.slots import SLOTS
from locutor.methods.step import Resources
from locutor.pipeline.routes import Pipeline
from locutor.pipeline.settings import Settings
from locutor.pipeline.system import System

# These slots are idle unless another method calls on them, so whoever sets one expects that something does.
READERS = {"cohort": "a `norm`", "noise": "a method that reads it, such as `enhance: berouti` or `mask: snr`"}


def slots_set(settings: Settings) -> set[str]:
    """The slots that the settings or their fusion's members fill. Routes refuse an idle one that has no default."""
    members = settings["fuse"] if isinstance(settings.get("fuse"), list) else []
    written = (item for each in (settings, *members) if isinstance(each, Mapping) for item in each.items())
    return {slot for slot, given in written if slot in SLOTS and SLOTS[slot].default and not is_none(given)}


def slots_in_use(system: System) -> set[str]:
    return {slot for part in system.parts for slot in Pipeline(part, Resources(0)).slots_in_use()}


def check_idle(idle: Iterable[tuple[str, str]]) -> list[str]:
    """Of (place, slot) pairs that nothing reads. One that other systems would read gets a note, not a refusal."""
    pairs = list(idle)
    if faults := [
        f"{x}.{slot} has no effect. Remove it, or add {READERS[slot]}." for x, slot in pairs if slot in READERS
    ]:
        raise Refusal(*faults)
    return [f"`{place}.{slot}` has no effect, since no system here uses that slot." for place, slot in pairs]
