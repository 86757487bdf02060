"""Arrays that may be larger than memory.

A long series is spooled to a temporary file and mapped back, so it is an ordinary NumPy array.
Code that must keep its memory flat reads it through `rows` or `blocks`, which give the mapped
pages back to the system.
"""

import mmap
import tempfile
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from mpeg7audio.errors import OutputError

Array = NDArray[Any]

SPOOL_BYTES = 8 << 20
BLOCK_VALUES = 1 << 17


class Spool:
    """Collects blocks of rows into one array."""

    def __init__(self) -> None:
        self._blocks: list[Array] = []
        self._bytes = 0
        self._rows = 0
        self._file: IO[bytes] | None = None

    def append(self, block: Array) -> None:
        """Add rows of the same width and type as those before."""
        self._blocks.append(block)
        self._bytes += block.nbytes
        self._rows += len(block)
        if self._bytes > SPOOL_BYTES:
            self._spill()

    def array(self) -> Array:
        """All rows, read-only if they were spooled. Call it once, after at least one `append`."""
        if self._file is None:
            return np.concatenate(self._blocks)
        with self._file:
            pages = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
        pattern = self._blocks[0]
        return np.ndarray((self._rows, *pattern.shape[1:]), pattern.dtype, pages)

    def _spill(self) -> None:
        try:
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115 - closed by array()
            for block in self._blocks:
                self._file.write(np.ascontiguousarray(block).data)
            self._file.flush()
        except OSError as error:
            cause = f"cannot spool a long recording here: {error.strerror}; set TMPDIR to elsewhere"
            raise OutputError(tempfile.gettempdir(), cause) from error
        self._blocks = [self._blocks[0][:0].copy()]


def placeholder(shape: tuple[int, ...]) -> Array:
    """Zeros that take no memory, for a series whose numbers have not been read."""
    return np.broadcast_to(np.float32(0), shape)


def rows(array: Array, first: int, stop: int, step: int = 1) -> Array:
    """`array[first:stop:step]`, leaving none of a spooled array in memory."""
    owner: object = array
    while isinstance(owner, np.ndarray):
        owner = owner.base
    if not isinstance(owner, mmap.mmap) or array.flags.writeable or not hasattr(owner, "madvise"):
        return array[first:stop:step]
    part = np.array(array[first:stop:step])
    owner.madvise(mmap.MADV_DONTNEED)
    return part


def blocks(array: Array, multiple: int = 1) -> Iterator[Array]:
    """Consecutive blocks of rows, each but the last a multiple of `multiple` long."""
    width = array.size // max(len(array), 1)
    length = max(BLOCK_VALUES // max(width * multiple, 1), 1) * multiple
    for first in range(0, len(array), length):
        yield rows(array, first, first + length)
