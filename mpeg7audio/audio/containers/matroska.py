"""The elements of Matroska and WebM files."""

from collections.abc import Iterator
from typing import NamedTuple

from mpeg7audio.audio.splices import Splice

MAGIC = b"\x1a\x45\xdf\xa3"
SEGMENT = 0x18538067
MOST_ELEMENTS = 200_000


class Element(NamedTuple):
    """`end` is where the header says that it ends, or None if the writer did not know."""

    id: int
    body: Splice
    end: int | None


def elements_in(content: Splice) -> Iterator[Element]:
    """The elements at one level, as far as their lengths lead."""
    offset = 0
    for _ in range(MOST_ELEMENTS):
        head = content.at(offset, 16)
        name = _number_at(head)
        size = _number_at(head[len(name) :])
        if not name or not size:
            return
        first = offset + len(name) + len(size)
        # The bit that marks the width is no part of a size, and all ones mean unknown.
        ones = (1 << 7 * len(size)) - 1
        length = int.from_bytes(size, "big") & ones
        if length == ones:
            yield Element(int.from_bytes(name, "big"), content.part(first), None)
            return
        offset = first + length
        yield Element(int.from_bytes(name, "big"), content.part(first, offset), offset)


def children(parent: Splice, wanted: int) -> Iterator[Splice]:
    """The bodies of the elements that have this id."""
    return (element.body for element in elements_in(parent) if element.id == wanted)


def _number_at(head: bytes) -> bytes:
    """The first byte's leading zeros say how many more bytes a number has."""
    width = 9 - head[0].bit_length() if head and head[0] else 0
    return head[:width] if len(head) >= width else b""
