"""Threads for kernels, which run without the GIL."""

import functools
import itertools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

Item = TypeVar("Item")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def _pool(workers: int, process: int) -> ThreadPoolExecutor:
    """One pool for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(workers, "evogi")


def spread(job: Callable[[Item], object], items: Sequence[Item], threads: int) -> None:
    """Do `job` for every item on up to `threads` threads, of which the caller's is one."""
    if threads == 1:
        for item in items:
            job(item)
        return
    tickets = itertools.count()

    def work() -> None:
        while (ticket := next(tickets)) < len(items):
            job(items[ticket])

    others = [_pool(threads - 1, os.getpid()).submit(work) for _ in range(min(threads, len(items)) - 1)]
    try:
        work()
    finally:
        wait(others)
    for other in others:
        other.result()
