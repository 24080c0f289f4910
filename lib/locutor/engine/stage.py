"""What a stage is: a typed piece of work that names its parents, and gives a value."""

import warnings
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from locutor.errors import Caveat

T = TypeVar("T")
Value = TypeVar("Value", covariant=True)

# Snakemake's rules, in the order in which their stages usually become ready.
RULES = ("features", "ubm", "statistics", "train", "embeddings", "enrol", "score", "normalise", "report", "page")
LISTS = "lists"  # in place of a rule, for the values that the planner gives
MEMO_BYTES = 300_000_000


@dataclass(frozen=True)
class Ref(Generic[Value]):
    """The value of a stage. Its name ends in the fingerprint of all that the value depends on."""

    rule: str
    name: str

    def __str__(self) -> str:
        return f"{self.rule}/{self.name}"


@dataclass(frozen=True)
class Demand:
    """What a stage asks of the scheduler. None of it changes the stage's value."""

    rule: str
    label: str  # for people who look through the cache
    cost: float  # as seconds of audio through a plain front end
    threads: int = 1
    memory_mb: int = 2000
    neighbours: str = ""  # stages that share work have the same text here, and go into the same job


class Store(Protocol):
    def load(self, ref: Ref[T]) -> T: ...

    def caveats(self, refs: Iterable[Ref[Any]]) -> list[str]: ...


@dataclass
class Memo:
    """Recent results that are not worth storing, which the next stages of a job may ask for again."""

    entries: OrderedDict[Hashable, tuple[Any, list[str], int]] = field(default_factory=OrderedDict)
    size: int = 0

    def get(self, key: Hashable, compute: Callable[[], T], nbytes: Callable[[T], int]) -> T:
        if key not in self.entries:
            with collected_caveats() as caveats:
                value = compute()
            self.entries[key] = value, caveats, nbytes(value)
            self.size += self.entries[key][2]
        self.entries.move_to_end(key)
        value, caveats, _ = self.entries[key]
        while self.size > MEMO_BYTES:
            self.size -= self.entries.popitem(last=False)[1][2]
        for caveat in caveats:
            warnings.warn(caveat, Caveat, stacklevel=1)
        return value


@dataclass(frozen=True)
class Runtime:
    store: Store
    threads: int = 1
    memo: Memo = field(default_factory=Memo)


class Stage(Generic[T]):
    """A frozen dataclass. Its parents are the `Ref`s among its fields, and it reads nothing that its fields omit."""

    @property
    def demand(self) -> Demand:
        raise NotImplementedError

    def run(self, runtime: Runtime) -> T:
        raise NotImplementedError

    def is_intact(self, value: Callable[[], T]) -> bool:
        """Whether what it wrote outside the cache is still in place."""
        return True


@contextmanager
def collected_caveats() -> Iterator[list[str]]:
    """Gather the block's caveats, each once. Any other warning is shown as usual."""
    caveats: list[str] = []
    show = warnings.showwarning

    def collect(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if not issubclass(category, Caveat):
            show(message, category, *place, **more)
        elif str(message) not in caveats:
            caveats.append(str(message))

    with warnings.catch_warnings(action="always", category=Caveat):
        warnings.showwarning = collect
        yield caveats
