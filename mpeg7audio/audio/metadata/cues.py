"""Cue points and regions in WAV and AIFF chunks, and the cue sheet block of FLAC."""

import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction

from mpeg7audio.audio.containers.chunks import Chunk
from mpeg7audio.audio.metadata.creation import creation_of
from mpeg7audio.audio.metadata.texts import LONGEST_TAG, decoded, terminated
from mpeg7audio.audio.metadata.wave_tags import list_items
from mpeg7audio.audio.splices import Splice
from mpeg7audio.audio.stream import Chapter
from mpeg7audio.description.media import Tag

MOST_CUES = 100_000

_CUE = struct.Struct("<II4sIII")
_REGION_HEADER = 20
_FLAC_CUE_SHEET, _FLAC_LAST_BLOCK, _MOST_FLAC_BLOCKS = 5, 0x80, 1000
_FLAC_SHEET_HEADER = 396
_FLAC_TRACK, _FLAC_INDEX = struct.Struct(">QB12s14xB"), struct.Struct(">QB3x")


def wave_cues(chunks: Sequence[Chunk], rate: int, encoding: str | None) -> Iterator[Chapter]:
    """A region has its own length, and a point has none. Labels may come in any order."""
    # A cue is known by the start of the file that it is in, and by its number there.
    texts: dict[tuple[Fraction, int], list[Tag]] = defaultdict(list)
    lengths = {}
    for chunk in chunks:
        for item in list_items(chunk, b"adtl"):
            body = item.body.at(0, LONGEST_TAG)
            cue = chunk.start, int.from_bytes(body[:4], "little")
            if item.name == b"ltxt":
                lengths[cue] = int.from_bytes(body[4:8], "little")
                texts[cue].append(
                    Tag("cue", "comment", terminated(body[_REGION_HEADER:], encoding))
                )
            elif item.name in (b"labl", b"note"):
                name = "title" if item.name == b"labl" else "comment"
                texts[cue].append(Tag("cue", name, terminated(body[4:], encoding)))
    for chunk in chunks:
        if chunk.name == b"cue ":
            stated = int.from_bytes(chunk.body.at(0, 4), "little")
            count = min(stated, max(chunk.body.size - 4, 0) // _CUE.size, MOST_CUES)
            points = _CUE.iter_unpack(chunk.body.at(4, count * _CUE.size))
            for number, position, _, _, _, offset in points:
                cue = chunk.start, number
                start = chunk.start + Fraction(offset or position, rate)
                end = start + Fraction(lengths.get(cue, 0), rate)
                yield Chapter(start, end, creation_of(texts[cue], ""))
        elif chunk.name == b"MARK":
            yield from _aiff_markers(chunk, rate, encoding)


def _aiff_markers(chunk: Chunk, rate: int, encoding: str | None) -> Iterator[Chapter]:
    offset = 2
    for _ in range(int.from_bytes(chunk.body.at(0, 2), "big")):
        marker = chunk.body.at(offset, 7 + 255)
        if len(marker) < 7:
            return
        _, position, length = struct.unpack_from(">HIB", marker)
        start = chunk.start + Fraction(position, rate)
        name = Tag("cue", "title", decoded(marker[7 : 7 + length], encoding))
        yield Chapter(start, start, creation_of([name], ""))
        # The name and its length are padded to an even number of bytes.
        offset += 7 + (length | 1)


def flac_cue_sheet(content: Splice, rate: int) -> tuple[list[Tag], list[Chapter]]:
    """The catalogue number and the tracks in a FLAC file's own block, if it has one."""
    offset = len(b"fLaC")
    for _ in range(_MOST_FLAC_BLOCKS):
        head = content.at(offset, 4).ljust(4, b"\xff")
        length = int.from_bytes(head[1:], "big")
        if head[0] & ~_FLAC_LAST_BLOCK == _FLAC_CUE_SHEET:
            block = content.at(offset + 4, length)
            number = terminated(block[:128], None).strip()
            tags = [Tag("cue sheet", "CATALOG", number)] if number.strip("0") else []
            return tags, list(_flac_tracks(block, rate))
        if head[0] & _FLAC_LAST_BLOCK:
            break
        offset += 4 + length
    return [], []


def _flac_tracks(block: bytes, rate: int) -> Iterator[Chapter]:
    offset = _FLAC_SHEET_HEADER
    while offset + _FLAC_TRACK.size <= len(block):
        first, number, isrc, count = _FLAC_TRACK.unpack_from(block, offset)
        offset += _FLAC_TRACK.size
        points = block[offset : offset + count * _FLAC_INDEX.size]
        offset += len(points)
        # The lead-out has no index points. A track starts at index 1, after any gap.
        if count and len(points) == count * _FLAC_INDEX.size:
            places = {index: place for place, index in _FLAC_INDEX.iter_unpack(points)}
            tags = [Tag("cue sheet", "track", str(number))]
            tags.append(Tag("cue sheet", "ISRC", terminated(isrc, None)))
            start = Fraction(first + places.get(1, 0), rate)
            yield Chapter(start, None, creation_of(tags, f"Track {number}"))
