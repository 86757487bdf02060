"""The named chunks of which WAV, AIFF and CAF files consist."""

import struct
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from mpeg7audio.audio.splices import Splice

MOST_CHUNKS = 100_000
# Sizes that writers leave in place when they stream and cannot seek back.
UNKNOWN_SIZES = {0, 0x7FFFF000, 0x7FFFFFFF, 0xFFFFFFFF, 0xFFFFFFFFFFFFFFFF}

RIFF_HEADER, AIFF_HEADER, CAF_HEADER = "<4sI", ">4sI", ">4sQ"


class Chunk(NamedTuple):
    """`length` is what the header declares. `body` is as much of that as the file holds."""

    name: bytes
    body: Splice
    length: int
    # Where files are joined: the time at which the one with this chunk begins.
    start: Fraction = Fraction(0)

    @property
    def is_cut_off(self) -> bool:
        """Whether the file ends before the chunk does."""
        return self.length not in UNKNOWN_SIZES and self.body.size < self.length


def chunks_in(content: Splice, offset: int, header: str) -> Iterator[Chunk]:
    """The chunks from `offset` on. Except in CAF, each is padded to an even length."""
    header_size = struct.calcsize(header)
    for _ in range(MOST_CHUNKS):
        raw = content.at(offset, header_size)
        if len(raw) < header_size:
            return
        name, length = struct.unpack(header, raw)
        first = offset + header_size
        yield Chunk(name, content.part(first, first + length), length)
        offset = first + length + (0 if header == CAF_HEADER else length % 2)
