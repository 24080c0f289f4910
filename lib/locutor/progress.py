"""Signs of life during long work, on standard error."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

LOG_SECONDS = 5  # between the first lines of a log; they grow sparser as the work goes on
QUIET_ITEMS = 50  # less work than this is over before anyone wonders


@contextmanager
def progress(title: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function of the amounts done and in all. A terminal gets a bar, and a log a line now and then."""
    if not sys.stderr.isatty():
        yield _logging(title)
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = "{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True)) as bars:
        task = bars.add_task(title, total=None)
        yield lambda done, total: bars.update(task, completed=done, total=total or None)


def _logging(title: str) -> Callable[[int, int], None]:
    print(f"{title} ...", file=sys.stderr, flush=True)
    start = last = time.monotonic()

    def show(done: int, total: int) -> None:
        nonlocal last
        if total and time.monotonic() - last >= LOG_SECONDS + (last - start) / 20:
            last = time.monotonic()
            print(f"{title}: {done:,} of {total:,} after {last - start:,.0f} s", file=sys.stderr, flush=True)

    return show


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(title: str, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Yield the results in order. Decoding and numba release the interpreter's lock, so threads use every core."""
    if len(items) < QUIET_ITEMS:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(min(usable_cores(), 8))
    try:
        with progress(title) as show:
            for done, result in enumerate(pool.map(work, items), 1):
                show(done, len(items))
                yield result
    finally:
        pool.shutdown(cancel_futures=True)
