"""Reaching a late place in a track without decoding all that comes before it.

This is done only where the samples, and their place on the clock, are then those of a whole pass.
AAC and AC-3 make noise that depends on all earlier frames, and the time stamps of Matroska and of
most video are rounded, or depend on earlier holes.
"""

from fractions import Fraction
from itertools import islice

import av

from mpeg7audio.audio.containers.loose_tags import after_tags
from mpeg7audio.audio.containers.mpeg_audio import frame_bytes
from mpeg7audio.audio.containers.ogg import runs_evenly
from mpeg7audio.audio.demuxing import Demuxed
from mpeg7audio.audio.facts import origin_of
from mpeg7audio.audio.packets import Packet

# A decoder gets so many seconds to settle. An MP3 frame takes bits from those before it.
RUN_UP = 2

_PLAIN_FORMS = ("wav", "w64", "aiff", "caf", "au")
_FLAC_MARK = b"fLaC"
# The header of the block that follows that mark.
_STREAM_INFO = (b"\0\0\0\x22", b"\x80\0\0\x22")
_MONO = 3
_OGG_CODECS = ("vorbis", "opus", "flac")
# In seconds. An Ogg page that claims more hides a jump in the time stamps.
_LONGEST_PAGE = 60
# A Vorbis packet gives sound only together with the one before it.
_PRIMING_PACKETS = 3


def can_seek(opened: Demuxed) -> bool:
    """Whether `moved_before` is worth trying."""
    stream, is_pcm = opened.stream, opened.codec.startswith("pcm_")
    if opened.form in _PLAIN_FORMS:
        return is_pcm
    if opened.form in ("ogg", "mov"):
        is_known = (
            opened.codec in _OGG_CODECS
            if opened.form == "ogg"
            else is_pcm or opened.codec == "alac"
        )
        counts_samples = (stream.time_base or 0) * stream.codec_context.sample_rate == 1
        return is_known and counts_samples and origin_of(opened) is None
    if opened.form == "flac":
        return not _is_joined_flac(opened)
    return opened.form == "mp3" and opened.codec == "mp3"


def moved_before(opened: Demuxed, second: int) -> Fraction | None:
    """Move a part that has not been read to a packet before a time, and give that packet's time.

    None means that the place is in doubt, and that the part must be opened anew.
    """
    move = {"mp3": _passed_over, "ogg": _sought_in_ogg}.get(opened.form, _sought)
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
    # A file whose numbers start elsewhere has been cut or damaged.
    if first.pts != 0 or not stream.time_base:
        return None
    # One packet is spent on finding the place, so decoding starts with the next.
    ticks = int(second / stream.time_base) - (first.duration or 0)
    container.seek(max(ticks, 0), stream=stream)
    packet = next(container.demux(stream))
    if packet.pts is None or not packet.duration:
        return None
    return (packet.pts + packet.duration) * stream.time_base


def _sought_in_ogg(opened: Demuxed, second: int) -> Fraction | None:
    """Only the end of a packet has an exact time, and only if no page before it is lost."""
    container, stream = opened.container, opened.stream
    rate = stream.codec_context.sample_rate
    first, samples = _primed(opened)
    if first is None:
        return None
    zero = first.pts + first.duration - samples
    container.seek(zero + second * rate, stream=stream)
    last, _ = _primed(opened)
    if last is None or not runs_evenly(opened.part.content, last.pos, _LONGEST_PAGE * rate):
        return None
    return Fraction(last.pts + last.duration - zero, rate)


def _primed(opened: Demuxed) -> tuple[Packet | None, int]:
    """Decode a few packets. Gives the last if its time and place are known, and their samples."""
    packets = list(islice(opened.container.demux(opened.stream), _PRIMING_PACKETS))
    samples = sum(frame.samples for packet in packets for frame in packet.decode())
    last = packets[-1]
    is_known = samples and None not in (last.pts, last.duration, last.pos)
    return last if is_known else None, samples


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
