"""Run one function over many files, in worker processes here or on a Dask cluster.

A file that fails, even by crashing its process, fails alone.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from mpeg7audio.batch.inputs import Input
from mpeg7audio.document.names import is_document
from mpeg7audio.errors import InputError, Mpeg7AudioError, UsageError
from mpeg7audio.threads import job_count

if TYPE_CHECKING:
    from concurrent.futures import Future

    from mpeg7audio.batch.pools import Pool

Item = TypeVar("Item", bound=str | os.PathLike[str])
Result = TypeVar("Result")

# Small files travel together, since handing over a job costs as much as a small file does.
BATCH_FILES = 32
BATCH_BYTES = 1 << 20

# In order, the results that wait behind a slow file are limited to this many batches a worker.
WAITING_BATCHES = 16


@dataclass(frozen=True, slots=True)
class Outcome(Generic[Item, Result]):
    """What came of one file: a `value` or an `error`."""

    item: Item
    value: Result | None = None
    error: Mpeg7AudioError | None = None

    def result(self) -> Result:
        """The value. Raises the error, if there was one."""
        if self.error:
            raise self.error
        return self.value  # type: ignore[return-value]


def attempt(work: Callable[[Item], Result], item: Item) -> Outcome[Item, Result]:
    """Run `work` here. Any failure becomes an error that names the file."""
    if isinstance(item, Input) and item.error:
        return Outcome(item, error=InputError(item, item.error))
    try:
        return Outcome(item, work(item))
    except Mpeg7AudioError as error:
        return Outcome(item, error=error)
    except BrokenPipeError:
        raise
    except OSError as error:
        return Outcome(item, error=InputError(item, error))
    except MemoryError:
        return Outcome(item, error=InputError(item, "there is not enough memory for this file"))
    except Exception as error:
        cause = f"failed unexpectedly with {type(error).__name__}: {error}"
        return Outcome(item, error=InputError(item, cause))


def run(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    ordered: bool = True,
) -> Iterator[Outcome[Item, Result]]:
    """An outcome for each path or `Input`, in order unless `ordered` is false.

    `work` and its results must pickle. It should keep to one thread when there are several items.
    One file that the user named runs in this process.
    A UsageError from `work` stops the run.
    """
    workers = min(job_count(jobs), len(items))
    found = any(isinstance(item, Input) and not item.named for item in items[:1])
    if not items or (len(items) == 1 and not found and not scheduler):
        yield from _usable([attempt(work, item) for item in items])
        return
    from mpeg7audio.batch.pools import ClusterPool, LocalPool, may_start_workers

    if not scheduler and not may_start_workers():
        yield from _usable(attempt(work, item) for item in items)
        return
    if not all(is_document(os.fsdecode(item)) for item in items):
        # Workers are forked from this process, so what is loaded here is loaded once.
        import_module("mpeg7audio.audio.decoder")
    pool = ClusterPool(work, scheduler) if scheduler else LocalPool(work, workers)
    try:
        for outcomes in _Schedule(pool, _batches(items, pool.workers), ordered):
            yield from _usable(outcomes)
    finally:
        pool.close()


def _usable(outcomes: Iterable[Outcome[Item, Result]]) -> Iterator[Outcome[Item, Result]]:
    for outcome in outcomes:
        if isinstance(outcome.error, UsageError):
            raise outcome.error
        yield outcome


def _size(item: str | os.PathLike[str]) -> int:
    if isinstance(item, Input):
        return item.size
    return os.path.getsize(item) if os.path.isfile(item) else 0


def _batches(items: Sequence[Item], workers: int) -> Iterator[list[Item]]:
    """Batches shrink towards the end, so that the workers finish together."""
    batch: list[Item] = []
    size = 0
    for index, item in enumerate(items):
        batch.append(item)
        size += _size(item)
        left = len(items) - index - 1
        if size >= BATCH_BYTES or len(batch) >= min(BATCH_FILES, left / (2 * workers)):
            yield batch
            batch, size = [], 0


class _Schedule:
    """Keeps a pool busy with a few batches at a time, and yields the outcomes of each."""

    def __init__(self, pool: "Pool", batches: Iterator[list[Any]], ordered: bool) -> None:
        self.pool, self.batches, self.ordered = pool, batches, ordered
        self.pending: deque[tuple[Future[Any], list[Any]]] = deque()

    def __iter__(self) -> Iterator[list[Outcome[Any, Any]]]:
        from concurrent.futures import FIRST_COMPLETED, wait

        while self._fill():
            due = list(self.pending)[: 1 if self.ordered else None]
            done = [entry for entry in due if entry[0].done()]
            if not done:
                running = [future for future, _ in self.pending if not future.done()]
                wait(running, timeout=1, return_when=FIRST_COMPLETED)
            for entry in done:
                self.pending.remove(entry)
                yield self._outcomes(*entry)

    def _fill(self) -> bool:
        workers = self.pool.workers
        running = sum(not future.done() for future, _ in self.pending)
        for _ in range(min(2 * workers - running, WAITING_BATCHES * workers - len(self.pending))):
            if batch := next(self.batches, None):
                self.pending.append((self.pool.submit(batch), batch))
        return bool(self.pending)

    def _outcomes(self, future: "Future[Any]", batch: list[Any]) -> list[Outcome[Any, Any]]:
        results = self.pool.results(future)
        if results is None:
            # A worker died, perhaps over another batch. Each file gets one more try, alone.
            results = [self.pool.alone(item) for item in batch]
        return [Outcome(item, *result) for item, result in zip(batch, results, strict=True)]
