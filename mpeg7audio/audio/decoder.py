"""Media files as audio streams. Only the named file is ever read, and its own cue sheet."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain

import av

from mpeg7audio.audio import facts
from mpeg7audio.audio.containers.layout import layout_of
from mpeg7audio.audio.containers.parts import Layout, LayoutError, PlainSamples
from mpeg7audio.audio.frames import blocks_of, resampled
from mpeg7audio.audio.metadata.gathering import Metadata, PlayerView, metadata_of
from mpeg7audio.audio.plain_wave import plain_blocks, plain_media, plain_samples
from mpeg7audio.audio.sidecars import cue_sheet_bytes
from mpeg7audio.audio.sound_digest import SoundDigest
from mpeg7audio.audio.splices import Splice
from mpeg7audio.audio.stream import AudioStream
from mpeg7audio.audio.tracks import Track
from mpeg7audio.errors import EmptyTrackError, InputError, NotMediaError

_PLAYLIST = re.compile(
    rb"\W{0,4}(EXTM3U|ffconcat|playlist\]|ASX|smil|v=0\s)|(?s:.{0,200})<(MPD|playlist)\b", re.I
)


@contextmanager
def open_file(
    path: str, track: int | None, resample: int | None, tag_encoding: str | None = None
) -> Iterator[AudioStream]:
    """Decode one audio track, counted from 1. Raises InputError, here or while reading."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise InputError(path, "is not a regular file")
        if not status.st_size:
            raise NotMediaError(path, "the file is empty")
        with open(path, "rb", buffering=0) as file:
            content = Splice(file, range(status.st_size))
            if _PLAYLIST.match(content.at(0, 256)):
                raise NotMediaError(
                    path, "is a playlist, not audio; describe the files that it lists"
                )
            layout = layout_of(content)
            read = partial(metadata_of, path, content, layout)
            read = partial(read, encoding=tag_encoding, sheet=cue_sheet_bytes(path))
            if track in (None, 1) and (samples := plain_samples(layout)):
                metadata = read(PlayerView("wav", content, samples.rate))
                stream = _plain_stream(path, samples, layout, content.size, resample)
                yield _with_metadata(stream, metadata)
                return
            with Track(path, layout, track or 1) as reading:
                # The first frame may lie in a later part, and this one is closed by then.
                metadata = read(PlayerView.of(reading.opened, layout, tag_encoding))
                yield _with_metadata(_decoded_stream(reading, content.size, resample), metadata)
    except LayoutError as error:
        raise InputError(path, str(error)) from error
    except av.FFmpegError as error:
        raise InputError(path, f"cannot decode: {error.strerror}") from error
    except OSError as error:
        raise InputError(path, error) from error


def _plain_stream(
    path: str, samples: PlainSamples, layout: Layout, size: int, resample: int | None
) -> AudioStream:
    digest, rate = SoundDigest(is_lossless=True), resample or samples.rate
    blocks = plain_blocks(samples, 0, digest)
    return AudioStream(
        name=path,
        rate=rate,
        channels=samples.channels,
        blocks=blocks if rate == samples.rate else resampled(blocks, samples.rate, rate),
        media=plain_media(samples, size),
        expected_seconds=float(layout.parts[0].seconds or 0),
        notes=list(layout.notes),
        sound_digest=digest,
    )


def _decoded_stream(track: Track, size: int, resample: int | None) -> AudioStream:
    media = facts.media_of(track.opened, size)
    seconds = facts.expected_seconds(track.opened, track.layout)
    frames = track.frames()
    first = next(frames, None)
    if first is None:
        error = EmptyTrackError(track.path, "holds no samples")
        error.tracks = track.count
        raise error
    rate = resample or first.sample_rate
    return AudioStream(
        name=track.path,
        rate=rate,
        channels=first.layout.nb_channels,
        blocks=blocks_of(chain([first], frames), rate, track.notes),
        media=facts.with_frame(media, first, track.digest.first_bytes),
        expected_seconds=seconds,
        speakers=facts.speakers_of(first),
        tracks=track.count,
        chapters=track.chapters,
        notes=track.notes,
        damage=track.damage,
        sound_digest=track.digest,
    )


def _with_metadata(stream: AudioStream, metadata: Metadata) -> AudioStream:
    stream.notes.extend(metadata.notes)
    stream.chapters.extend(metadata.chapters)
    reference, identifier = metadata.time_reference, metadata.identifier
    if not (reference or identifier or metadata.creation or metadata.track_creation):
        return stream
    return replace(
        stream,
        media=replace(stream.media, time_reference=reference, identifier=identifier),
        creation=metadata.creation,
        track_creation=metadata.track_creation,
    )
