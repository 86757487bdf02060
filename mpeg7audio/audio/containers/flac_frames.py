"""Where a FLAC frame lies in its stream, by its own header."""

# The number ends within so many bytes.
HEADER_BYTES = 11
_FIXED_BLOCKS, _VARIABLE_BLOCKS = b"\xff\xf8", b"\xff\xf9"


def first_sample(frame: bytes, stream_info: bytes) -> int | None:
    """The number of a frame's first sample, or None if these bytes start no frame."""
    if len(frame) < 5 or frame[:2] not in (_FIXED_BLOCKS, _VARIABLE_BLOCKS):
        return None
    # The number is coded as UTF-8 would code it: the leading ones count its bytes.
    ones = 8 - (frame[4] ^ 0xFF).bit_length()
    number = frame[4] & 0x7F >> ones
    for byte in frame[5 : 4 + ones]:
        number = number << 6 | byte & 0x3F
    if frame[:2] == _VARIABLE_BLOCKS:
        return number
    longest_block = int.from_bytes(stream_info[2:4])
    return number * longest_block
