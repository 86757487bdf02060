"""What the frames of an MP3 file say about its length."""

import re

from mpeg7audio.audio.containers.loose_tags import after_tags
from mpeg7audio.audio.splices import Splice

# By the header's bit rate index. MPEG-1 has the sample rates from 32 kHz up.
_MPEG1_KILOBITS = (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0)
_MPEG2_KILOBITS = (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0)
# In a Xing or Info header, the lowest flag says that the count follows.
_FRAME_COUNT = re.compile(
    rb"(?:(?:Xing|Info)\0\0\0[\1\3\5\7\x09\x0b\x0d\x0f]|VBRI.{10})(.{4})", re.S
)


def frame_bytes(header: bytes, rate: int) -> int:
    """The length of the Layer III frame that starts so, without padding. 0 if it is none."""
    if layer_of(header) != 3:
        return 0
    kilobits = _MPEG1_KILOBITS if rate >= 32000 else _MPEG2_KILOBITS
    bytes_a_second = kilobits[header[2] >> 4] * 1000 // 8
    return _frame_samples(rate) * bytes_a_second // rate


def layer_of(header: bytes) -> int | None:
    """The layer, from 1 to 3, of the frame that starts so."""
    if len(header) < 4 or header[0] != 0xFF or header[1] & 0xE0 != 0xE0 or not header[1] & 0b110:
        return None
    return 4 - (header[1] >> 1 & 0b11)


def stated_seconds(content: Splice, rate: int) -> float | None:
    """The length in a Xing, Info or VBRI header. Without one, FFmpeg only guesses."""
    match = _FRAME_COUNT.search(content.at(after_tags(content, 0), 64))
    return int.from_bytes(match[1], "big") * _frame_samples(rate) / rate if match else None


def _frame_samples(rate: int) -> int:
    return 1152 if rate >= 32000 else 576
