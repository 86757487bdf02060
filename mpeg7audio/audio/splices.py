"""Pieces of an open file, read as if they were a file of their own."""

import os
from collections.abc import Iterator
from typing import BinaryIO

SEARCH_BYTES = 1 << 20

# Bytes of our own, or a range of places in the file.
Piece = bytes | range


class Splice:
    """Nothing is copied, and no read goes past the end, whatever length a header asks for."""

    def __init__(self, file: BinaryIO, *pieces: Piece) -> None:
        self._file, self._pieces = file, pieces
        self.size = sum(map(len, pieces))
        self._position = 0

    def at(self, offset: int, count: int) -> bytes:
        """Up to `count` bytes from `offset`."""
        if len(self._pieces) == 1 and min(offset, count) >= 0:
            # Most splices are one range, and a short file is read in dozens of small steps.
            return self._content(self._pieces[0][offset : offset + count])
        return b"".join(map(self._content, self._between(offset, offset + count)))

    def part(self, start: int, stop: int | None = None) -> "Splice":
        """The bytes from `start` to `stop`, or to the end."""
        return self.joined(range(start, self.size if stop is None else stop))

    def joined(self, *pieces: Piece) -> "Splice":
        """These pieces in a row. Their ranges count from the start of this splice."""
        found: list[Piece] = []
        for piece in pieces:
            found += [piece] if isinstance(piece, bytes) else self._between(piece.start, piece.stop)
        return Splice(self._file, *found)

    def blocks(self) -> Iterator[bytes]:
        """All of it, a little at a time."""
        return (self.at(first, SEARCH_BYTES) for first in range(0, self.size, SEARCH_BYTES))

    def places_of(self, pattern: bytes, start: int = 0, stop: int | None = None) -> Iterator[int]:
        """Each place from `start` to `stop` at which `pattern` begins."""
        stop = self.size if stop is None else min(stop, self.size)
        for first in range(start, stop, SEARCH_BYTES):
            block = self.at(first, min(SEARCH_BYTES, stop - first) + len(pattern) - 1)
            place = block.find(pattern)
            while place >= 0:
                yield first + place
                place = block.find(pattern, place + 1)

    def read(self, count: int = -1) -> bytes:
        """As a file's."""
        content = self.at(self._position, self.size if count < 0 else count)
        self._position += len(content)
        return content

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        """As a file's, but a place before the start is the start."""
        origin = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self.size}[whence]
        self._position = max(origin + offset, 0)
        return self._position

    def tell(self) -> int:
        """As a file's."""
        return self._position

    def _between(self, start: int, stop: int) -> Iterator[Piece]:
        if start < 0:
            return
        for piece in self._pieces:
            if start < stop and start < len(piece):
                yield piece[start:stop]
            start, stop = max(start - len(piece), 0), stop - len(piece)

    def _content(self, piece: Piece) -> bytes:
        if isinstance(piece, bytes):
            return piece
        if not piece:
            return b""
        self._file.seek(piece.start)
        content = self._file.read(len(piece))
        # A caller's unbuffered stream may give less than it has.
        while len(content) < len(piece) and (more := self._file.read(len(piece) - len(content))):
            content += more
        return content
