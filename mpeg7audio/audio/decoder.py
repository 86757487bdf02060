"""Media files as audio streams, through FFmpeg. Only the named file is ever read."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import BinaryIO

import av
from av.container import InputContainer

from mpeg7audio.audio import facts, tags
from mpeg7audio.audio.chains import OggChain
from mpeg7audio.audio.frames import blocks_of
from mpeg7audio.audio.guarded_file import GuardedFile
from mpeg7audio.audio.layout import (
    Layout,
    declares_mpeg_frames,
    inspect_layout,
    is_partial_mp3_frame,
)
from mpeg7audio.audio.sound_digest import SoundDigest
from mpeg7audio.audio.stream import AudioStream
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
        with open(path, "rb", buffering=0) as file, GuardedFile(file, status.st_size) as source:
            yield from _open(path, file, source, track, resample)
    except av.FFmpegError as error:
        raise InputError(path, f"cannot decode: {error.strerror}") from error
    except OSError as error:
        raise InputError(path, error) from error


def _open(
    path: str, file: BinaryIO, source: GuardedFile, track: int | None, resample: int | None
) -> Iterator[AudioStream]:
    head = file.read(256)
    if _PLAYLIST.match(head):
        raise NotMediaError(path, "is a playlist, not audio; describe the files that it lists")
    layout = inspect_layout(file, source.size)
    counted = declares_mpeg_frames(file)
    options = _OPTIONS | (_WAVE_OPTIONS if head[8:12] == b"WAVE" else {})
    notes = []
    if layout.overruns:
        options["ignore_length"] = "1"
        notes.append("the audio runs on past the size in the WAV header; all of it is described")
    try:
        # Able to seek, FFmpeg would first walk all the audio that overruns in search of chunks.
        container = source.container(options, seekable=not layout.overruns, form=_form_of(head))
    except av.FFmpegError as error:
        if layout != Layout() or head[4:8] == b"ftyp" or head[:4] in (b"RIFF", b"fLaC", b"OggS"):
            raise InputError(path, "the header is damaged, or the file is cut off") from error
        raise NotMediaError(path, "is not in a known audio or video format") from error
    with container:
        stream = _choose_track(path, container, track)
        seconds = facts.declared_seconds(container, stream)
        if layout.overruns:
            seconds = 8 * source.size / stream.bit_rate if stream.bit_rate else None
        guessed = container.format.name in ("aac", "ac3", "eac3", "dts", "amr") or (
            container.format.name == "mp3" and not counted
        )
        promised = None if guessed or layout.ignore_duration else seconds
        digest = SoundDigest(stream.codec_context.codec)
        frames = _decode(source, stream, digest, notes, cut_off=layout.cut_off, promised=promised)
        first = next(frames, None)
        if first is None:
            raise InputError(path, "holds no samples that decode" if notes else "holds no samples")
        rate = resample or first.sample_rate
        found = facts.tags_of(container, stream)
        yield AudioStream(
            name=path,
            rate=rate,
            channels=first.layout.nb_channels,
            blocks=blocks_of(chain([first], frames), rate, notes),
            media=facts.media_of(container, stream, first, source.size, found),
            expected_seconds=seconds,
            creation=tags.creation_of(found, os.path.basename(path)),
            chapters=tuple(facts.chapters_of(container)),
            notes=notes,
            sound_digest=digest,
        )


def _form_of(head: bytes) -> str | None:
    """The format, where it is plain enough to spare FFmpeg a trial of every other."""
    # A voice recorder's ACT file starts like a WAV of silence.
    is_wave = head[:4] == b"RIFF" and head[8:12] == b"WAVE" and any(head[44:])
    return "wav" if is_wave else None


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


def _decode(
    source: GuardedFile,
    stream: av.AudioStream,
    digest: SoundDigest,
    notes: list[str],
    *,
    cut_off: bool,
    promised: float | None,
) -> Iterator[av.AudioFrame]:
    """Every frame that decodes. What does not is stepped over and noted."""
    seconds = 0.0
    damaged: list[float] = []
    container, decoder = stream.container, stream.codec_context
    assert isinstance(container, InputContainer)
    last = None
    ogg = OggChain(source, stream, _OPTIONS) if container.format.name == "ogg" else None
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
                rate = frame.sample_rate if ogg else decoder.sample_rate
                frame.sample_rate = rate
                seconds += frame.samples / rate
                last = packet, frame
                yield frame
    except (av.FFmpegError, IndexError):
        # PyAV raises IndexError for a stream that first appears in the middle of a file.
        cut_off = True
    source.raise_failure()
    if ogg and ogg.start:
        # The stated length is the last link's count of samples over the first link's rate.
        promised = None
    if last and container.format.name == "mp3":
        packet, frame = last
        cut_off |= is_partial_mp3_frame(bytes(packet), frame.samples, frame.sample_rate)
    # FLAC states its exact length, and FFmpeg drops a damaged frame of it without a word.
    tolerance = 1e-4 if container.format.name == "flac" else LENGTH_TOLERANCE
    if promised is not None and promised - seconds <= tolerance:
        promised = None
    notes.extend(_losses(seconds, damaged, cut_off=cut_off, unmet=promised))


def _losses(
    seconds: float, damaged: list[float], *, cut_off: bool, unmet: float | None
) -> Iterator[str]:
    """Notes on what is missing from the `seconds` that decoded.

    `damaged` has the time of each bad packet, and `unmet` is a stated length that was not reached.
    """
    # The packets at a cut are part of that fault, and not one of their own.
    end = seconds - LENGTH_TOLERANCE if cut_off else seconds
    inside = [time for time in damaged if time < end]
    if inside:
        yield (
            f"the file is damaged: {len(inside)} packets did not decode and are left out, "
            f"the first at {inside[0]:.2f} s"
        )
    if cut_off or (unmet and not inside):
        of = f" of {unmet:.2f} s" if unmet else ""
        fault = "cut off (truncated)" if cut_off else "cut off (truncated) or damaged"
        yield f"the file is {fault}: only {seconds:.2f} s{of} could be decoded"
    elif len(damaged) > len(inside):
        yield f"the file is cut off or ends in bytes that do not decode, at {seconds:.2f} s"
