"""One part of a file, opened by FFmpeg at one audio track. It can open no other file or address."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import av
from av.container import InputContainer

from mpeg7audio.audio.containers.layout import starts_known_format
from mpeg7audio.audio.containers.parts import Part
from mpeg7audio.audio.guarded_file import GuardedFile
from mpeg7audio.errors import InputError, NotMediaError

# Demuxers whose job is to open other files or addresses.
_INDIRECT = {"concat", "dash", "hls", "imf", "rtp", "rtsp", "sap", "sdp", "vobsub", "lavfi"}
_OPTIONS = {
    "format_whitelist": ",".join(sorted(av.formats_available - _INDIRECT)),
    "protocol_whitelist": "none",
}
# Large packets cut the cost of Python for each; FFmpeg would search 32 of them for S/PDIF.
_WAVE_OPTIONS = {"max_size": "131072", "max_probe_packets": "1", "ignore_length": "1"}
# These formats list no tracks at their start, so a late one is found only by reading on.
_UNLISTED_TRACKS = ("mpeg", "flv")
_LONG_SEARCH = {"probesize": str(100 << 20), "analyzeduration": str(3600 * av.time_base)}


@dataclass(frozen=True)
class Demuxed:
    """A part that is open, with the track to read."""

    part: Part
    source: GuardedFile
    container: InputContainer
    stream: av.AudioStream
    # FFmpeg's name for the codec.
    codec: str

    @property
    def form(self) -> str:
        """FFmpeg's first name for the format."""
        return self.container.format.name.split(",")[0]


@contextmanager
def demuxed(path: str, part: Part, track: int) -> Iterator[Demuxed]:
    """Open a part at a track, counted from 1. Raises InputError."""
    with GuardedFile(part.content) as source:
        container = _container(path, part, source, _WAVE_OPTIONS if part.form == "wav" else {})
        if container.format.name in _UNLISTED_TRACKS and len(container.streams.audio) < track:
            container.close()
            container = _container(path, part, source, _LONG_SEARCH)
        with container:
            if part.pid is not None:
                pids = [stream.id for stream in container.streams.audio]
                if part.pid not in pids:
                    raise InputError(path, f"FFmpeg finds no sound with the PID {part.pid}")
                track = pids.index(part.pid) + 1
            stream = _choose_track(path, container, track)
            yield Demuxed(
                part, source, container, stream, stream.codec_context.codec.canonical_name
            )


@contextmanager
def opened_container(path: str, part: Part) -> Iterator[InputContainer]:
    """Open a part only to see its streams. Raises InputError."""
    with GuardedFile(part.content) as source, _container(path, part, source, {}) as container:
        yield container


def _container(
    path: str, part: Part, source: GuardedFile, options: dict[str, str]
) -> InputContainer:
    try:
        return source.container(_OPTIONS | options, part.form)
    except av.FFmpegError as error:
        if part.is_settled or starts_known_format(part.content):
            raise InputError(path, "the header is damaged, or the file is cut off") from error
        raise NotMediaError(path, "is not in a known audio or video format") from error


def _choose_track(path: str, container: InputContainer, track: int) -> av.AudioStream:
    streams = container.streams.audio
    if not streams:
        raise NotMediaError(path, "has no audio track")
    if track > len(streams):
        raise InputError(path, f"has no audio track {track}, only {len(streams)}")
    stream = streams[track - 1]
    if stream.codec_context is None:
        raise InputError(path, "its audio is in a codec that FFmpeg cannot decode")
    if stream.codec_context.name in ("flac", "wavpack", "tta", "ape", "tak"):
        # Otherwise a frame that fails its own checksum is decoded into noise.
        stream.codec_context.options = {"err_detect": "crccheck+explode"}
    for other in container.streams:
        if other is not stream:
            other.discard = av.stream.Discard.all
    return stream
