"""Bytes that one decoder refuses may be sound in another codec, and no damage."""

from contextlib import suppress
from io import BytesIO
from typing import NamedTuple

import av

from mpeg7audio.audio.containers.parts import Part
from mpeg7audio.audio.demuxing import demuxed
from mpeg7audio.audio.splices import Splice
from mpeg7audio.errors import InputError

# Fewer bytes than this are not tried, and no more than that.
FEWEST_BYTES, MOST_BYTES = 2048, 1 << 15
# So many frames in a row do not decode by chance.
FRAMES = 6
# The decoders that read each other's frames.
_KIN = {"mp1": "mp3", "mp2": "mp3", "eac3": "ac3"}


class OtherCodec(NamedTuple):
    """FFmpeg's names for a codec, and for the format of its bare frames."""

    name: str
    form: str


def other_codec_in(refused: bytes, own: str) -> OtherCodec | None:
    """The codec whose frames these bytes start with, if it is another than `own`."""
    # Of a mixture, FFmpeg names the greater part or nothing, so the start is tried alone too.
    for length in (MOST_BYTES // 4, MOST_BYTES):
        found = _codec_of(refused[:length]) if len(refused) >= FEWEST_BYTES else None
        if found:
            return None if _KIN.get(found.name, found.name) == _KIN.get(own, own) else found
    return None


def _codec_of(content: bytes) -> OtherCodec | None:
    part = Part(Splice(BytesIO(content), range(len(content))))
    with suppress(InputError, av.FFmpegError), demuxed("", part, 1) as opened:
        in_a_row = 0
        for packet in opened.container.demux(opened.stream):
            try:
                in_a_row += len(packet.decode())
            except av.FFmpegError:
                in_a_row = 0
            if in_a_row >= FRAMES:
                return OtherCodec(opened.codec, opened.form)
    return None
