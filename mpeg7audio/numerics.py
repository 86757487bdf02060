"""The process-wide settings that our work needs, held only while it runs."""

import os
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from typing import Any


class SharedSetting:
    """A context that the first thread to enter applies, and the last to leave undoes.

    If each thread saved and restored the host's state itself, one could save ours and restore it
    for good. Make one at module level for each piece of state.
    """

    def __init__(self, apply: Callable[[], AbstractContextManager[object]]) -> None:
        self._apply = apply
        self._applied = ExitStack()
        self._users = 0
        self._renew_lock()
        if hasattr(os, "register_at_fork"):
            # The thread that holds the lock does not exist in a child, and would never release it.
            os.register_at_fork(after_in_child=self._renew_lock)

    def _renew_lock(self) -> None:
        self._lock = threading.Lock()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._applied.enter_context(self._apply())
            self._users += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._applied.close()


@cache
def _blas_libraries() -> list[Any]:
    import numpy  # noqa: F401 - the controller sees only libraries that are already loaded
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


def _set_threads(library: Any, count: int) -> None:
    # threadpoolctl 3.8 ignores every thread but the one that last set OpenBLAS's count, until that
    # is cleared. Here one thread may set the count and another restore it.
    clear = getattr(library, "clear_controlling_thread", lambda force: None)
    clear(force=True)
    library.set_num_threads(count)
    clear(force=True)


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    with ExitStack() as restoring:
        for library in _blas_libraries():
            restoring.callback(_set_threads, library, library.num_threads)
            _set_threads(library, 1)
        yield


_BLAS_LIMIT = SharedSetting(_one_blas_thread)
_WARNING_FILTERS = SharedSetting(warnings.catch_warnings)


def single_threaded_blas() -> AbstractContextManager[None]:
    """Keep BLAS to one thread: its rounding, and so our bytes, would depend on the count."""
    return _BLAS_LIMIT


@contextmanager
def ignoring_warnings(message: str = "", category: type[Warning] = Warning) -> Iterator[None]:
    """Hide the warnings that start with a pattern, in place of `warnings.catch_warnings`.

    Use it around calls into scikit-learn and matplotlib too. They save and restore the filters
    themselves, and so can leave them changed when threads overlap.
    """
    with _WARNING_FILTERS:
        warnings.filterwarnings("ignore", message, category)
        yield
