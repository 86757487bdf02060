"""Media files as audio streams. Only the named file is ever read, and its own cue sheet."""

import io
import os
import re
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from fractions import Fraction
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
from mpeg7audio.audio.stream import AudioStream, second_within, without_first
from mpeg7audio.audio.tracks import Track
from mpeg7audio.description.arrays import Array
from mpeg7audio.errors import EmptyTrackError, InputError, NotMediaError

# So small a file is read at once, in place of the twenty steps that its structure takes.
SMALL_BYTES = 1 << 17

_PLAYLIST = re.compile(
    rb"\W{0,4}(EXTM3U|ffconcat|playlist\]|ASX|smil|v=0\s)|(?s:.{0,200})<(MPD|playlist)\b", re.I
)


@contextmanager
def open_file(
    path: str,
    track: int | None,
    resample: int | None,
    tag_encoding: str | None = None,
    *,
    content: Splice | None = None,
    from_second: int = 0,
) -> Iterator[AudioStream]:
    """Decode one audio track, counted from 1. Raises InputError, here or while reading.

    If the file's `content` is given, `path` is only a name.
    """
    try:
        with ExitStack() as stack:
            sheet = b""
            if content is None:
                content, sheet = stack.enter_context(_content_at(path)), cue_sheet_bytes(path)
            _refuse_other_kinds(path, content)
            layout = layout_of(content)
            if track in (None, 1) and (samples := plain_samples(layout)):
                view = PlayerView("wav", content, samples.rate)
                metadata = metadata_of(path, content, layout, view, tag_encoding, sheet)
                stream = _plain_stream(path, samples, layout, content.size, resample, from_second)
            else:
                reading = stack.enter_context(Track(path, layout, track or 1))
                # The first frame may lie in a later part, and this one is closed by then.
                view = PlayerView.of(reading.opened, layout, tag_encoding)
                metadata = metadata_of(path, content, layout, view, tag_encoding, sheet)
                stream = _decoded_stream(reading, content.size, resample, from_second)
            yield _with_metadata(stream, metadata)
    except LayoutError as error:
        raise InputError(path, str(error)) from error
    except av.FFmpegError as error:
        raise InputError(path, f"cannot decode: {error.strerror}") from error
    except OSError as error:
        raise InputError(path, error) from error


@contextmanager
def _content_at(path: str) -> Iterator[Splice]:
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise InputError(path, "is not a regular file")
    with open(path, "rb", buffering=0) as file:
        content = Splice(file, range(status.st_size))
        if content.size <= SMALL_BYTES:
            content = Splice(io.BytesIO(content.read()), range(content.size))
        yield content


def _refuse_other_kinds(path: str, content: Splice) -> None:
    if not content.size:
        raise NotMediaError(path, "the file is empty")
    if _PLAYLIST.match(content.at(0, 256)):
        raise NotMediaError(path, "is a playlist, not audio; describe the files that it lists")


def _plain_stream(
    path: str, samples: PlainSamples, layout: Layout, size: int, resample: int | None, second: int
) -> AudioStream:
    digest, rate = SoundDigest(is_lossless=True), resample or samples.rate
    seconds = float(layout.parts[0].seconds or 0)
    second = second_within(second, seconds)
    blocks = plain_blocks(samples, second, digest)
    return AudioStream(
        name=path,
        rate=rate,
        channels=samples.channels,
        blocks=blocks if rate == samples.rate else resampled(blocks, samples.rate, rate),
        media=plain_media(samples, size),
        expected_seconds=seconds,
        start=Fraction(second),
        notes=list(layout.notes),
        sound_digest=digest,
    )


def _decoded_stream(track: Track, size: int, resample: int | None, second: int) -> AudioStream:
    media = facts.media_of(track.opened, size)
    seconds = facts.expected_seconds(track.opened, track.layout)
    second = second_within(second, seconds or 0)
    place = track.move_before(second)
    frames = track.frames()
    first = next(frames, None)
    if first is None:
        error = EmptyTrackError(track.path, "holds no samples")
        error.tracks = track.count
        raise error
    rate, frames = resample or first.sample_rate, chain([first], frames)
    if place:
        blocks = _blocks_from(second, place, frames, (first.sample_rate, rate), track.notes)
    else:
        blocks = blocks_of(frames, rate, track.notes)
    return AudioStream(
        name=track.path,
        rate=rate,
        channels=first.layout.nb_channels,
        blocks=blocks,
        media=facts.with_frame(media, first, track.digest.first_bytes),
        expected_seconds=seconds,
        start=Fraction(second if place else 0),
        speakers=facts.speakers_of(first),
        tracks=track.count,
        chapters=track.chapters,
        notes=track.notes,
        damage=track.damage,
        sound_digest=track.digest,
    )


def _blocks_from(
    second: int,
    place: Fraction,
    frames: Iterator[av.AudioFrame],
    rates: tuple[int, int],
    notes: list[str],
) -> Iterator[Array]:
    """Of frames that start at `place`. Only at a whole second do both rates have a sample."""
    own_rate, rate = rates
    done = round(place * own_rate)
    blocks = without_first(blocks_of(frames, own_rate, notes, done), second * own_rate - done)
    return blocks if rate == own_rate else resampled(blocks, own_rate, rate)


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
