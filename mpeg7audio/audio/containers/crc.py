"""The CRC-32 of Ogg and of MPEG-TS: zlib's with the bits in the other order, and no inversion."""

import zlib

_ALL_ONES = 0xFFFFFFFF
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def crc(content: bytes, *, starts_with_ones: bool = False) -> bytes:
    """In Ogg's byte order. Ogg's register starts with zeros, and MPEG-TS's with ones."""
    # zlib inverts the register on the way in and on the way out.
    inverted_start = 0 if starts_with_ones else _ALL_ONES
    reflected = zlib.crc32(content.translate(_REVERSED_BITS), inverted_start) ^ _ALL_ONES
    return reflected.to_bytes(4, "big").translate(_REVERSED_BITS)
