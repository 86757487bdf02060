"""What a file holds, as far as its bytes tell."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import zip_longest

import xxhash

from mpeg7audio.files import StrPath

_BLOCK = 1 << 18
# The system's allocator maps a larger block anew for each read.
_HASHED_BLOCK = 120 << 10
_SECTOR = 512

State = tuple[int, int, int]


def state_of(path: StrPath) -> State | None:
    """A file's inode, size and time, which change when it is saved. None if it is missing."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _blocks(path: StrPath, length: int = _BLOCK) -> Iterator[bytes]:
    with open(path, "rb") as file:
        yield from iter(partial(file.read, length), b"")


def content_digest(path: StrPath) -> str:
    """The size and a hash of every byte. XXH3 runs at ten times the speed of SHA-256."""
    with open(path, "rb", buffering=0) as file:
        digest, size = xxhash.xxh3_64(), 0
        while block := file.read(_HASHED_BLOCK):
            digest.update(block)
            size += len(block)
    return f"{size}-{digest.hexdigest()}"


def size_in(digest: str) -> int:
    """The size of the file that has this `content_digest`."""
    return int(digest.partition("-")[0])


def is_zero_filled(path: StrPath) -> bool:
    """Whether a file holds nothing but zeros, as a power cut can leave it."""
    return all(block.count(0) == len(block) for block in _blocks(path))


def is_remnant(old: StrPath, new: StrPath) -> bool:
    """Whether `old` is the same as `new`, or is `new` cut short or with zeroed sectors."""
    last = b""
    for theirs, ours in zip_longest(_blocks(old), _blocks(new), fillvalue=b""):
        if not ours.startswith(theirs) and not _differs_only_by_zeros(theirs, ours):
            return False
        if len(theirs) < len(ours):
            # A file that stops at the end of a line has had its last lines deleted.
            return not (theirs or last).endswith(b"\n") or os.path.getsize(old) % 4096 == 0
        last = theirs
    return True


def _differs_only_by_zeros(theirs: bytes, ours: bytes) -> bool:
    for start in range(0, len(theirs), _SECTOR):
        sector = theirs[start : start + _SECTOR]
        if not ours.startswith(sector.rstrip(b"\0"), start):
            return False
    return True
