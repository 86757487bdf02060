"""Media files as audio streams, through FFmpeg. Only the named file is ever read."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import chain
from types import SimpleNamespace
from typing import BinaryIO

import av
from av.container import InputContainer

from mpeg7audio.audio import tags
from mpeg7audio.audio.chains import OggChain
from mpeg7audio.audio.frames import blocks_of
from mpeg7audio.audio.layout import (
    Layout,
    declares_mpeg_frames,
    inspect_layout,
    is_partial_mp3_frame,
)
from mpeg7audio.audio.sound_digest import SoundDigest
from mpeg7audio.audio.stream import AudioStream, Chapter
from mpeg7audio.description.media import Media
from mpeg7audio.errors import InputError, NotMediaError

# Demuxers whose job is to open other files or addresses.
_INDIRECT = {"concat", "dash", "hls", "imf", "rtp", "rtsp", "sap", "sdp", "vobsub", "lavfi"}
_OPTIONS = {
    "format_whitelist": ",".join(sorted(av.formats_available - _INDIRECT)),
    "protocol_whitelist": "none",
}
# Large packets cut the cost of Python for each; FFmpeg would search 32 of them for S/PDIF.
_WAVE_OPTIONS = {"max_size": "131072", "max_probe_packets": "1"}
_PLAYLIST = re.compile(
    rb"\W{0,4}(EXTM3U|ffconcat|playlist\]|ASX|smil|v=0\s)|(?s:.{0,200})<(MPD|playlist)\b", re.I
)

# Codecs pad or trim their ends by up to this much without anything being lost, in seconds.
LENGTH_TOLERANCE = 0.25


@contextmanager
def open_file(path: str, track: int | None, resample: int | None) -> Iterator[AudioStream]:
    """Decode one audio track, counted from 1. Raises InputError, here or while reading."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise InputError(path, "is not a regular file")
        if not status.st_size:
            raise NotMediaError(path, "the file is empty")
        # Opened by number, the file has no name for FFmpeg to take as a protocol or a pattern.
        with open(path, "rb") as named, open(named.fileno(), "rb", 0, closefd=False) as file:
            yield from _open(path, file, status.st_size, track, resample)
    except av.FFmpegError as error:
        raise InputError(path, f"cannot decode: {error.strerror}") from error
    except OSError as error:
        raise InputError(path, error) from error


def _open(
    path: str, file: BinaryIO, size: int, track: int | None, resample: int | None
) -> Iterator[AudioStream]:
    head = file.read(256)
    if _PLAYLIST.match(head):
        raise NotMediaError(path, "is a playlist, not audio; describe the files that it lists")
    layout = inspect_layout(file, size)
    counted = declares_mpeg_frames(file)
    file.seek(0)
    options = _OPTIONS | (_WAVE_OPTIONS if head[8:12] == b"WAVE" else {})
    notes = []
    source: object = file
    if layout.overruns:
        # Able to seek, FFmpeg would first walk all the audio past that size in search of chunks.
        source = SimpleNamespace(read=file.read)
        options["ignore_length"] = "1"
        notes.append("the audio runs on past the size in the WAV header; all of it is described")
    try:
        container = av.open(
            source, "r", container_options=options, metadata_errors="replace", buffer_size=1 << 17
        )
    except (av.FFmpegError, OSError) as error:
        if layout != Layout() or head[4:8] == b"ftyp" or head[:4] in (b"RIFF", b"fLaC", b"OggS"):
            raise InputError(path, "the header is damaged, or the file is cut off") from error
        raise NotMediaError(path, "is not in a known audio or video format") from error
    with container:
        stream = _choose_track(path, container, track)
        seconds = _declared_seconds(container, stream)
        if layout.overruns:
            seconds = 8 * size / stream.bit_rate if stream.bit_rate else None
        guessed = container.format.name in ("aac", "ac3", "eac3", "dts", "amr") or (
            container.format.name == "mp3" and not counted
        )
        promised = None if guessed or layout.ignore_duration else seconds
        digest = SoundDigest(stream.codec_context.codec)
        frames = _decode(file, container, stream, layout.cut_off, promised, notes, digest)
        first = next(frames, None)
        if first is None:
            raise InputError(path, f"holds no samples{' that decode' if notes else ''}")
        rate = resample or first.sample_rate
        found = tags.normalize(_track_tags(container, stream), container.metadata)
        yield AudioStream(
            path,
            rate,
            first.layout.nb_channels,
            blocks_of(chain([first], frames), rate, notes),
            _media(container, stream, first, size, found),
            seconds,
            tags.creation_of(found, os.path.basename(path)),
            tuple(_chapters(container)),
            notes,
            digest,
        )


def _choose_track(path: str, container: InputContainer, track: int | None) -> av.AudioStream:
    streams = container.streams.audio
    if not streams:
        raise NotMediaError(path, "has no audio track")
    if (track or 1) > len(streams):
        raise InputError(path, f"has no audio track {track}, only {len(streams)}")
    stream = streams[(track or 1) - 1]
    if stream.codec_context is None:
        raise InputError(path, "its audio is in a codec that FFmpeg cannot decode")
    if stream.codec_context.name == "flac":
        # Otherwise a frame that fails its own checksum is decoded into noise.
        stream.codec_context.options = {"err_detect": "crccheck+explode"}
    for other in container.streams:
        if other is not stream:
            other.discard = av.stream.Discard.all
    return stream


def _declared_seconds(container: InputContainer, stream: av.AudioStream) -> float | None:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if clock := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):
        start = float((stream.start_time or 0) * (stream.time_base or 0))
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3]) - start
    # A film may be longer than its sound, so the container's length counts only for one stream.
    alone = len(container.streams) == 1
    return container.duration / av.time_base if alone and container.duration else None


def _decode(
    file: BinaryIO,
    container: InputContainer,
    stream: av.AudioStream,
    cut_off: bool,
    promised: float | None,
    notes: list[str],
    digest: SoundDigest,
) -> Iterator[av.AudioFrame]:
    """Every frame that decodes. What does not is stepped over and noted."""
    seconds = 0.0
    damaged: list[float] = []
    decoder, last = stream.codec_context, None
    ogg = OggChain(file, stream, _OPTIONS) if container.format.name == "ogg" else None
    try:
        for packet in ogg or container.demux(stream):
            try:
                frames = packet.decode()
            except av.FFmpegError:
                damaged.append(seconds)
                continue
            digest.add(packet, frames)
            for frame in frames:
                # FFmpeg labels the first MP3 frame at a new rate with the rate before it.
                frame.sample_rate = rate = frame.sample_rate if ogg else decoder.sample_rate
                seconds += frame.samples / rate
                last = packet, frame
                yield frame
    except (av.FFmpegError, IndexError):
        # PyAV raises IndexError for a stream that first appears in the middle of a file.
        cut_off = True
    if ogg and ogg.start:
        # The stated length is the last link's count of samples over the first link's rate.
        promised = None
    if last and container.format.name == "mp3":
        cut_off |= is_partial_mp3_frame(bytes(last[0]), last[1].samples, last[1].sample_rate)
    if inside := [time for time in damaged if time < seconds - cut_off * LENGTH_TOLERANCE]:
        notes.append(
            f"the file is damaged: {len(inside)} packets did not decode and are left out, "
            f"the first at {inside[0]:.2f} s"
        )
    # FLAC states its exact length, and FFmpeg drops a damaged frame of it without a word.
    tolerance = 1e-4 if container.format.name == "flac" else LENGTH_TOLERANCE
    short = promised is not None and promised - seconds > tolerance
    if cut_off or (short and not inside):
        of = f" of {promised:.2f} s" if short else ""
        fault = "cut off (truncated)" if cut_off else "cut off (truncated) or damaged"
        notes.append(f"the file is {fault}: only {seconds:.2f} s{of} could be decoded")
    elif len(damaged) > len(inside):
        notes.append(f"the file is cut off or ends in bytes that do not decode, at {seconds:.2f} s")


def _track_tags(container: InputContainer, stream: av.AudioStream) -> dict[str, str]:
    """Ogg keeps all tags on the track. Elsewhere a track's title is not the recording's."""
    ogg = container.format.name == "ogg"
    return {name: text for name, text in stream.metadata.items() if ogg or name == "language"}


def _media(
    container: InputContainer,
    stream: av.AudioStream,
    first: av.AudioFrame,
    size: int,
    found: dict[str, str],
) -> Media:
    codec = stream.codec_context.codec
    name = container.format.name.split(",")[0]
    return Media(
        file_format={"mov": "mp4"}.get(name, name),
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
        return (int.from_bytes(setup[12:14], "big") >> 4 & 31) + 1
    if codec == "alac" and len(setup) >= 18:
        return setup[17]
    return 8 if codec in ("pcm_alaw", "pcm_mulaw") else None


def _chapters(container: InputContainer) -> Iterator[Chapter]:
    for chapter in container.chapters():
        unit = chapter["time_base"] or Fraction(0)
        title = tags.normalize(chapter["metadata"]).get("title", "")
        yield Chapter(chapter["start"] * unit, chapter["end"] * unit, title)
