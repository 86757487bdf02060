"""APE and Matroska tags. Either may repeat a name, of which FFmpeg keeps one value."""

import struct
from collections.abc import Iterator

from mpeg7audio.audio.containers import matroska
from mpeg7audio.audio.containers.loose_tags import APE_HEADER_BYTES, ID3V1_BYTES
from mpeg7audio.audio.metadata.texts import LONGEST_TAG, decoded
from mpeg7audio.audio.splices import Splice
from mpeg7audio.description.media import Tag

MOST_ITEMS = 10_000

_APE_NOT_TEXT = 0b010
_LONGEST_APE_NAME = 256

_TAGS, _TAG, _TARGETS, _SIMPLE_TAG, _NAME, _TEXT = (
    0x1254C367,
    0x7373,
    0x63C0,
    0x67C8,
    0x45A3,
    0x4487,
)
_LEVEL, _ALBUM_LEVEL = 0x68CA, 50
# The UIDs by which a tag is about one track, edition, chapter or attachment.
_OTHER_TARGETS = (0x63C5, 0x63C9, 0x63C4, 0x63C6)


def ape_tags(file: Splice, encoding: str | None) -> Iterator[Tag]:
    """The tag at a file's end, or just before an ID3v1 tag there."""
    for end in (file.size, file.size - ID3V1_BYTES):
        footer = file.at(end - APE_HEADER_BYTES, APE_HEADER_BYTES)
        if footer.startswith(b"APETAGEX"):
            length, count = struct.unpack_from("<II", footer, 12)
            yield from _ape_items(file.part(end - length, end), count, encoding)


def _ape_items(items: Splice, count: int, encoding: str | None) -> Iterator[Tag]:
    offset = 0
    for _ in range(min(count, MOST_ITEMS)):
        head = items.at(offset, 8 + _LONGEST_APE_NAME)
        name, ended, _ = head[8:].partition(b"\0")
        if not ended:
            return
        length, flags = struct.unpack_from("<II", head)
        offset += 8 + len(name) + 1
        if not flags & _APE_NOT_TEXT:
            for text in items.at(offset, min(length, LONGEST_TAG)).split(b"\0"):
                yield Tag("APE", name.decode("latin-1"), decoded(text, encoding))
        offset += length


def matroska_tags(content: Splice, encoding: str | None) -> Iterator[Tag]:
    """The tags about the whole file."""
    for segment in matroska.children(content, matroska.SEGMENT):
        lists = matroska.children(segment, _TAGS)
        levels = [(_level(tag), tag) for each in lists for tag in matroska.children(each, _TAG)]
        lowest = min((level for level, _ in levels if level), default=None)
        for level, tag in levels:
            for item in matroska.children(tag, _SIMPLE_TAG) if level else ():
                name, text = (_text(item, part, encoding) for part in (_NAME, _TEXT))
                is_album = name == "TITLE" and level == _ALBUM_LEVEL != lowest
                yield Tag("Matroska", "ALBUM" if is_album else name, text)


def _level(tag: Splice) -> int | None:
    """30 is a song, 50 an album and so on. None if the tag is about a part of the file."""
    level = _ALBUM_LEVEL
    for targets in matroska.children(tag, _TARGETS):
        for target in matroska.elements_in(targets):
            number = int.from_bytes(target.body.at(0, 8), "big")
            if target.id in _OTHER_TARGETS and number:
                return None
            if target.id == _LEVEL:
                level = number
    return level


def _text(item: Splice, part: int, encoding: str | None) -> str:
    bodies = matroska.children(item, part)
    return next((decoded(body.at(0, LONGEST_TAG), encoding) for body in bodies), "")
