"""The data sections of a WAV file, each as a plain WAV file of its own.

Left to itself, FFmpeg takes only the last of several sections, stops at a size that is stale or
has overflowed, and takes the valid bits of a sample for its width.
"""

import re
import struct
from dataclasses import dataclass
from fractions import Fraction

from mpeg7audio.audio.containers.chunks import MOST_CHUNKS, RIFF_HEADER, UNKNOWN_SIZES, Chunk
from mpeg7audio.audio.containers.loose_tags import MOST_PADDING, after_tags
from mpeg7audio.audio.containers.parts import Layout, LayoutError, Part, PlainSamples
from mpeg7audio.audio.splices import Piece, Splice

FILE_HEADER = re.compile(rb"(RIFF|RF64|BW64)....WAVE", re.S)

_CHUNK_NAME = re.compile(rb"[A-Za-z_][\w ]{3}")
# These are chunks even if their size is absurd. Samples seldom spell them.
_KNOWN_NAMES = {b"fmt ", b"data", b"LIST", b"bext", b"iXML", b"axml", b"cue ", b"id3 ", b"ID3 "}
_KNOWN_NAMES |= {b"guan", b"cart", b"_PMX"}
# So few bytes after the audio are taken for a writer's leftovers.
_SCRAP = 1024
# How far to look for the audio, when a chunk before it has a wrong size.
_SEARCHED = 16 << 20
_LONGEST_FORMAT = 1 << 16
_LARGEST_SIZE = 0xFFFFFFFF
_PCM, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE


@dataclass
class _Section:
    samples: range
    format: bytes | None
    cut_off: bool


def wave_layout(content: Splice) -> Layout:
    """Raises LayoutError."""
    walk = _Walk(content)
    if not walk.sections:
        walk.resume_at_audio()
    formats = [chunk.body for chunk in walk.chunks if chunk.name == b"fmt "]
    if not walk.sections or not formats:
        return Layout((Part(content),))
    # A format may follow its samples.
    first_format = formats[0].at(0, _LONGEST_FORMAT)
    sections = [each for each in walk.sections if each.samples] or walk.sections[:1]
    parts = [_part(content, each, each.format or first_format, walk.id3) for each in sections]
    notes = list(dict.fromkeys(walk.notes))
    if len(parts) > 1:
        notes.append(f"the file has {len(parts)} data sections; they are described in a row")
    return Layout(tuple(parts), tuple(walk.chunks), tuple(notes), tuple(walk.damage))


class _Walk:
    """Goes through every chunk, and on into any further files that are joined to the first."""

    def __init__(self, content: Splice) -> None:
        self.content = content
        self.sections: list[_Section] = []
        self.chunks: list[Chunk] = []
        self.notes: list[str] = []
        self.damage: list[str] = []
        # The first ID3 chunk with its header, from which FFmpeg reads chapters.
        self.id3 = range(0)
        self._format: bytes | None = None
        self._long_size: int | None = None
        self._seconds = self._file_start = Fraction(0)
        self._walk(0)

    def resume_at_audio(self) -> None:
        """Look for the format and the samples by their names."""
        for place in self.content.places_of(b"fmt ", 0, _SEARCHED):
            self._chunk(place)
            break
        for place in self.content.places_of(b"data", 0, _SEARCHED):
            length = int.from_bytes(self.content.at(place + 4, 4), "little")
            end = place + 8 + length
            if length == _LARGEST_SIZE or (length > _SCRAP and self._trailer(end, length)):
                self.notes.append("a chunk before the audio has a wrong size; tags may be missing")
                self._walk(place)
                return

    def _walk(self, offset: int) -> None:
        for _ in range(MOST_CHUNKS):
            head = self.content.at(offset, 12)
            if len(head) < 8:
                return
            if FILE_HEADER.match(head):
                self._file_start, self._long_size = self._seconds, None
                offset += len(head)
            elif (after := after_tags(self.content, offset)) > offset:
                offset = after
            elif self._is_chunk(offset, head):
                offset = self._chunk(offset)
            else:
                offset = self._skip_stray_bytes(offset)
        raise LayoutError(f"has more than {MOST_CHUNKS:,} chunks")

    def _is_chunk(self, offset: int, head: bytes) -> bool:
        fits = offset + int.from_bytes(head[4:8], "little") <= self.content.size
        return head[:4] in _KNOWN_NAMES or (fits and bool(_CHUNK_NAME.match(head)))

    def _chunk(self, offset: int) -> int:
        """Take in the chunk at `offset`, and give the place of the next."""
        name, length = struct.unpack(RIFF_HEADER, self.content.at(offset, 8).ljust(8, b"\0"))
        first = offset + 8
        if name == b"data":
            return self._section(first, length)
        body = self.content.part(first, first + length)
        self.chunks.append(Chunk(name, body, length, self._file_start))
        if name == b"fmt ":
            self._format = body.at(0, _LONGEST_FORMAT)
        elif name == b"ds64":
            self._long_size = int.from_bytes(body.at(8, 8), "little")
        elif name.lower() == b"id3 " and not self.id3 and body.size == length:
            self.id3 = range(offset, first + length)
        if body.size < length:
            return first
        return self._trailer(first + length, length) or first + length

    def _section(self, first: int, length: int) -> int:
        if self._long_size is not None:
            length, self._long_size = self._long_size, None
        end, following = self._end_of_samples(first, length)
        is_stated = length not in UNKNOWN_SIZES
        if is_stated and end > first + length:
            self.notes.append(
                "the audio runs on past the size in the WAV header; all of it is described"
            )
        section = _Section(range(first, end), self._format, is_stated and end < first + length)
        self.sections.append(section)
        self._seconds += _seconds(section, self._format or b"") or 0
        return following

    def _end_of_samples(self, first: int, length: int) -> tuple[int, int]:
        """Where the samples end, and where whatever follows them starts."""
        size = self.content.size
        is_empty = not length and self.content.at(first, 4) in _KNOWN_NAMES
        if is_empty or length not in UNKNOWN_SIZES:
            # The size has 32 bits, so it may have overflowed any number of times.
            for end in range(first + length, size + 1, 1 << 32):
                if following := self._trailer(end, length):
                    return end, following
        end = self._next_file(first)
        return end, end

    def _trailer(self, end: int, length: int) -> int | None:
        """The place of the chunk, tag, file or padding after a chunk that ends at `end`, if any."""
        size = self.content.size
        if end >= size:
            return end if end == size else None
        # Writers disagree about the pad byte after an odd length, so look with it and without.
        for place in dict.fromkeys((end + length % 2, end)):
            head = self.content.at(place, 12)
            if FILE_HEADER.match(head) or self._is_chunk(place, head):
                return place
            if after_tags(self.content, place) > place:
                return place
        following = self.content.at(end, MOST_PADDING)
        rest = following.lstrip(b"\0")
        if FILE_HEADER.match(rest):
            return end + len(following) - len(rest)
        is_padding = not rest and size - end <= MOST_PADDING
        return end if is_padding or size - end < _SCRAP else None

    def _next_file(self, start: int) -> int:
        for place in self.content.places_of(b"WAVE", start + 8):
            if FILE_HEADER.match(self.content.at(place - 8, 12)):
                return place - 8
        return self.content.size

    def _skip_stray_bytes(self, offset: int) -> int:
        end = self._next_file(offset)
        if self.sections and end - offset > MOST_PADDING:
            self.damage.append(
                f"the file is damaged: {end - offset:,} bytes from byte {offset:,} are in no "
                "chunk, and are not described"
            )
        return end


def _seconds(section: _Section, form: bytes) -> Fraction | None:
    tag, _, rate, _, frame_bytes = struct.unpack_from("<HHIIH", form.ljust(14, b"\0"))
    if tag in (_PCM, _FLOAT, _EXTENSIBLE) and rate and frame_bytes:
        return Fraction(len(section.samples) // frame_bytes, rate)
    return None


def _part(content: Splice, section: _Section, form: bytes, id3: range) -> Part:
    form, valid_bits = _with_full_width(form)
    length = min(len(section.samples), _LARGEST_SIZE)
    pieces: list[Piece] = [
        b"RIFF\xff\xff\xff\xffWAVE",
        struct.pack(RIFF_HEADER, b"fmt ", len(form)),
    ]
    pieces += [form, bytes(len(form) % 2), id3, bytes(len(id3) % 2)]
    pieces += [struct.pack(RIFF_HEADER, b"data", length), section.samples]
    return Part(
        content.joined(*pieces),
        "wav",
        cut_off=section.cut_off,
        is_settled=True,
        valid_bits=valid_bits,
        seconds=_seconds(section, form),
        plain=None if id3 or valid_bits or section.cut_off else _plain(content, section, form),
    )


def _plain(content: Splice, section: _Section, form: bytes) -> PlainSamples | None:
    stated = struct.unpack_from("<HHIIHH", form.ljust(16, b"\0"))
    channels, rate = stated[1:3]
    usual = _PCM, channels, rate, 2 * channels * rate, 2 * channels, 16
    if stated != usual or channels not in (1, 2) or not 0 < rate < 1 << 24:
        return None
    if not section.samples or len(section.samples) % (2 * channels):
        return None
    return PlainSamples(content.joined(section.samples), rate, channels)


def _with_full_width(form: bytes) -> tuple[bytes, int | None]:
    """A PCM format in which every bit of a sample counts, and how many really do.

    The valid bits are the high ones, so the samples are right when read at their full width.
    """
    padded = form.ljust(26, b"\0")
    tag, channels, _, _, frame_bytes, bits, _, valid, _, inner = struct.unpack_from(
        "<HHIIHHHHIH", padded
    )
    if tag == _EXTENSIBLE and inner == _PCM and 0 < valid < bits:
        return form[:18] + struct.pack("<H", bits) + form[20:], valid
    if tag != _PCM or not channels or frame_bytes % channels:
        return form, None
    width = 8 * frame_bytes // channels
    # Cool Edit marks its own floats as 24 bits in 32, with two more bytes. FFmpeg knows those.
    is_cool_edit = form[16:] == b"\x02\0\x01\0"
    if 8 < bits < width <= 32 and not is_cool_edit:
        return form[:14] + struct.pack("<H", width) + form[16:], bits
    return form, None
