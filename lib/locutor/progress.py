"""Signs of life during long work, on standard error."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

QUIET_ITEMS = 50  # less work than this is over before anyone wonders


@contextmanager
def progress(title: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function of the amounts done and in all. A terminal gets a bar, and a log gets one line."""
    if not sys.stderr.isatty():
        print(f"{title} ...", file=sys.stderr, flush=True)
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True)) as bars:
        task = bars.add_task(title, total=None)
        yield lambda done, total: bars.update(task, completed=done, total=total or None)


def in_threads(title: str, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Yield the results in order. Decoding and numba release the interpreter's lock, so threads use every core."""
    if len(items) < QUIET_ITEMS:
        yield from map(work, items)
        return
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    pool = ThreadPoolExecutor(min(cores, 8))
    try:
        with progress(title) as show:
            for done, result in enumerate(pool.map(work, items), 1):
                show(done, len(items))
                yield result
    finally:
        pool.shutdown(cancel_futures=True)
