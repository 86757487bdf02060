"""Media files as audio streams. Only the named file is ever read, and its own cue sheet."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain

import av

from mpeg7audio.audio import facts
from mpeg7audio.audio.containers.layout import layout_of
from mpeg7audio.audio.containers.parts import LayoutError
from mpeg7audio.audio.frames import blocks_of
from mpeg7audio.audio.metadata.gathering import metadata_of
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
            with Track(path, layout_of(content), track or 1) as reading:
                yield _stream(reading, content, resample, tag_encoding)
    except LayoutError as error:
        raise InputError(path, str(error)) from error
    except av.FFmpegError as error:
        raise InputError(path, f"cannot decode: {error.strerror}") from error
    except OSError as error:
        raise InputError(path, error) from error


def _stream(track: Track, file: Splice, resample: int | None, encoding: str | None) -> AudioStream:
    opened = track.opened
    # The first frame may lie in a later part, and this one is closed by then.
    metadata = metadata_of(track.path, file, track.layout, opened, encoding)
    media = facts.media_of(opened, file.size)
    tracks = track.count
    seconds = facts.expected_seconds(opened, track.layout)
    frames = track.frames()
    first = next(frames, None)
    if first is None:
        error = EmptyTrackError(track.path, "holds no samples")
        error.tracks = tracks
        raise error
    track.notes += metadata.notes
    track.chapters += metadata.chapters
    media = replace(media, time_reference=metadata.time_reference, identifier=metadata.identifier)
    rate = resample or first.sample_rate
    return AudioStream(
        name=track.path,
        rate=rate,
        channels=first.layout.nb_channels,
        blocks=blocks_of(chain([first], frames), rate, track.notes),
        media=facts.with_frame(media, first, track.digest.first_bytes),
        expected_seconds=seconds,
        creation=metadata.creation,
        speakers=facts.speakers_of(first),
        tracks=tracks,
        track_creation=metadata.track_creation,
        chapters=track.chapters,
        notes=track.notes,
        damage=track.damage,
        sound_digest=track.digest,
    )
