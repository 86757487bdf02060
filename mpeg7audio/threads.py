"""Threads for work inside one file. NumPy, FFmpeg and libxml2 all release the interpreter lock."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

from mpeg7audio.errors import UsageError

Item = TypeVar("Item")
Result = TypeVar("Result")

# One thread decodes or writes, and cannot feed more than about this many.
MAX_THREADS = 6


def job_count(jobs: int | None) -> int:
    """The number of jobs asked for, or else the number of cores that this process may use."""
    if jobs is None:
        return (
            len(os.sched_getaffinity(0))
            if hasattr(os, "sched_getaffinity")
            else os.cpu_count() or 1
        )
    if jobs < 1:
        raise UsageError(f"jobs must be at least 1, not {jobs}")
    return jobs


def threads_each(jobs: int | None, files: int, scheduler: str | None) -> int:
    """The threads for each of several files that run at once. A cluster's worker gets one."""
    return 1 if scheduler else max(job_count(jobs) // max(files, 1), 1)


def map_in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int | None
) -> Iterator[Result]:
    """Like `map`, in order, holding only a few items at a time."""
    threads = min(job_count(jobs), MAX_THREADS)
    items = iter(items)
    first = list(islice(items, 2))
    if threads == 1 or len(first) < 2:
        yield from map(function, chain(first, items))
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for item in chain(first, items):
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
