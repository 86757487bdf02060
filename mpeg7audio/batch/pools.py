"""Where batches of files run: in local processes, or on a Dask cluster."""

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
from functools import cache
from typing import Any, Protocol

from mpeg7audio.errors import InputError, Mpeg7AudioError, import_extra

Work = Callable[[Any], Any]
# A value and an error, one of which is None.
Result = tuple[Any, Mpeg7AudioError | None]

CRASHED = "the process that worked on this file crashed or was killed, twice"
CONNECT_SECONDS = 10


class Pool(Protocol):
    """Runs one function, given at the start, over batches of items."""

    @property
    def workers(self) -> int:
        """How many batches can run at once."""

    def submit(self, batch: list[Any]) -> Future[list[Result]]:
        """Start a batch."""

    def results(self, future: Future[list[Result]]) -> list[Result] | None:
        """The results of a finished batch, or None if its worker died."""

    def alone(self, item: Any) -> Result:
        """Run one item where no other can bring it down."""

    def close(self) -> None:
        """Stop at once, abandoning whatever still runs."""


_work: Work


def _run(batch: list[Any], work: Work | None = None) -> list[Result]:
    from mpeg7audio.batch.run import attempt

    outcomes = (attempt(work or _work, item) for item in batch)
    return [(outcome.value, outcome.error) for outcome in outcomes]


def _start_worker(work: Work) -> None:
    global _work
    _work = work
    # Ctrl-C reaches every process of the group, and it is for the parent to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(1)


class LocalPool:
    """Worker processes on this machine."""

    def __init__(self, work: Work, workers: int) -> None:
        self.work, self.workers = work, workers
        self._executor = self._start(workers)
        self._isolated: ProcessPoolExecutor | None = None

    def _start(self, workers: int) -> ProcessPoolExecutor:
        # A forked worker has the libraries loaded already, and does not rerun the user's script.
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
        return ProcessPoolExecutor(workers, context, _start_worker, (self.work,))

    def submit(self, batch: list[Any]) -> Future[list[Result]]:
        try:
            return _submit(self._executor, batch)
        except BrokenExecutor:
            _stop(self._executor)
            self._executor = self._start(self.workers)
            return _submit(self._executor, batch)

    def results(self, future: Future[list[Result]]) -> list[Result] | None:
        return None if isinstance(future.exception(), BrokenExecutor) else future.result()

    def alone(self, item: Any) -> Result:
        self._isolated = self._isolated or self._start(1)
        try:
            return _submit(self._isolated, [item]).result()[0]
        except BrokenExecutor:
            self._isolated = None
            return None, InputError(item, CRASHED)

    def close(self) -> None:
        for executor in filter(None, (self._executor, self._isolated)):
            _stop(executor)


def _submit(executor: ProcessPoolExecutor, batch: list[Any]) -> Future[list[Result]]:
    # Python warns of forking beside other threads. Ours hold no lock that a worker takes.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        # A worker must not collect our garbage: freeing an FFmpeg object there would wait for
        # ever on threads that the fork left behind.
        gc.freeze()
        try:
            return executor.submit(_run, batch)
        finally:
            gc.unfreeze()


def may_start_workers() -> bool:
    """A daemonic process may have no children, and a fork from a side thread could deadlock."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    return on_main_thread and not multiprocessing.current_process().daemon


def _stop(executor: ProcessPoolExecutor) -> None:
    # Executors gain kill_workers() only in Python 3.14.
    for process in list((executor._processes or {}).values()):
        process.kill()
    executor.shutdown(cancel_futures=True)


class ClusterPool:
    """The workers of a Dask scheduler, which must see each `Input` under the same path."""

    def __init__(self, work: Work, address: str) -> None:
        self._dask = import_extra("distributed", "cluster")
        self.work, self.address = work, address
        try:
            self._client = self._dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise Mpeg7AudioError(
                f"cannot reach the Dask scheduler at {address}: {error}"
            ) from error
        self._executor = self._client.get_executor(pure=False)
        self._threads = cache(lambda _: max(sum(self._client.nthreads().values()), 1))

    @property
    def workers(self) -> int:
        # Workers come and go, so count them again every few seconds.
        return int(self._threads(time.monotonic() // 5))

    def submit(self, batch: list[Any]) -> Future[list[Result]]:
        # A worker has a current folder of its own.
        sent = [replace(item, path=os.path.abspath(item)) for item in batch]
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

    def alone(self, item: Any) -> Result:
        results = self.results(self.submit([item]))
        return results[0] if results else (None, InputError(item, CRASHED))

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()
