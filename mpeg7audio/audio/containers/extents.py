"""How long each kind of file says that it is. Each function gives None if the file does not say."""

import struct

from mpeg7audio.audio.containers import matroska
from mpeg7audio.audio.containers.chunks import CAF_HEADER, MOST_CHUNKS, UNKNOWN_SIZES, chunks_in
from mpeg7audio.audio.splices import Splice

_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
# A size past this is damage, and says nothing about a cut.
_ABSURD = 1 << 48


def _known(length: int, before: int = 0) -> int | None:
    return None if length in UNKNOWN_SIZES or length >= _ABSURD else before + length


def aiff_extent(content: Splice) -> int | None:
    """The FORM chunk, with its pad byte."""
    length = int.from_bytes(content.at(4, 4), "big")
    return _known(length, 8 + length % 2)


def avi_extent(content: Splice) -> int | None:
    """The first RIFF chunk, and the AVIX chunks in which a long film goes on."""
    end = _known(int.from_bytes(content.at(4, 4), "little"), 8)
    while end and content.at(end + 8, 4) == b"AVIX":
        end = _known(int.from_bytes(content.at(end + 4, 4), "little"), end + 8)
    return end


def wave64_extent(content: Splice) -> int | None:
    """The size in the header, which counts the header too."""
    return _known(int.from_bytes(content.at(16, 8), "little"))


def au_extent(content: Splice) -> int | None:
    """The header and the samples."""
    first, length = struct.unpack(">II", content.at(4, 8).ljust(8, b"\0"))
    return _known(length, first)


def caf_extent(content: Splice) -> int | None:
    """The chunks up to the end of the file, or to the header of another."""
    end = 8
    for chunk in chunks_in(content, end, CAF_HEADER):
        if chunk.name == b"caff" or (chunk.is_cut_off and chunk.name != b"data"):
            break
        if chunk.length >= _ABSURD:
            return None
        end += struct.calcsize(CAF_HEADER) + chunk.length
    return end


def asf_extent(content: Splice) -> int | None:
    """The size among the file's properties."""
    properties = content.at(0, 1 << 16).partition(_ASF_FILE_PROPERTIES)[2]
    return _known(int.from_bytes(properties[24:32], "little"))


def mp4_extent(content: Splice) -> int | None:
    """The boxes up to the end of the file, or to the first box of another."""
    end = 0
    for _ in range(MOST_CHUNKS):
        length, name, long_length = struct.unpack(">I4sQ", content.at(end, 16).ljust(16, b"\0"))
        length = long_length if length == 1 else length
        is_stray = end + length > content.size and name not in (b"mdat", b"moof")
        if length < 8 or is_stray or (end and name == b"ftyp"):
            break
        end += length
    return end or None


def matroska_extent(content: Splice) -> int | None:
    """The header and the segment."""
    ends = (each.end for each in matroska.elements_in(content) if each.id == matroska.SEGMENT)
    return next(ends, None)
