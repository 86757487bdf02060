"""A tree of segments. Each element, new or carried, is made to say what its segment says."""

from dataclasses import replace
from fractions import Fraction

from mpeg7audio.description.description import Description, Segment, Silence
from mpeg7audio.description.origin import Origin
from mpeg7audio.description.series import Series
from mpeg7audio.document.reading.annotations import silence_marks
from mpeg7audio.document.timing import Span, is_still
from mpeg7audio.document.tree import Element, children, name_of
from mpeg7audio.document.writing.annotations import write_annotations
from mpeg7audio.document.writing.creation import write_creation
from mpeg7audio.document.writing.decompositions import (
    BY_SOURCE,
    STILL,
    Divider,
    Division,
    Placed,
    add_part,
    medium_of,
)
from mpeg7audio.document.writing.draft import Draft, InvalidOutputError
from mpeg7audio.document.writing.editing import add, put_attribute, remove
from mpeg7audio.document.writing.events import write_events
from mpeg7audio.document.writing.media import write_media
from mpeg7audio.document.writing.series import SeriesWriter
from mpeg7audio.document.writing.silences import Silences
from mpeg7audio.document.writing.times import Times


class SegmentWriter:
    """Writes the segments of one document. Call `write` for the whole, and then `finish`."""

    def __init__(self, draft: Draft, times: Times, jobs: int | None) -> None:
        self.draft, self.times, self.jobs = draft, times, jobs
        self.divisions: list[Division] = []
        self.silences: list[tuple[Element, Silence]] = []

    def write(self, placed: Placed, parent_start: Fraction) -> None:
        """Write a segment and all that is below it."""
        placed = placed._replace(segment=_without_track_series(placed))
        segment, element, carried = placed
        # The names of the children that it came with, so that a plain segment takes little time.
        present = set(map(name_of, children(element))) if carried else set()
        if segment.id != element.get("id"):
            put_attribute(element, "id", segment.id or None)
        if segment.media or present & {"MediaInformation", "MediaLocator"}:
            write_media(element, segment.media)
        if segment.creation or "CreationInformation" in present:
            write_creation(element, segment.creation)
        if segment.annotations or "TextAnnotation" in present:
            write_annotations(self.draft.sources, element, carried, segment.annotations)
        span = Span(segment.start, segment.duration)
        if carried or is_still(element):
            self.times.expect(element, span, parent_start)
        elif segment.is_timed or span != Span(parent_start):
            self.times.write(add(element, "MediaTime"), span)
        self._write_tools(placed)
        had_parts = any(name.endswith("Decomposition") for name in present)
        if segment.segments or had_parts or isinstance(segment, Description):
            divider = Divider(self.draft, placed)
            for part in divider.parts():
                self.write(part, segment.start)
            self.divisions += divider.divisions

    def _write_tools(self, placed: Placed) -> None:
        segment, element, carried = placed
        home = _Sound(element)
        mark = segment.origin.number if segment.origin else None
        if segment.descriptors or (carried and mark in carried.source.held):
            SeriesWriter(self.draft, self.times, segment, carried, home, self.jobs).write()
        if segment.events or (carried and mark in carried.source.events):
            write_events(self.draft, self.times, segment, carried, home)
        marks = silence_marks(element) if carried else []
        if segment.silence:
            self.silences.append((element if marks else home(), segment.silence))
        else:
            for each in marks:
                remove(each)

    def finish(self) -> None:
        """Settle what depends on other segments."""
        self.draft.sources.settle_ids(self.draft.root)
        moved = self.times.settle()
        for division in self.divisions:
            element = division.element
            assert element is not None
            if division.changed or (moved and moved & {element.getparent(), *element}):
                division.state_coverage()
        if self.silences:
            silences = Silences(self.draft.root)
            for element, silence in self.silences:
                silences.write(element, silence)


class _Sound:
    """Gives the element for a segment's new audio tools: itself, or a sound track made for them."""

    def __init__(self, segment: Element) -> None:
        self.segment = segment
        self.element: Element | None = None

    def __call__(self) -> Element:
        if self.element is None:
            medium = medium_of(self.segment)
            if medium in ("Video", STILL):
                raise InvalidOutputError(
                    "a segment of video or picture alone cannot hold audio tools"
                )
            is_audio = medium == "Audio"
            self.element = self.segment if is_audio else add_part(add(self.segment, BY_SOURCE))
        return self.element


def _without_track_series(placed: Placed) -> Segment:
    """A segment that was given its sound track's series, with any changes passed to the track."""
    segment, _, carried = placed
    if carried is None or segment.origin is None:
        return segment
    track = carried.source.tracks.get(segment.origin.number)
    if track is None:
        return segment
    parts = list(segment.segments)
    for index, part in enumerate(parts):
        if part.origin != Origin(carried.source, track.mark):
            continue
        series = {
            key: each
            for key, each in part.descriptors.items()
            if key in segment.descriptors or key not in track.digests
        }
        for key, each in segment.descriptors.items():
            if key not in track.digests or not _is_as_read(each, track.digests[key]):
                series[key] = each
        parts[index] = replace(part, descriptors=series)
        return replace(segment, descriptors={}, segments=tuple(parts))
    return segment


def _is_as_read(series: Series, digest: int) -> bool:
    if series.origin is None:
        return False
    stored = series.origin.source.series[series.origin.number]
    return (series.start, series.attributes, series.digest()) == (
        stored.start,
        stored.attributes,
        digest,
    )
