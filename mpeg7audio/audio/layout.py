"""What a file's own structure says about where its audio ends.

FFmpeg reads a cut-off file as far as it goes and reports nothing, and it stops early at a WAV
size that is stale or has overflowed. Both show when the header is compared with the file size.
"""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

MAX_CHUNKS = 1000
LONGEST_OGG_PAGE = 65307
TRANSPORT_PACKET = 188

_OGG_HEADER = 27
_OGG_LAST_PAGE = 0b100

# Sizes that writers leave in place when they stream and cannot seek back.
_UNKNOWN_SIZES = {0, 0x7FFFF000, 0x7FFFFFFF, 0xFFFFFFFF, 0xFFFFFFFFFFFFFFFF}
_CHUNK_NAME = re.compile(rb"[A-Za-z_][\w ]{3}")
_APPENDED_TAG = re.compile(rb"ID3[\x02-\x04]|APET|TAG")
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
# By the header's bit rate index. MPEG-1 has the sample rates from 32 kHz up.
_MPEG1_KILOBITS = (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0)
_MPEG2_KILOBITS = (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0)


@dataclass(frozen=True)
class Layout:
    """The findings. With all defaults, the structure says nothing."""

    # The header promises more than the file holds.
    cut_off: bool = False
    # Audio runs on past the size that a WAV header gives it.
    overruns: bool = False
    # The sizes have settled the matter, and FFmpeg's duration may be that of the pictures.
    ignore_duration: bool = False


def inspect_layout(file: BinaryIO, size: int) -> Layout:
    """Compare a file with its header: WAV, AIFF, CAF, AU, Ogg, AVI, Wave64, ASF or MPEG-TS."""
    head = _read(file, 0, 32).ljust(32, b"\0")
    match head[:4], head[8:12]:
        case (b"RIFF" | b"RF64" | b"BW64", b"WAVE"):
            return _wave(file, size, head)
        case (b"FORM", b"AIFF" | b"AIFC"):
            return _declared(_chunks(file, 12, ">4sI"), b"SSND", size)
        case (b"caff", _):
            return _declared(_chunks(file, 8, ">4sQ", align=1), b"data", size)
        case (b".snd", _):
            first, length = struct.unpack(">II", head[4:12])
            return _declared(iter([(b"data", first, length)]), b"data", size)
        case (b"OggS", _):
            return Layout(cut_off=not _ends_ogg_stream(file, size))
        case (b"RIFF", b"AVI "):
            return _whole_file(head[4:8], size)
        case (b"riff", _):
            return _whole_file(head[16:24], size)
        case (b"\x30\x26\xb2\x75", _):
            properties = _read(file, 0, 1 << 16).partition(_ASF_FILE_PROPERTIES)[2]
            return _whole_file(properties[24:32], size)
    transport = _read(file, 0, 4 * TRANSPORT_PACKET)[::TRANSPORT_PACKET] == b"GGGG"
    return Layout(cut_off=transport and size % TRANSPORT_PACKET > 0)


def is_partial_mp3_frame(packet: bytes, samples: int, rate: int) -> bool:
    """Whether a Layer III frame is shorter than its own header says."""
    if len(packet) < 4 or packet[0] != 0xFF or packet[1] & 0xE6 != 0xE2:
        return False
    kilobits = _MPEG1_KILOBITS if rate >= 32000 else _MPEG2_KILOBITS
    bytes_a_second = kilobits[packet[2] >> 4] * 1000 // 8
    return len(packet) < samples * bytes_a_second // rate


def declares_mpeg_frames(file: BinaryIO) -> bool:
    """Whether an MP3 states its length in a Xing, Info or VBRI header."""
    head, first = _read(file, 0, 10), 0
    if head.startswith(b"ID3"):
        # The tag's size has seven bits in each byte.
        first = 10 + sum(byte << 7 * place for place, byte in enumerate(reversed(head[6:])))
    return re.search(rb"Xing|Info|VBRI", _read(file, first, 64)) is not None


def _read(file: BinaryIO, offset: int, count: int) -> bytes:
    file.seek(offset)
    return file.read(count)


def _chunks(
    file: BinaryIO, offset: int, header: str, align: int = 2
) -> Iterator[tuple[bytes, int, int]]:
    """The name, first byte and declared size of each chunk."""
    header_size = struct.calcsize(header)
    for _ in range(MAX_CHUNKS):
        if offset >= 1 << 40 or len(raw := _read(file, offset, header_size)) < header_size:
            return
        name, length = struct.unpack(header, raw)
        yield name, offset + header_size, length
        offset += header_size + length + length % align


def _declared(chunks: Iterator[tuple[bytes, int, int]], audio: bytes, size: int) -> Layout:
    for name, first, length in chunks:
        if name == audio:
            cut_off = length not in _UNKNOWN_SIZES and first + length > size
            return Layout(cut_off, ignore_duration=True)
    return Layout()


def _whole_file(declared: bytes, size: int) -> Layout:
    length = int.from_bytes(declared, "little")
    return Layout(
        cut_off=length not in _UNKNOWN_SIZES and size < length < 1 << 48, ignore_duration=True
    )


def _wave(file: BinaryIO, size: int, head: bytes) -> Layout:
    found = next((chunk for chunk in _chunks(file, 12, "<4sI") if chunk[0] == b"data"), None)
    if found is None:
        return Layout()
    _, first, length = found
    if head[12:16] == b"ds64":
        length = int.from_bytes(_read(file, 28, 8), "little")
    if length in _UNKNOWN_SIZES or first + length > size:
        cut_off = length not in _UNKNOWN_SIZES
        return Layout(cut_off, overruns=not cut_off and size > 1 << 31, ignore_duration=True)
    # Writers disagree about the pad byte after an odd size, so look with it and without.
    ends = {first + length, first + length + length % 2}
    return Layout(
        overruns=not any(_starts_trailer(file, end, size) for end in ends), ignore_duration=True
    )


def _starts_trailer(file: BinaryIO, offset: int, size: int) -> bool:
    """Whether what follows the audio is a chunk, a tag or a little padding, and not more audio."""
    raw = _read(file, offset, 8)
    if size - offset < 1024 or _APPENDED_TAG.match(raw):
        return True
    if size - offset <= 1 << 16 and not any(_read(file, offset, size - offset)):
        return True
    return bool(_CHUNK_NAME.match(raw)) and offset + int.from_bytes(raw[4:], "little") <= size


def _ends_ogg_stream(file: BinaryIO, size: int) -> bool:
    """Whether the last page is whole and flagged as the end of its stream."""
    tail = _read(file, max(size - LONGEST_OGG_PAGE, 0), LONGEST_OGG_PAGE)
    page = tail[max(tail.rfind(b"OggS\0"), 0) :]
    if len(page) < _OGG_HEADER or not page[5] & _OGG_LAST_PAGE:
        return False
    # The header ends with the count of segments, and the length of each follows it.
    segments = page[_OGG_HEADER - 1]
    lengths = page[_OGG_HEADER : _OGG_HEADER + segments]
    return len(page) >= _OGG_HEADER + segments + sum(lengths)
