"""The process-wide settings that our arithmetic needs, held only while it runs."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any


@cache
def _blas() -> Any:
    import numpy  # noqa: F401 - the controller sees only libraries that are already loaded
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class _Settings:
    """The first thread to enter applies them, and the last to leave restores the host's.

    If each thread saved and restored them itself, one could save ours and restore them for good.
    """

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.users = 0
        self.applied = ExitStack()

    def enter(self) -> None:
        with self.lock:
            if not self.users:
                self.applied.enter_context(_blas().limit(limits=1, user_api="blas"))
            self.users += 1

    def leave(self) -> None:
        with self.lock:
            self.users -= 1
            if not self.users:
                self.applied.close()

    def after_fork(self) -> None:
        self.lock = threading.Lock()


_settings = _Settings()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_settings.after_fork)


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep BLAS to one thread: its rounding, and so our bytes, would depend on the count."""
    _settings.enter()
    try:
        yield
    finally:
        _settings.leave()
