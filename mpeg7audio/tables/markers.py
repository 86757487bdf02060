"""Segments, chapters, silences and faults as Audacity labels or as WebVTT."""

import html
from collections.abc import Iterable, Iterator
from typing import BinaryIO, NamedTuple

from mpeg7audio.description.contents_as_segments import with_contents
from mpeg7audio.description.description import Description, Segment
from mpeg7audio.description.tracks import TRACKS
from mpeg7audio.tables.formats import Format, Origin
from mpeg7audio.text import printable


class Marker(NamedTuple):
    """A stretch or a point, in seconds."""

    start: float
    end: float
    text: str


def markers(description: Description) -> list[Marker]:
    """Everything in a description that has a time, in order."""
    return sorted(_markers(with_contents(description), ""), key=lambda marker: marker[:2])


def _markers(segment: Segment, prefix: str) -> Iterator[Marker]:
    for event in (each for each in segment.events if each.is_timed):
        text = f"{prefix}{event.comment or event.error_class} (channel {event.channel})"
        yield Marker(float(event.start), float(event.start + (event.duration or 0)), text)
    for part in segment.segments:
        if part.criteria == TRACKS:
            yield from _markers(part, f"{(part.id or 'track').replace('-', ' ')}: ")
            continue
        # A segment that only groups others is no place of its own.
        if ((text := _text(part)) or not part.segments) and part.is_timed:
            end = part.start if part.end is None else part.end
            yield Marker(float(part.start), float(end), prefix + text)
        yield from _markers(part, prefix)


def _text(segment: Segment) -> str:
    title = segment.creation and segment.creation.title
    texts = [title, *(note.text for note in segment.annotations), segment.silence and "silence"]
    return "\n".join(dict.fromkeys(text for text in texts if text))


def _lines(text: str) -> list[str]:
    return [printable(" ".join(line.split())) for line in text.splitlines() if line.strip()]


def label_line(marker: Marker) -> bytes:
    """The start, the end and the text, with tabs between."""
    return f"{marker.start:.6f}\t{marker.end:.6f}\t{' '.join(_lines(marker.text))}\n".encode()


def _caption(marker: Marker) -> bytes:
    first = max(round(1000 * marker.start), 0)
    # A caption must last, and its text is markup in which an empty line ends it.
    times = map(_clock, (first, max(round(1000 * marker.end), first + 1)))
    lines = (html.escape(line, quote=False) for line in _lines(marker.text))
    return "\n".join(["", " --> ".join(times), *lines, ""]).encode()


def _clock(milliseconds: int) -> str:
    minutes, rest = divmod(milliseconds, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest / 1000:06.3f}"


def _pieces(origin: Origin, description: Description) -> list[Marker]:
    return markers(description)


def _write_labels(found: Iterable[Marker], stream: BinaryIO) -> None:
    stream.writelines(map(label_line, found))


def _write_captions(found: Iterable[Marker], stream: BinaryIO) -> None:
    stream.write(b"WEBVTT\n")
    stream.writelines(map(_caption, found))


LABELS = Format(_pieces, _write_labels)
WEBVTT = Format(_pieces, _write_captions)
