"""What a container says about an audio track: its start, its length and its coding."""

import re
from dataclasses import replace

import av

from mpeg7audio.audio.containers.loose_tags import after_tags
from mpeg7audio.audio.containers.mpeg_audio import layer_of, stated_seconds
from mpeg7audio.audio.containers.parts import Layout
from mpeg7audio.audio.demuxing import Demuxed
from mpeg7audio.description.media import Media

# FFmpeg guesses the length of these from their size or their last time stamp.
_GUESSED = ("aac", "ac3", "eac3", "dts", "amr", "mpeg", "mpegts", "loas", "truehd")
# FFmpeg decodes each byte of DSD's one-bit samples into one sample.
DSD_BITS = 8
# A lossless codec's depth by the format that it decodes to, if no header gives it.
_DECODED_DEPTHS = {"u8": 8, "s16": 16, "s32": 24}
_WAVPACK_DSD = 1 << 31


def origin_of(opened: Demuxed) -> float | None:
    """The time stamp at which a player starts. None if that is simply the track's own start."""
    start, streams = opened.container.start_time, opened.container.streams
    if start is None or len(streams) < 2:
        return None
    others = [each for each in streams if not _is_cover(each)]
    return None if len(others) < 2 else start / av.time_base


def promised_seconds(opened: Demuxed) -> float | None:
    """A time that a whole track reaches for certain, if a header gives one."""
    container, stream = opened.container, opened.stream
    if opened.part.is_settled or opened.form in _GUESSED:
        return None
    if opened.form == "mp3":
        rate = stream.codec_context.sample_rate
        return stated_seconds(opened.part.content, rate) if rate else None
    # Matroska's durations count from time stamp 0, which may lie long before the start.
    before = max(container.start_time or 0, 0) / av.time_base if opened.form == "matroska" else 0
    clock = re.fullmatch(r"(\d{1,9}):(\d\d):(\d\d\.?\d*)", stream.metadata.get("DURATION", ""))
    if clock and opened.form == "matroska":
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3]) - before
    # Outside MP4, FFmpeg may give a track the length of the film, which can outlast its sound.
    if opened.form == "mov" or origin_of(opened) is None:
        seconds = _stated_seconds(opened)
        return None if seconds is None else seconds - before
    return None


def expected_seconds(opened: Demuxed, layout: Layout) -> float | None:
    """The length of all the parts, as the headers state it or as FFmpeg guesses it."""
    if all(part.seconds for part in layout.parts):
        return float(sum(part.seconds or 0 for part in layout.parts))
    first = _stated_seconds(opened)
    size = sum(part.content.size for part in layout.parts)
    return first and first * size / opened.part.content.size


def _stated_seconds(opened: Demuxed) -> float | None:
    stream, container = opened.stream, opened.container
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return container.duration / av.time_base if container.duration else None


def media_of(opened: Demuxed, size: int) -> Media:
    """The format, as far as the headers give it. `size` is that of the whole file."""
    container, stream = opened.container, opened.stream
    codec = opened.codec
    has_others = origin_of(opened) is not None
    return Media(
        file_format=_file_format(opened),
        file_size=size,
        # The container's rate would count the pictures and the other tracks.
        bit_rate=stream.bit_rate or (None if has_others else container.bit_rate) or None,
        codec=codec,
        bit_depth=_bit_depth(opened, codec),
        has_video=not all(map(_is_cover, container.streams.video)),
    )


def with_frame(media: Media, first: av.AudioFrame, header: bytes) -> Media:
    """The format with what only the first frame and its packet's `header` tell for certain."""
    if media.codec in ("mp1", "mp2", "mp3") and (layer := layer_of(header)):
        is_bare = media.file_format == "mp3"
        codec = f"mp{layer}"
        media = replace(media, codec=codec, file_format=codec if is_bare else media.file_format)
    channels = first.layout.nb_channels
    return replace(
        media,
        channels=channels,
        channel_layout={1: "mono", 2: "stereo"}.get(channels, first.layout.name),
        sample_rate=first.sample_rate * (DSD_BITS if media.bit_depth == 1 else 1),
    )


def speakers_of(frame: av.AudioFrame) -> tuple[str, ...]:
    """The place of each channel, or nothing if the layout only counts them."""
    if frame.layout.nb_channels < 3 or frame.layout.name.endswith(" channels"):
        return ()
    return tuple(channel.name for channel in frame.layout.channels)


def _is_cover(stream: av.stream.Stream) -> bool:
    return bool(stream.disposition & av.stream.Disposition.attached_pic)


def _file_format(opened: Demuxed) -> str:
    if opened.form == "mov":
        # The oldest QuickTime files have no brand.
        return "mov" if opened.container.metadata.get("major_brand", "qt  ") == "qt  " else "mp4"
    return opened.form


def _bit_depth(opened: Demuxed, codec: str) -> int | None:
    """PyAV gives only the decoded format, which is 32 bits for 24. Lossy codecs have no depth."""
    decoder = opened.stream.codec_context
    setup = decoder.extradata or b""
    if pcm := re.match(r"pcm_[suf](\d+)", codec):
        width, valid = int(pcm[1]), opened.part.valid_bits or 0
        return valid if 1 < valid < width and not codec.startswith("pcm_f") else width
    if codec in ("pcm_alaw", "pcm_mulaw"):
        return 8
    if codec.startswith("dsd_") or codec == "dst":
        return 1
    if codec == "flac" and len(setup) >= 14:
        # STREAMINFO stores the depth less one in five bits, which straddle two bytes.
        return (int.from_bytes(setup[12:14], "big") >> 4 & 0b11111) + 1
    if codec == "alac" and len(setup) >= 18:
        return setup[17]
    if codec == "tta" and len(setup) >= 10:
        return setup[8]
    if codec == "wmalossless" and setup:
        return setup[0]
    if opened.form == "wv":
        content = opened.part.content
        return _wavpack_depth(int.from_bytes(content.at(after_tags(content, 0) + 24, 4), "little"))
    is_lossless = decoder.codec.lossless and (codec == "wavpack" or not decoder.codec.lossy)
    if is_lossless and decoder.format:
        return _DECODED_DEPTHS.get(decoder.format.name.removesuffix("p"))
    return None


def _wavpack_depth(flags: int) -> int:
    """From a block's flags, whose lowest two bits are the bytes of a sample less one."""
    return 1 if flags & _WAVPACK_DSD else 8 * ((flags & 0b11) + 1)
