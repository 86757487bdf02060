"""The extent of ID3 and APE tags, which taggers put before, after and between any audio."""

import re

from mpeg7audio.audio.splices import Splice

ID3V1_BYTES = 128
APE_HEADER_BYTES = 32
MOST_TAGS = 16
MOST_PADDING = 1 << 16

_ID3V2 = re.compile(rb"ID3[\x02-\x04].(.)([\x00-\x7f]{4})", re.S)
_ID3V2_HEADER, _HAS_FOOTER = 10, 0x10
_APE_IS_HEADER = 0x20


def id3v2_length(head: bytes) -> int:
    """The bytes in the ID3v2 tag that starts so, or 0 if it is none."""
    match = _ID3V2.match(head)
    if not match:
        return 0
    # The size has seven bits in each byte.
    size = sum(byte << 7 * place for place, byte in enumerate(reversed(match[2])))
    return size + _ID3V2_HEADER * (2 if match[1][0] & _HAS_FOOTER else 1)


def _tag_length(head: bytes) -> int:
    if head.startswith(b"TAG"):
        return ID3V1_BYTES
    if head.startswith(b"APETAGEX") and len(head) >= APE_HEADER_BYTES:
        rest = int.from_bytes(head[12:16], "little") if head[23] & _APE_IS_HEADER else 0
        return APE_HEADER_BYTES + rest
    return id3v2_length(head)


def after_tags(content: Splice, offset: int) -> int:
    """The place after any tags that start at `offset`, and after the zeros that pad them."""
    for _ in range(MOST_TAGS):
        length = _tag_length(content.at(offset, APE_HEADER_BYTES))
        if not length:
            break
        offset += length
        if content.at(offset, 1) == b"\0":
            following = content.at(offset, MOST_PADDING)
            offset += len(following) - len(following.lstrip(b"\0"))
    return offset
