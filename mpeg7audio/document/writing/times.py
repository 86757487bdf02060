"""The times of segments and events. One that is right already keeps its notation."""

import math
from fractions import Fraction
from typing import NamedTuple

from mpeg7audio.description.times import DAY, format_duration, format_time_point, parse_duration
from mpeg7audio.document.timing import (
    POINT_TAGS,
    Clock,
    Span,
    is_moving_region,
    is_segment,
    is_still,
    times_of,
)
from mpeg7audio.document.tree import Element, children, find, name_of, set_text, text_of
from mpeg7audio.document.writing.draft import InvalidOutputError
from mpeg7audio.document.writing.editing import add, dissolve, ensure, put


class _Expected(NamedTuple):
    element: Element
    span: Span
    # Where it starts if it does not say.
    default: Fraction
    any_duration: bool = False


class Times:
    """Writes the times of one document.

    `time_code` is that of the recording's first sample, and `start` is the description's.
    """

    def __init__(self, time_code: Fraction, start: Fraction) -> None:
        self.time_code, self.start = time_code, start
        self._clock = Clock()
        self._expected: list[_Expected] = []

    def write(self, time: Element, span: Span) -> None:
        """Fill a new element like MediaTime."""
        point = self._add_point(time, span.start)
        if span.duration is not None:
            add(time, "MediaDuration", format_duration(span.duration))
        # What an offset counts from is known only once the document is whole.
        if name_of(point) == "MediaRelTimePoint":
            self.expect(time, span, span.start)

    def _add_point(self, time: Element, start: Fraction) -> Element:
        # A time point cannot pass the end of a day, but an offset from the whole's start can.
        point = self.time_code + start if self.time_code else start
        if 0 <= math.floor(point) < DAY:
            return add(time, "MediaTimePoint", format_time_point(point))
        return add(time, "MediaRelTimePoint", format_duration(start - self.start))

    def expect(self, element: Element, span: Span, default: Fraction) -> None:
        """Note the time that a carried segment or TimeStamp must have."""
        self._expected.append(_Expected(element, span, default))

    def expect_start(self, element: Element, start: Fraction, default: Fraction) -> None:
        """Like `expect`, for a segment that keeps whatever duration it has."""
        self._expected.append(_Expected(element, Span(start), default, any_duration=True))

    def settle(self) -> set[Element]:
        """Correct every element that says another time than expected, and return those."""
        changed: set[Element] = set()
        # A time may count from one that is corrected after it, which a second pass finds.
        for _ in range(2):
            for element, wanted, default, any_duration in self._expected:
                stated = self._stated(element)
                span = Span(wanted.start, stated.duration) if any_duration and stated else wanted
                if not _says(stated or Span(default), span, element):
                    self._correct(element, stated, span)
                    changed.add(element)
            if not changed:
                break
        return changed

    def _stated(self, element: Element) -> Span | None:
        try:
            return self._clock.stated(element, self.time_code)
        except ValueError:
            return None

    def _correct(self, element: Element, stated: Span | None, span: Span) -> None:
        if is_still(element):
            if span.duration:
                raise InvalidOutputError("a still picture has an instant, but no duration")
            self._move(element, span.start)
            return
        if is_moving_region(element):
            element = _only_time_of(element)
        mask = find(element, "TemporalMask")
        if mask is not None and stated and stated.duration == span.duration:
            shift = span.start - stated.start - self.time_code
            starts = {each: self._clock.span(each).start + shift for each in children(mask)}
            for interval, start in starts.items():
                self._move(interval, start)
            return
        if mask is not None:
            dissolve(mask)
            stated = None
        time = ensure(element, "MediaTime") if is_segment(element) else element
        if stated is None or stated.duration != span.duration:
            put(time, "MediaIncrDuration", None)
            duration = None if span.duration is None else format_duration(span.duration)
            put(time, "MediaDuration", duration)
        if stated is None or stated.start != span.start:
            self._move(time, span.start)
        self._clock.forget()

    def _move(self, time: Element, start: Fraction) -> None:
        for point in children(time, *POINT_TAGS):
            dissolve(point)
        point = self._add_point(time, start)
        self._clock.forget()
        if name_of(point) == "MediaRelTimePoint" and (stated := self._stated(time)):
            offset = parse_duration(text_of(point)) + start - stated.start
            set_text(point, format_duration(offset))
            self._clock.forget()


def _says(stated: Span, wanted: Span, element: Element) -> bool:
    """A still's instant stands for a duration of 0, and for none."""
    if stated == wanted:
        return True
    return stated.start == wanted.start and not wanted.duration and is_still(element)


def _only_time_of(region: Element) -> Element:
    times = times_of(region)
    if len(times) != 1:
        raise InvalidOutputError(
            "the time of a moving region can be changed only if its locator gives exactly one"
        )
    return times[0]
