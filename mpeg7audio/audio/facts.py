"""What a container says about its audio track: length, coding, tags and chapters."""

import re
from collections.abc import Iterator
from fractions import Fraction

import av
from av.container import InputContainer

from mpeg7audio.audio import tags
from mpeg7audio.audio.stream import Chapter
from mpeg7audio.description.media import Media


def declared_seconds(container: InputContainer, stream: av.AudioStream) -> float | None:
    """The length that the header states, or that FFmpeg guesses."""
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if clock := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):
        start = float((stream.start_time or 0) * (stream.time_base or 0))
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3]) - start
    # A film may be longer than its sound, so the container's length counts only for one stream.
    alone = len(container.streams) == 1
    return container.duration / av.time_base if alone and container.duration else None


def tags_of(container: InputContainer, stream: av.AudioStream) -> dict[str, str]:
    """Ogg keeps all tags on the track. Elsewhere a track's title is not the recording's."""
    ogg = container.format.name == "ogg"
    own = {name: text for name, text in stream.metadata.items() if ogg or name == "language"}
    return tags.normalize(own, container.metadata)


def media_of(
    container: InputContainer,
    stream: av.AudioStream,
    first: av.AudioFrame,
    size: int,
    found: dict[str, str],
) -> Media:
    """The format, from the track, its first frame, the file's size and the tags `found`."""
    codec = stream.codec_context.codec
    name = container.format.name.split(",")[0]
    return Media(
        file_format="mp4" if name == "mov" else name,
        file_size=size,
        bit_rate=stream.bit_rate or container.bit_rate or None,
        codec=codec.canonical_name,
        channels=first.layout.nb_channels,
        channel_layout={1: "mono", 2: "stereo"}.get(first.layout.nb_channels, first.layout.name),
        sample_rate=first.sample_rate,
        bit_depth=_bit_depth(codec.canonical_name, stream.codec_context.extradata or b""),
        has_video=any(
            not video.disposition & av.stream.Disposition.attached_pic
            for video in container.streams.video
        ),
        time_reference=tags.time_reference_of(found, first.sample_rate),
    )


def _bit_depth(codec: str, setup: bytes) -> int | None:
    """PyAV gives only the decoded format, which is 32 bits for 24. Lossy codecs have no depth."""
    if pcm := re.match(r"pcm_[suf](\d+)", codec):
        return int(pcm[1])
    if codec == "flac" and len(setup) >= 14:
        # STREAMINFO stores the depth less one in five bits, which straddle two bytes.
        return (int.from_bytes(setup[12:14], "big") >> 4 & 0b11111) + 1
    if codec == "alac" and len(setup) >= 18:
        return setup[17]
    return 8 if codec in ("pcm_alaw", "pcm_mulaw") else None


def chapters_of(container: InputContainer) -> Iterator[Chapter]:
    """The chapters, in the file's order."""
    for chapter in container.chapters():
        unit = chapter["time_base"] or Fraction(0)
        title = tags.normalize(chapter["metadata"]).get("title", "")
        yield Chapter(chapter["start"] * unit, chapter["end"] * unit, title)
