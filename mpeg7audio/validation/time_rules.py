"""Content rules for dates, times and the nesting of segments."""

import re
from calendar import monthrange
from collections.abc import Iterator
from itertools import pairwise

from mpeg7audio.description.times import parse_duration, parse_time_point, time_point_parts
from mpeg7audio.document.dialects.habits import Habit
from mpeg7audio.document.names import CHUNKS
from mpeg7audio.document.timing import INTERVAL_TAGS, Clock, Span, is_segment, segment_above
from mpeg7audio.document.tree import Document, Element, children, name_of, quoted, text_of

# Seconds by which a part may overrun its whole: producers round times, often to video frames.
TIME_TOLERANCE = 0.05

_POINTS = ("MediaTimePoint", "TimePoint", "CreationTime", "LastUpdate", "EffectiveDate")
_OFFSETS = ("MediaRelTimePoint", "RelTimePoint")
_LENGTHS = ("MediaDuration", "Duration")
_COUNTS = ("MediaRelIncrTimePoint", "MediaIncrDuration")
_DATE_ATTRIBUTES = ("date", "dateFrom", "dateTo")
_STEP_ATTRIBUTES = ("hopSize", "mediaTimeUnit", "timeUnit")
_SCHEMA_ALLOWS = "the standard's schema checks only the form"
_NO_DIVISOR = "counts fractions of a second without saying how many make one"
_REMEMBERED = 5000
_ZONE = re.compile(r"([+-]..:..)Z?\Z", re.S)


class Spans:
    """The times of segments and events. It remembers only the latest, which are asked for again."""

    def __init__(self) -> None:
        self._clock = Clock()
        self._known: dict[Element, Span | None] = {}

    def of(self, element: Element) -> Span | None:
        """The time of a segment or a TimeStamp, if it has one that can be read."""
        if element not in self._known:
            if len(self._known) > _REMEMBERED:
                self._known.clear()
                self._clock.forget()
            self._known[element] = self._read(element)
        return self._known[element]

    def _read(self, element: Element) -> Span | None:
        try:
            if is_segment(element):
                return self._clock.of_segment(element)
            return self._clock.span(element)
        except ValueError:
            return None


def check_times(document: Document, spans: Spans) -> None:
    """Run every rule of this module."""
    impossible_times(document)
    for count in document.find_all(*_COUNTS):
        counted_time(document, count)
    for element in document.find_all(*INTERVAL_TAGS, "TimeStamp"):
        outside_parent(document, element, spans)
    for decomposition in document.find_all("TemporalDecomposition"):
        if decomposition.get("criteria") == CHUNKS:
            storage_chunks(document, decomposition, spans)


def impossible_times(document: Document) -> None:
    """Values of the right form that name no time."""
    for element, attribute, text in _times_in(document):
        name = attribute or name_of(element)
        is_point = name in _POINTS or name.startswith("date")
        problem = point_problem(text) if is_point else length_problem(text, name)
        if problem:
            message = f"{name} {quoted(text)} {problem}"
            document.fault(element, "impossible-time", message, attribute=attribute)


def _times_in(document: Document) -> Iterator[tuple[Element, str | None, str]]:
    for element in document.find_all(*_POINTS, *_OFFSETS, *_LENGTHS):
        # A story's loose times use two of these names for other things.
        if name_of(element.getparent()) != "SemanticTimeInterval":
            yield element, None, text_of(element)
    for name in (*_DATE_ATTRIBUTES, *_STEP_ATTRIBUTES):
        for element in document.root.xpath(f"/descendant::*[@{name}]"):
            yield element, name, element.get(name)


def _without_zone(text: str) -> tuple[str, str]:
    zone = _ZONE.search(text)
    return (text[: zone.start()], zone[1]) if zone else (text, "")


def _days_in(year: int, month: int) -> int:
    # The calendar repeats every 400 years, and Python's lacks year 0 and those before it.
    return monthrange(2000 + year % 400, month)[1]


def point_problem(text: str) -> str | None:
    """What makes a date or time impossible. A wrong form is left to the schema."""
    text, zone = _without_zone(text)
    try:
        year, month, day, hour, minute, second, count, per_second = time_point_parts(text)
    except ValueError:
        return None
    if year is None and hour is None:
        return f"has neither a date nor a time; {_SCHEMA_ALLOWS}"
    if month == 0:
        return Habit.MONTH_ZERO.noted("has month 00")
    if month and month > 12:
        return f"has month {month}"
    if month and day is not None and not 1 <= day <= _days_in(year or 0, month):
        return f"has day {day:02}, which that month lacks"
    # Only a calendar date can have a leap second.
    last_second = 59 if year is None else 60
    for unit, value, last in (
        ("hour", hour, 23),
        ("minute", minute, 59),
        ("second", second, last_second),
    ):
        if value is not None and value > last:
            problem = f"has {unit} {value}; the last is {last}"
            if unit == "second" and year is None:
                return Habit.HUNDREDTHS.noted(problem)
            return problem
    if zone[1:3] > "14" or zone[4:] > "59":
        return f"has the time zone {zone}"
    if count and per_second and count >= per_second:
        return f"counts {count} fractions of a second that has only {per_second}"
    try:
        parse_time_point(text)
    except ValueError:
        return _NO_DIVISOR
    return "divides a second into 0 fractions" if per_second == 0 else None


def length_problem(text: str, name: str) -> str | None:
    """What makes a duration, an offset or a step impossible."""
    text = _without_zone(text)[0]
    try:
        length = parse_duration(text)
    except ValueError:
        return _NO_DIVISOR if _lacks_only_a_divisor(text) else None
    if not any(unit in text for unit in "DHMSN"):
        return f"gives no length; {_SCHEMA_ALLOWS}"
    if name in _STEP_ATTRIBUTES and length <= 0:
        return "must be longer than zero"
    return "is negative" if length < 0 and name in _LENGTHS else None


def _lacks_only_a_divisor(duration: str) -> bool:
    """Whether an unreadable duration, such as PT5N or PT5N0F, could be read with one."""
    try:
        parse_duration(re.sub(r"N(0{1,20}F)?\s*\Z", "N1F", duration))
    except ValueError:
        return False
    return True


def counted_time(document: Document, count: Element) -> None:
    """A count of time units needs a unit, and a length cannot be negative."""
    name = name_of(count)
    if not count.xpath("boolean(ancestor-or-self::*/@mediaTimeUnit)"):
        message = f"{name} counts units, but no mediaTimeUnit says how long one is"
        document.fault(count, "impossible-time", message)
    elif name == "MediaIncrDuration" and document.numbers(count).low < 0:
        document.fault(count, "impossible-time", f"{name} is negative")


def outside_parent(document: Document, element: Element, spans: Spans) -> None:
    """A part of a segment, or an event in it, lies within its time."""
    part, parent, whole = spans.of(element), element, None
    while part and not whole and (parent := segment_above(parent)) is not None:
        whole = spans.of(parent)
    if not part or not whole:
        return
    start, first = float(part.start), float(whole.start)
    end = start + float(part.duration or 0)
    subject = "the event" if name_of(element) == "TimeStamp" else name_of(element)
    if start < first - TIME_TOLERANCE:
        message = f"{subject} starts at {start:.6g} s, before its parent does at {first:.6g} s"
    elif whole.duration is not None and end > first + whole.duration + TIME_TOLERANCE:
        last = first + whole.duration
        message = f"{subject} ends at {end:.6g} s, after its parent does at {last:.6g} s"
        if whole.duration == 0:
            message = Habit.EMPTY_PARENT.noted(message)
    else:
        return
    document.fault(element, "segment-outside-parent", message)


def storage_chunks(document: Document, decomposition: Element, spans: Spans) -> None:
    """The pieces in which we store a long series follow on from each other."""
    pieces = [(piece, spans.of(piece)) for piece in children(decomposition)]
    for (_, earlier), (piece, later) in pairwise(pieces):
        if earlier and later and earlier.start + (earlier.duration or 0) != later.start:
            end = earlier.start + (earlier.duration or 0)
            message = (
                f"this piece of a long series starts at {float(later.start):.6g} s, "
                f"but the one before it ends at {float(end):.6g} s"
            )
            document.fault(piece, "storage-chunks", message)
