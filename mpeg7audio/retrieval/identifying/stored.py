"""A recording's fingerprint as the index keeps it."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.series import Series
from mpeg7audio.retrieval.identifying.fingerprint import (
    BANDS,
    FRAME_TICKS,
    LIMIT,
    QUERY_STEP,
    fingerprint_of,
)
from mpeg7audio.retrieval.identifying.outlines import BLOCK_FRAMES, outline_of

# A number is half a byte, in steps of this size.
STORED_STEP = np.float32(LIMIT / 7)
FRAME_BYTES = (BANDS + 1) // 2
# Frames are stored in pieces that fill one page of the database, and fetched as they are needed.
PIECE_FRAMES = 360
PIECE_BYTES = PIECE_FRAMES * FRAME_BYTES
CACHED_PIECES = 1024

_AT_ONCE = 64 * BLOCK_FRAMES
_HALVES = (np.array(np.divmod(np.arange(256), 16)).T - 8).astype(np.float32) * STORED_STEP


class StoredPrint(NamedTuple):
    """Packed frames from `start` seconds on, and their outline."""

    start: float
    frames: bytes
    outline: bytes

    @property
    def length(self) -> int:
        """The number of frames."""
        return len(self.frames) // FRAME_BYTES

    def pieces(self) -> list[bytes]:
        """The frames, cut for storing."""
        firsts = range(0, len(self.frames), PIECE_BYTES)
        return [self.frames[first : first + PIECE_BYTES] for first in firsts]


def stored_print_of(envelope: Series) -> StoredPrint:
    """Raises UnsuitableError."""
    whole = fingerprint_of(envelope)
    rows = whole.ticks[::FRAME_TICKS]
    parts = [packed(rows[at : at + _AT_ONCE] * QUERY_STEP) for at in range(0, len(rows), _AT_ONCE)]
    outlines = (outline_of(unpacked(part)) for part in parts)
    return StoredPrint(whole.start, b"".join(parts), b"".join(outlines))


def packed(rows: Array) -> bytes:
    """Two numbers in a byte, with the lower band in its upper half."""
    halves = np.pad(np.rint(rows / STORED_STEP), ((0, 0), (0, BANDS % 2))).astype(np.int16) + 8
    return bytes((16 * halves[:, ::2] + halves[:, 1::2]).astype(np.uint8))


def unpacked(stored: bytes) -> Array:
    """The rows that `packed` was given, to its precision."""
    halves: Array = _HALVES.take(np.frombuffer(stored, np.uint8), axis=0)
    return halves.reshape(-1, 2 * FRAME_BYTES)[:, :BANDS]


class FrameReader:
    """Gives the frames of entries. `fetch` takes an entry, a piece's number and its length."""

    def __init__(self, fetch: Callable[[int, int, int], bytes]) -> None:
        @lru_cache(CACHED_PIECES)
        def piece(entry: int, number: int, frames: int) -> Array:
            held = min(frames - number * PIECE_FRAMES, PIECE_FRAMES)
            return unpacked(fetch(entry, number, held * FRAME_BYTES))

        self._piece = piece

    def between(self, entry: int, frames: int, first: int, stop: int) -> Array:
        """Some frames of an entry that has so many."""
        numbers = range(first // PIECE_FRAMES, (stop - 1) // PIECE_FRAMES + 1)
        pieces = [self._piece(entry, number, frames) for number in numbers]
        joined = pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
        return joined[first % PIECE_FRAMES :][: stop - first]
