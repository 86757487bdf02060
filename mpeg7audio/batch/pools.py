"""Where batches of files run: in local processes, or on a Dask cluster.

docs/architecture.md says why the local pool is the standard library's, and not pebble or loky.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Future, ProcessPoolExecutor
from dataclasses import replace
from typing import Any, Protocol

from mpeg7audio.batch.inputs import Input
from mpeg7audio.batch.outcomes import Outcome
from mpeg7audio.errors import STOP_SIGNALS, InputError, Mpeg7AudioError, import_extra

Attempt = Callable[[Input], Outcome[Any]]
# An outcome's value, error and reason for a skip. The input itself need not travel back.
Result = tuple[Any, Mpeg7AudioError | None, str | None]

CRASHED = "the process that worked on this file crashed or was killed, twice"
CONNECT_SECONDS = 10
# A cluster's workers come and go, so they are counted again after this long.
RECOUNT_SECONDS = 5
# The standard library's pool refuses more on Windows, which limits the handles in one wait.
MAX_WINDOWS_WORKERS = 61


class Pool(Protocol):
    """Runs one function, given at the start, over batches of inputs."""

    @property
    def workers(self) -> int:
        """How many batches can run at once."""

    def submit(self, batch: list[Input]) -> Future[list[Result]]:
        """Start a batch."""

    def results(self, future: Future[list[Result]]) -> list[Result] | None:
        """The results of a finished batch, or None if its worker died."""

    def alone(self, source: Input) -> Result:
        """Run one input where no other can bring it down."""

    def close(self) -> None:
        """Stop at once, abandoning whatever still runs."""


_work: Attempt


def _run(batch: list[Input], work: Attempt | None = None) -> list[Result]:
    outcomes = map(work or _work, batch)
    return [(outcome.value, outcome.error, outcome.skipped) for outcome in outcomes]


def _start_worker(work: Attempt) -> None:
    global _work
    _work = work
    # A worker must not collect its parent's garbage: freeing an FFmpeg object would wait for ever
    # on threads that the fork left behind.
    gc.freeze()
    gc.enable()
    # Ctrl-C reaches every process of the group, and it is for the parent to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for stop in STOP_SIGNALS:
        signal.signal(stop, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(1)


class LocalPool:
    """Worker processes on this machine."""

    def __init__(self, work: Attempt, workers: int) -> None:
        self.work = work
        self.workers = min(workers, MAX_WINDOWS_WORKERS) if sys.platform == "win32" else workers
        self._executor = self._start(self.workers)
        self._isolated: ProcessPoolExecutor | None = None

    def _start(self, workers: int) -> ProcessPoolExecutor:
        # A forked worker has the libraries loaded already, and does not rerun the user's script.
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
        return ProcessPoolExecutor(workers, context, _start_worker, (self.work,))

    def submit(self, batch: list[Input]) -> Future[list[Result]]:
        try:
            return _submit(self._executor, batch)
        except BrokenExecutor:
            _stop(self._executor)
            self._executor = self._start(self.workers)
            return _submit(self._executor, batch)

    def results(self, future: Future[list[Result]]) -> list[Result] | None:
        return None if isinstance(future.exception(), BrokenExecutor) else future.result()

    def alone(self, source: Input) -> Result:
        self._isolated = self._isolated or self._start(1)
        try:
            return _submit(self._isolated, [source]).result()[0]
        except BrokenExecutor:
            self._isolated = None
            return None, InputError(source, CRASHED), None

    def close(self) -> None:
        for executor in filter(None, (self._executor, self._isolated)):
            _stop(executor)


def _submit(executor: ProcessPoolExecutor, batch: list[Input]) -> Future[list[Result]]:
    """Workers are forked here, and must collect no garbage before they have frozen ours."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        # Python warns of forking beside other threads. Ours hold no lock that a worker takes.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            return executor.submit(_run, batch)
    finally:
        if collecting:
            gc.enable()


def may_start_workers() -> bool:
    """A daemonic process may have no children, and a fork from a side thread could deadlock."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    return on_main_thread and not multiprocessing.current_process().daemon


def _stop(executor: ProcessPoolExecutor) -> None:
    # Executors gain kill_workers() only in Python 3.14.
    for process in list((executor._processes or {}).values()):
        process.kill()
    executor.shutdown(cancel_futures=True)


def _absolute(source: Input) -> Input:
    companions = tuple(map(os.path.abspath, source.companions))
    return replace(source, path=os.path.abspath(source), companions=companions)


class ClusterPool:
    """The workers of a Dask scheduler, which must see each `Input` under the same path."""

    def __init__(self, work: Attempt, address: str) -> None:
        self._dask = import_extra("distributed", "cluster")
        self.work, self.address = work, address
        try:
            self._client = self._dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise Mpeg7AudioError(
                f"cannot reach the Dask scheduler at {address}: {error}"
            ) from error
        self._executor = self._client.get_executor(pure=False)
        self._workers, self._recount_at = 1, 0.0

    @property
    def workers(self) -> int:
        if time.monotonic() >= self._recount_at:
            self._workers = max(sum(self._client.nthreads().values()), 1)
            self._recount_at = time.monotonic() + RECOUNT_SECONDS
        return self._workers

    def submit(self, batch: list[Input]) -> Future[list[Result]]:
        # A worker has a current folder of its own.
        sent = [_absolute(source) for source in batch]
        future: Future[list[Result]] = self._executor.submit(_run, sent, self.work)
        return future

    def results(self, future: Future[list[Result]]) -> list[Result] | None:
        try:
            return future.result()
        except self._dask.KilledWorker:
            return None
        except (Exception, CancelledError) as error:
            raise Mpeg7AudioError(
                f"the Dask cluster at {self.address} failed: {error!r}"
            ) from error

    def alone(self, source: Input) -> Result:
        results = self.results(self.submit([source]))
        return results[0] if results else (None, InputError(source, CRASHED), None)

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()
