"""The comments that end each document we write: which verb made it, and a CRC of all before.

They hold no part of the description. They let a later run tell our untouched output, which it may
replace, from one that somebody has edited since, and from one that a power cut has torn.
"""

import gzip
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from mpeg7audio.document.names import TOOL
from mpeg7audio.files import open_stored

# In place of a verb, this gives a seal that does not hold.
BROKEN = "unverified"

_BLOCK = 1 << 18
_TAIL = 128
_MAKER = f"<!-- written by {TOOL} ".encode()
_CRC = b"<!-- crc32 %08x -->\n"
_VERB = re.compile(re.escape(_MAKER) + rb"(\w+) -->\n")
_CUT_SEAL = re.compile(rb"Mpeg7>\n(?:%b\w+ -->\n)?(?:<[^\n]*)?\Z" % re.escape(_MAKER))
# No text in any encoding has so many zeros in a row.
_ZEROED = bytes(16)
# What shows the verb near the start, in a document whose end does not name it.
_MARKS = {
    "describe": b'<Setting name="stamp"',
    "train": b"SoundClassificationModelType",
    "segment": b'criteria="sound class"',
}


def sealed(pieces: Iterable[bytes], verb: str) -> Iterator[bytes]:
    """The pieces, and then their seal."""
    checksum = 0
    for piece in pieces:
        checksum = zlib.crc32(piece, checksum)
        yield piece
    maker = _MAKER + f"{verb} -->\n".encode()
    checksum = zlib.crc32(maker, checksum)
    yield maker + _CRC % (checksum ^ 0xFFFFFFFF if verb == BROKEN else checksum)


@dataclass(frozen=True)
class Seal:
    """What a file's bytes say about who wrote it, and what has happened to it since."""

    # A `fragment` is a broken start of some document, too little to tell whose.
    state: Literal["intact", "torn", "edited", "fragment", "foreign"]
    verb: str | None = None

    def verb_after(self, change: Literal["annotate", "update"] | None) -> str | None:
        """The seal for this document once it is changed. None is no seal.

        A broken seal stays broken. Only `describe` can redo a document and keep what was added,
        so any other becomes an `edit`, which nothing replaces by accident.
        """
        if self.state == "foreign":
            # An update names this library in the document, which would look like a lost seal.
            return "edit" if change == "update" else None
        if self.state != "intact":
            return BROKEN
        if change and self.verb not in ("describe", "annotate"):
            return "edit"
        return "annotate" if change == "annotate" else self.verb


def head_of(path: str) -> bytes:
    """What a document says before its first numbers, as far as it can be read."""
    head = b""
    try:
        with open_stored(path) as file:
            while len(head) < 4 * _BLOCK and (block := file.read(4096)):
                head += block
                if b"<AudioDescriptor " in head[-2 * len(block) :]:
                    break
    except (OSError, EOFError, zlib.error):
        pass
    return head


def seal_of(path: str) -> Seal:
    """Read a whole file, to see whether it is as we wrote it."""
    checksum, tail = 0, b""
    for block in _blocks(path):
        if block is None:
            return _broken_seal(path)
        if len(block) < _TAIL:
            block, tail = tail + block, b""
        checksum = zlib.crc32(memoryview(block)[:-_TAIL], zlib.crc32(tail, checksum))
        tail = block[-_TAIL:]
    length = len(_CRC % 0)
    if tail[-length:] != _CRC % zlib.crc32(tail[:-length], checksum):
        return _broken_seal(path)
    named = _VERB.search(tail)
    return Seal("intact", named[1].decode() if named else _marked_verb(head_of(path)) or "write")


def _broken_seal(path: str) -> Seal:
    head, tail = head_of(path), b""
    has_end = is_damaged = False
    for block in _blocks(path):
        window = tail + (block or b"")
        has_end = has_end or b"Mpeg7>" in window
        is_damaged = is_damaged or block is None or _ZEROED in window
        tail = window[-_TAIL:]
    named = _VERB.search(tail)
    verb = named[1].decode() if named else _marked_verb(head)
    if is_damaged or not has_end:
        if verb:
            return Seal("torn", verb)
        starts_like_xml = b"<?xml".startswith(head[:5].rstrip(b"\0"))
        return Seal("fragment" if starts_like_xml else "foreign")
    if f"<Name>{TOOL} ".encode() not in head and not named:
        return Seal("foreign")
    return Seal("fragment" if _CUT_SEAL.search(tail) else "edited", verb)


def _marked_verb(head: bytes) -> str | None:
    if f"<Name>{TOOL} ".encode() not in head:
        return None
    return next((verb for verb, mark in _MARKS.items() if mark in head), None)


def _blocks(path: str) -> Iterator[bytes | None]:
    """A file's bytes, and then None if its compression breaks off."""
    try:
        with open_stored(path) as file:
            while block := file.read(_BLOCK):
                yield block
    except (EOFError, zlib.error, gzip.BadGzipFile):
        yield None
