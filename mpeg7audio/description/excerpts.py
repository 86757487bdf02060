"""What a description says about a time range.

An element of a series belongs to the range in which it starts, so consecutive ranges share none
and lose none. Segments and events are clipped to the range.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TypeVar

import numpy as np

from mpeg7audio.description.arrays import Array, rows
from mpeg7audio.description.contents import NO_CONTENTS, Note, Word
from mpeg7audio.description.description import ErrorEvent, Segment
from mpeg7audio.description.origin import Origin, SourceXml
from mpeg7audio.description.series import Scaling, Series
from mpeg7audio.description.time_range import TimeRange

Tree = TypeVar("Tree", bound=Segment)
Timed = TypeVar("Timed", Segment, ErrorEvent)
Told = TypeVar("Told", Word, Note)

# Gives some elements of the named field of a series.
Rows = Callable[[Series, str, range], Array]


def own_rows(series: Series, field: str, elements: range) -> Array:
    """A view, which costs no memory even of a spooled series."""
    return series.fields[field][elements.start : elements.stop]


def copied_rows(series: Series, field: str, elements: range) -> Array:
    """A copy, which does not keep the whole series alive."""
    return np.array(rows(series.fields[field], elements.start, elements.stop))


def series_within(series: Series, time_range: TimeRange, take: Rows = own_rows) -> Series | None:
    """The elements of a series over time that start in the range, if any do."""
    assert series.hop is not None
    first = _samples_before(series, time_range.start)
    stop = _samples_before(series, time_range.end)
    kept: list[Scaling] = []
    element = sample = first_element = first_sample = 0
    for ratio, count in series.scaling or (Scaling(1, series.elements),):
        begin, end = (min(max(-((sample - each) // ratio), 0), count) for each in (first, stop))
        if begin < end:
            if not kept:
                first_element, first_sample = element + begin, sample + begin * ratio
            kept.append(Scaling(ratio, end - begin))
        element, sample = element + count, sample + count * ratio
    if not kept:
        return None
    elements = range(first_element, first_element + sum(run.elements for run in kept))
    return replace(
        series,
        fields={name: take(series, name, elements) for name in series.fields},
        start=series.start + first_sample * series.hop,
        scaling=tuple(kept) if series.scaling else (),
        samples=stop - first_sample if series.scaling else None,
        origin=None,
    )


def _samples_before(series: Series, time: Fraction | None) -> int:
    assert series.hop is not None
    if time is None:
        return series.total_samples
    return min(max(math.ceil((time - series.start) / series.hop), 0), series.total_samples)


def clipped_to(items: Iterable[Timed], time_range: TimeRange) -> Iterator[Timed]:
    """Those events, or segments with no series or parts, that meet the range."""
    for item in items:
        end = item.start + (item.duration or 0)
        if time_range.meets(item.start, end):
            start, duration = time_range.clipped(item.start, None if item.duration is None else end)
            yield replace(item, start=start, duration=duration, origin=None)


def reach(segment: Segment) -> Fraction:
    """The latest time that a segment, or anything in it, says something about."""
    every_series = segment.descriptors.values()
    ends = [segment.start + (segment.duration or 0), *map(reach, segment.segments)]
    ends += [event.start + (event.duration or 0) for event in segment.events]
    ends += [each.start + each.total_samples * (each.hop or 0) for each in every_series]
    told: list[Word | Note] = [*segment.lattice, *segment.melody]
    return max(ends + [each.start + (each.duration or 0) for each in told if each.start])


class _Shortlist:
    """Finds the few of many stretches that may meet a range, without a look at each."""

    def __init__(self, starts: Sequence[Fraction], ends: Sequence[Fraction]) -> None:
        self._starts, self._ends = np.array(starts, float), np.array(ends, float)

    def near(self, time_range: TimeRange) -> list[int]:
        end = math.inf if time_range.end is None else float(time_range.end)
        is_near = (self._starts <= end) & (self._ends >= float(time_range.start))
        places: list[int] = np.flatnonzero(is_near).tolist()
        return places


class Cutter:
    """Cuts any number of ranges out of one tree of segments. They carry none of its XML."""

    def __init__(self, whole: Segment, take: Rows = copied_rows) -> None:
        self._take = take
        # These are keyed by the identity of a segment, which `_whole` keeps alive.
        self._whole = whole
        self._reaches = {id(segment): reach(segment) for segment in whole.walk()}
        self._shortlists = {
            id(segment): self._shortlist(segment)
            for segment in whole.walk()
            if segment.segments or segment.events
        }

    def _shortlist(self, segment: Segment) -> tuple[_Shortlist, _Shortlist]:
        parts, events = segment.segments, segment.events
        event_ends = [each.start + (each.duration or 0) for each in events]
        return (
            _Shortlist([each.start for each in parts], [self._reaches[id(each)] for each in parts]),
            _Shortlist([each.start for each in events], event_ends),
        )

    def cut(self, segment: Tree, time_range: TimeRange) -> Tree:
        """The whole, or one of its segments, as far as it lies in the range."""
        start, duration = time_range.clipped(segment.start, segment.end)
        parts: list[Segment] = []
        events: list[ErrorEvent] = []
        if shortlists := self._shortlists.get(id(segment)):
            parts = [segment.segments[place] for place in shortlists[0].near(time_range)]
            events = [segment.events[place] for place in shortlists[1].near(time_range)]
        parts = [each for each in parts if time_range.meets(each.start, self._reaches[id(each)])]
        return replace(
            segment,
            start=start,
            duration=duration,
            descriptors=dict(self._descriptors(segment, time_range, start)),
            annotations=tuple(replace(each, origin=None) for each in segment.annotations),
            segments=tuple(self.cut(each, time_range) for each in parts),
            events=tuple(clipped_to(events, time_range)),
            origin=_origin_without_xml(segment, time_range),
        )

    def _descriptors(
        self, segment: Segment, time_range: TimeRange, start: Fraction
    ) -> Iterator[tuple[str, Series]]:
        end = self._reaches[id(segment)] if segment.end is None else segment.end
        is_whole = time_range.clipped(segment.start, end) == (segment.start, end - segment.start)
        for key, series in segment.descriptors.items():
            if series.hop is not None:
                if part := series_within(series, time_range, self._take):
                    yield key, part
            # One value for all of a segment is not true of a part. A projection needs its basis.
            elif is_whole or series.name == "basis":
                yield key, replace(series, start=start, origin=None)


def _origin_without_xml(segment: Segment, time_range: TimeRange) -> Origin | None:
    """An origin that only gives the segment's words, notes, identifiers and rights."""
    if segment.origin is None:
        return None
    source, number = segment.origin.source, segment.origin.number
    if not any(number in each for each in (source.contents, source.identifiers, source.rights)):
        return None
    contents = source.contents.get(number, NO_CONTENTS)
    lattice, melody = _told_in(contents.lattice, time_range), _told_in(contents.melody, time_range)
    own = SourceXml(
        source.edition,
        contents={number: contents._replace(lattice=lattice, melody=melody)},
        identifiers={number: source.identifiers.get(number, [])},
        rights={number: source.rights.get(number, [])},
    )
    return Origin(own, number)


def _told_in(items: tuple[Told, ...], time_range: TimeRange) -> tuple[Told, ...]:
    return tuple(each for each in items if each.start is None or time_range.holds(each.start))
