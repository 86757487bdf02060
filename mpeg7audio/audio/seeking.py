"""Reaching a late place in a track without decoding all that comes before it.

This is done only where the samples, and their place on the clock, are then exactly those of a
whole pass. AAC, AC-3 and Opus make noise or predictions from all earlier frames, and the time
stamps of most containers are rounded, or depend on earlier holes.
"""

from fractions import Fraction

import av

from mpeg7audio.audio.containers.loose_tags import after_tags
from mpeg7audio.audio.containers.mpeg_audio import frame_bytes
from mpeg7audio.audio.demuxing import Demuxed

# A decoder gets so many seconds to settle. An MP3 frame takes bits from those before it.
RUN_UP = 2

_PLAIN_FORMS = ("wav", "w64", "aiff", "caf", "au")
_FLAC_MARK = b"fLaC"
# The header of the block that follows that mark.
_STREAM_INFO = (b"\0\0\0\x22", b"\x80\0\0\x22")
_MONO = 3


def can_seek(opened: Demuxed) -> bool:
    """Whether `moved_before` is worth trying."""
    if opened.form in _PLAIN_FORMS:
        return opened.codec.startswith("pcm_")
    if opened.form == "flac":
        return not _is_joined_flac(opened)
    return opened.form == "mp3" and opened.codec == "mp3"


def moved_before(opened: Demuxed, second: int) -> Fraction | None:
    """Move a part that has not been read to a packet before a time, and give that packet's time.

    None means that the place is in doubt, and that the part must be opened anew.
    """
    move = _passed_over if opened.form == "mp3" else _sought
    try:
        seconds = move(opened, second - RUN_UP)
    except av.FFmpegError:
        return None
    return seconds if seconds is not None and 0 <= seconds <= second - RUN_UP / 2 else None


def _is_joined_flac(opened: Demuxed) -> bool:
    """Each of several files in a row numbers its samples from zero."""
    content = opened.part.content
    marks = content.places_of(_FLAC_MARK, after_tags(content, 0) + 1)
    return any(content.at(place + len(_FLAC_MARK), 4) in _STREAM_INFO for place in marks)


def _sought(opened: Demuxed, second: int) -> Fraction | None:
    container, stream = opened.container, opened.stream
    first = next(container.demux(stream))
    zero = first.pts
    if zero is None or not stream.time_base:
        return None
    # One packet is spent on finding the place, so decoding starts with the next.
    ticks = int(second / stream.time_base) - (first.duration or 0)
    container.seek(zero + max(ticks, 0), stream=stream)
    packet = next(container.demux(stream))
    if packet.pts is None or not packet.duration:
        return None
    return (packet.pts + packet.duration - zero) * stream.time_base


def _passed_over(opened: Demuxed, second: int) -> Fraction | None:
    """MP3 has no exact index, but its frames can be counted as long as all are whole and alike."""
    stream, rate = opened.stream, opened.stream.codec_context.sample_rate
    if not stream.time_base:
        return None
    # The encoder's delay lies before time 0.
    zero = stream.start_time or 0
    target = zero + int(second / stream.time_base)
    form = None
    for packet in opened.container.demux(stream):
        header = bytes(packet)[:4]
        if packet.size < 4 or packet.size - frame_bytes(header, rate) not in (0, 1):
            return None
        # The version and the layer, the sample rate, and whether there is one channel.
        own = header[1] & 0b11110, header[2] & 0b1100, header[3] >> 6 == _MONO
        form = form or own
        if own != form or packet.pts is None or not packet.duration:
            return None
        if packet.pts >= target:
            return (packet.pts + packet.duration - zero) * stream.time_base
    return None
