"""The comment that ends each document we write: a checksum of all the bytes before it.

It holds no part of the description. It lets a rerun tell our untouched output, which it may
replace, from one that somebody has edited since.
"""

import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain

from mpeg7audio.document.names import TOOL
from mpeg7audio.files import open_stored

HEAD_BYTES = 1 << 20

_SEAL = b"<!-- crc32 %08x -->\n"
_LENGTH = len(_SEAL % 0)
_PATTERN = re.compile(rb"<!-- crc32 [0-9a-f]{8} -->\n\Z")


def sealed(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """The pieces, and then their seal."""
    checksum = 0
    for piece in pieces:
        checksum = zlib.crc32(piece, checksum)
        yield piece
    yield _SEAL % checksum


def ends_sealed(tail: bytes) -> bool:
    """Whether a document's last bytes are a seal, right or wrong."""
    return _PATTERN.search(tail) is not None


def objection(path: str, command: str, mark: str) -> str | None:
    """Why replacing `path` would lose somebody's work, if it would.

    It would not if the file is missing, empty or torn, or is as `command` wrote it. What that
    command writes has `mark` near its start.
    """
    if not os.path.isfile(path) or not os.path.getsize(path):
        return None
    ours = False
    with suppress(OSError, EOFError, zlib.error), open_stored(path) as file:
        # A little at a time, since a torn gzip file raises an error where it stops.
        head = b""
        while not ours and len(head) < HEAD_BYTES and (more := file.read(8192)):
            head += more
            ours = f"<Name>{TOOL} ".encode() in head and mark.encode() in head
        if ours and _is_edited(chain([head], iter(partial(file.read, HEAD_BYTES), b""))):
            return "was edited after it was written"
    return None if ours else f"exists, and `{command}` did not write it"


def _is_edited(pieces: Iterable[bytes]) -> bool:
    checksum, tail = 0, b""
    for piece in pieces:
        tail += piece
        checksum = zlib.crc32(tail[:-4096], checksum)
        tail = tail[-4096:]
    intact = tail[-_LENGTH:] == _SEAL % zlib.crc32(tail[:-_LENGTH], checksum)
    # A document that stops short of its end was torn, not edited.
    return not intact and b"Mpeg7>" in tail
