"""Run one function over many inputs: on threads, in worker processes, or on a Dask cluster.

A file that fails, even by crashing its process, fails alone.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any

from mpeg7audio.batch.inputs import Input
from mpeg7audio.batch.outcomes import Outcome, Value, Watch, Work, attempt
from mpeg7audio.errors import UsageError
from mpeg7audio.threads import Progress, job_count, map_in_threads

if TYPE_CHECKING:
    from concurrent.futures import Future

    from mpeg7audio.batch.pools import Pool

# Small files travel together, since handing over a job costs as much as a small file does.
BATCH_FILES = 32
BATCH_BYTES = 1 << 20

# In order, the results that wait behind a slow file are limited to this many batches a worker.
WAITING_BATCHES = 16
# Out of order, a file goes first if it is over this share of one worker's bytes. No core is then
# left alone with it at the end.
LARGE_SHARE = 0.02

Outcomes = Generator[Outcome[Value], None, None]
Finish = Callable[[Any], Any]


def run(
    work: Work[Any],
    inputs: Sequence[Input],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
    ordered: bool = True,
    prepare: Callable[[Sequence[Input]], None] | None = None,
    then: Finish | None = None,
) -> Outcomes[Any]:
    """An outcome for each input, in order unless `ordered` is false. Close it to stop early.

    `work` and its results must pickle. `prepare` runs before workers are forked, so what it loads
    is loaded once. `then` finishes each value in this process. A UsageError stops the run.
    """
    total, done = sum(source.is_due for source in inputs), 0
    with closing(_outcomes(work, inputs, job_count(jobs), scheduler, ordered, prepare)) as outcomes:
        for outcome in outcomes:
            if isinstance(outcome.error, UsageError):
                raise outcome.error
            if then and not (outcome.error or outcome.skipped):
                outcome = Outcome(outcome.source, then(outcome.value))
            if watch:
                watch(outcome)
            if progress and outcome.source.is_due:
                done += 1
                progress(done, total)
            yield outcome


def _outcomes(
    work: Work[Value],
    inputs: Sequence[Input],
    jobs: int,
    scheduler: str | None,
    ordered: bool,
    prepare: Callable[[Sequence[Input]], None] | None,
) -> Outcomes[Value]:
    due = [source for source in inputs if source.is_due]
    threads = max(jobs // max(len(due), 1), 1)
    here = partial(attempt, work, threads=threads)
    # One file that the user named has no others to bring down.
    if not due or (len(due) == 1 and due[0].named and not scheduler):
        yield from map(here, inputs)
        return
    from mpeg7audio.batch import pools

    in_memory = any(source.held is not None for source in due)
    if in_memory or not (scheduler or pools.may_start_workers()):
        yield from map_in_threads(here, inputs, jobs)
        return
    pool: Pool
    if scheduler:
        pool = pools.ClusterPool(partial(attempt, work, threads=1), scheduler)
    else:
        if prepare:
            prepare(due)
        pool = pools.LocalPool(here, min(jobs, len(due)))
    with closing(pool):
        queue = inputs if ordered else _large_first(inputs, pool.workers)
        yield from _Schedule(pool, _batches(queue, pool.workers), ordered)


def _large_first(inputs: Sequence[Input], workers: int) -> list[Input]:
    large = LARGE_SHARE * sum(source.size for source in inputs) / workers
    return sorted(inputs, key=lambda source: -source.size if source.size > large else 0)


def _batches(inputs: Sequence[Input], workers: int) -> Iterator[list[Input]]:
    """Batches shrink towards the end, so that the workers finish together."""
    batch: list[Input] = []
    size = 0
    for done, source in enumerate(inputs, 1):
        batch.append(source)
        size += source.size
        left = len(inputs) - done
        if size >= BATCH_BYTES or len(batch) >= min(BATCH_FILES, left / (2 * workers)):
            yield batch
            batch, size = [], 0


class _Schedule:
    """Keeps a pool busy with a few batches at a time, and yields their outcomes."""

    def __init__(self, pool: "Pool", batches: Iterator[list[Input]], ordered: bool) -> None:
        self.pool, self.batches, self.ordered = pool, batches, ordered
        self.pending: deque[tuple[Future[Any], list[Input]]] = deque()

    def __iter__(self) -> Iterator[Outcome[Any]]:
        from concurrent.futures import FIRST_COMPLETED, wait

        while self._fill():
            awaited = [self.pending[0]] if self.ordered else self.pending
            done = [(future, batch) for future, batch in awaited if future.done()]
            if not done:
                running = [future for future, _ in self.pending if not future.done()]
                wait(running, timeout=1, return_when=FIRST_COMPLETED)
            for future, batch in done:
                self.pending.remove((future, batch))
                yield from self._outcomes(future, batch)

    def _fill(self) -> bool:
        workers = self.pool.workers
        running = sum(not future.done() for future, _ in self.pending)
        for _ in range(min(2 * workers - running, WAITING_BATCHES * workers - len(self.pending))):
            if batch := next(self.batches, None):
                self.pending.append((self.pool.submit(batch), batch))
        return bool(self.pending)

    def _outcomes(self, future: "Future[Any]", batch: list[Input]) -> Iterator[Outcome[Any]]:
        results = self.pool.results(future)
        if results is None:
            # A worker died, perhaps over another batch. Each file gets one more try, alone.
            results = [self.pool.alone(source) for source in batch]
        for source, result in zip(batch, results, strict=True):
            yield Outcome(source, *result)
