"""Files that appear whole or not at all.

A file is filled under a hidden name, and renamed when it is complete. Its writer locks it all the
while, so a sweep can tell what a killed run left behind from another run's live work.
"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

PARTIAL_SUFFIX = ".mpeg7audio-partial"
RECEIPT_SUFFIX = ".mpeg7audio-receipt"


def is_hidden_helper(name: str) -> bool:
    """Whether this is one of our own files that stand beside an output."""
    return name.endswith((PARTIAL_SUFFIX, RECEIPT_SUFFIX))


def lock(descriptor: int, *, wait: bool) -> bool | None:
    """Lock a file or folder until it is closed. False if another has it; None without locks."""
    if sys.platform == "win32":
        return None
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError:
        return None
    return True


@contextmanager
def partial_file(target: str, mode: int, finish: Callable[[str], None]) -> Iterator[BinaryIO]:
    """A new file, which takes the name `target` once the block and then `finish` have succeeded."""

    def create(path: str, flags: int) -> int:
        return os.open(path, flags, mode)

    while True:
        partial = os.path.join(os.path.dirname(target), f".{os.urandom(8).hex()}{PARTIAL_SUFFIX}")
        try:
            with open(partial, "xb", opener=create) as file:
                lock(file.fileno(), wait=True)
                if not os.path.exists(partial):
                    # A sweep came between its making and its locking.
                    continue
                yield file
                file.flush()
                finish(partial)
                if sys.platform == "win32":
                    file.close()
                os.replace(partial, target)
                return
        except BaseException:
            with suppress(OSError):
                os.unlink(partial)
            raise


def sweep(folders: Iterable[str]) -> None:
    """Remove the partial files that nobody is writing."""
    for folder in folders:
        with suppress(OSError):
            for name in os.listdir(folder):
                if name.endswith(PARTIAL_SUFFIX):
                    _remove_if_abandoned(os.path.join(folder, name))


def _remove_if_abandoned(partial: str) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            # Windows refuses this while the file is open.
            os.unlink(partial)
            return
        with open(partial, "r+b") as file:
            if lock(file.fileno(), wait=False):
                os.unlink(partial)
