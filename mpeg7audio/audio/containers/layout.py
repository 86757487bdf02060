"""Any file as parts that FFmpeg reads whole, and whether it ends where its structure says.

FFmpeg reads a cut-off file as far as it goes and reports nothing. Of files that are joined end to
end, it reads one. Both show when the headers are compared with the file's size.
"""

import re
import struct
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from mpeg7audio.audio.containers import extents, matroska
from mpeg7audio.audio.containers.chunks import AIFF_HEADER, Chunk, chunks_in
from mpeg7audio.audio.containers.loose_tags import after_tags
from mpeg7audio.audio.containers.ogg import ogg_layout
from mpeg7audio.audio.containers.parts import MOST_PARTS, Layout, LayoutError, Part
from mpeg7audio.audio.containers.transport import stride_of
from mpeg7audio.audio.containers.wave import FILE_HEADER, wave_layout
from mpeg7audio.audio.splices import Piece, Splice

_AIFF = rb"FORM....AIF[FC]"
_MP4 = rb"....ftyp"
_ASF = bytes.fromhex("3026b2758e66cf11")
_ASF_DATA = bytes.fromhex("3626b2758e66cf11a6d900aa0062ce6c")
_ASF_LEFTOVERS = 16 << 20

# The formats that state their own length, by how they start.
_EXTENTS: dict[bytes, Callable[[Splice], int | None]] = {
    _AIFF: extents.aiff_extent,
    rb"RIFF....AVI ": extents.avi_extent,
    rb"riff": extents.wave64_extent,
    rb"\.snd": extents.au_extent,
    rb"caff": extents.caf_extent,
    _ASF: extents.asf_extent,
    _MP4: extents.mp4_extent,
    matroska.MAGIC: extents.matroska_extent,
}
# In these, a whole file may still have lost sound, which the duration of a track then shows.
_UNSETTLED = (_MP4, matroska.MAGIC)
_OTHER_STARTS = (
    rb"RIFF|RF64|BW64|OggS|fLaC|wvpk|MAC |TTA1|DSD |FRM8|FLV\x01|....moov|....mdat|\x06\x0e\x2b\x34"
)
_FLV_TAG_HEADER, _FLV_TAG_TYPES = 11, (b"\x08", b"\x09", b"\x12")


def starts_known_format(content: Splice, offset: int = 0) -> bool:
    """Whether a recording starts here for certain."""
    return bool(re.match(b"|".join([*_EXTENTS, _OTHER_STARTS]), content.at(offset, 12), re.S))


def layout_of(file: Splice) -> Layout:
    """Raises LayoutError."""
    parts: list[Part] = []
    chunks: list[Chunk] = []
    start, seconds = after_tags(file, 0), Fraction(0)
    if start and not starts_known_format(file, start):
        # An ID3 tag is at home in this format, and FFmpeg reads the chapters in it.
        start = 0
    while True:
        layout, length = _first_file(file.part(start))
        parts += layout.parts
        chunks += [chunk._replace(start=chunk.start + seconds) for chunk in layout.chunks]
        if len(parts) > MOST_PARTS:
            raise LayoutError(f"has more than {MOST_PARTS:,} parts")
        if length is None:
            return replace(layout, parts=tuple(parts), chunks=tuple(chunks))
        start, seconds = start + length, seconds + (parts[-1].seconds or 0)


def _first_file(content: Splice) -> tuple[Layout, int | None]:
    """The layout of the file at the start, and where another begins, if one is joined to it."""
    head = content.at(0, 12)
    if FILE_HEADER.match(head):
        return wave_layout(content), None
    if head.startswith(b"OggS"):
        return ogg_layout(content), None
    start = next((start for start in _EXTENTS if re.match(start, head, re.S)), None)
    if start is None:
        return Layout((_unmeasured_part(content),)), None
    end = _EXTENTS[start](content)
    following = after_tags(content, end) if end else None
    if following and starts_known_format(content, following):
        content = content.part(0, end)
    else:
        following = None
    part = Part(content, cut_off=(end or 0) > content.size, is_settled=start not in _UNSETTLED)
    if start == _AIFF:
        return _aiff_layout(part), following
    return Layout((_without_leftovers(part) if start == _ASF else part,)), following


def _unmeasured_part(content: Splice) -> Part:
    """FLV and MPEG-TS state no length, but they show whether their last packet is whole."""
    if content.at(0, 4) == b"FLV\x01":
        # Each tag is followed by its own length.
        length = int.from_bytes(content.at(content.size - 4, 4), "big")
        last = content.at(content.size - 4 - length, 4)
        stated = int.from_bytes(last[1:], "big") + _FLV_TAG_HEADER
        is_whole = last[:1] in _FLV_TAG_TYPES and stated == length
        return Part(content, cut_off=not is_whole, is_settled=True)
    if stride := stride_of(content):
        return Part(content, "mpegts", cut_off=content.size % stride > 0, is_settled=True)
    return Part(content)


def _aiff_layout(part: Part) -> Layout:
    chunks = tuple(chunks_in(part.content, 12, AIFF_HEADER))
    if not {b"COMM", b"SSND"} <= {chunk.name for chunk in chunks}:
        part = replace(part, content=_only_sound_chunks(part.content))
        chunks += tuple(chunks_in(part.content, 12, AIFF_HEADER))
    common = next((chunk.body.at(0, 18) for chunk in chunks if chunk.name == b"COMM"), b"")
    _, frames, bits, exponent, mantissa = struct.unpack(">HIHHQ", common.ljust(18, b"\0"))
    # The rate is a float of 80 bits.
    rate = mantissa >> max(16383 + 63 - exponent, 0)
    part = replace(
        part,
        cut_off=any(chunk.is_cut_off for chunk in chunks if chunk.name == b"SSND"),
        valid_bits=bits,
        seconds=Fraction(frames, rate) if rate else None,
    )
    return Layout((part,), chunks)


def _only_sound_chunks(aiff: Splice) -> Splice:
    """The format and the samples, found by their names after a tag with a wrong size."""
    pieces: list[Piece] = [b"FORM\x7f\xff\xff\xfe" + aiff.at(8, 4)]
    for name in (b"COMM", b"SSND"):
        place = next(aiff.places_of(name), None)
        if place is None:
            return aiff
        length = int.from_bytes(aiff.at(place + 4, 4), "big")
        pieces.append(range(place, place + 8 + length + length % 2))
    return aiff.joined(*pieces)


def _without_leftovers(part: Part) -> Part:
    """A tagger that shortens an ASF header may leave the end of the old one before the data."""
    content = part.content
    end = int.from_bytes(content.at(16, 8), "little")
    if end < content.size and content.at(end, len(_ASF_DATA)) != _ASF_DATA:
        for data in content.places_of(_ASF_DATA, end, end + _ASF_LEFTOVERS):
            return Part(content.joined(range(end), range(data, content.size)), is_settled=True)
    return part
