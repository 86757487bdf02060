"""When a segment or an event happens, from any of the standard's ways of saying so."""

from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from mpeg7audio.description.times import DAY, day_number, parse_duration, parse_time_point
from mpeg7audio.document.tree import (
    Element,
    children,
    find_all,
    name_of,
    quoted,
    text_of,
    type_name,
)

# The elements that are segments wherever they stand. `Segment` may be of any medium.
INTERVAL_TAGS = (
    *("Audio", "Video", "AudioVisual", "Multimedia", "Segment", "InkContent"),
    *("AudioSegment", "VideoSegment", "AudioVisualSegment", "InkSegment"),
    *("AnalyticEditedVideo", "Shot", "CompositionShot", "IntraCompositionShot"),
    *("GlobalTransition", "CompositionTransition", "InternalTransition"),
)
# A still has an instant at most, and a moving region has its time in its locator.
_STILLS = ("Image", "StillRegion", "StillRegion3D", "ImageText", "Mosaic")
# VideoText is a type in the standard, and an element for Opencast.
_MOVING_REGIONS = ("MovingRegion", "EditedMovingRegion", "AudioVisualRegion", "VideoText")
_SEGMENTS = frozenset((*INTERVAL_TAGS, *_STILLS, *_MOVING_REGIONS)) - {"Mosaic"}
# The types of a DescriptionUnit that is a segment. The others hold one.
_SEGMENT_TYPES = frozenset(
    f"{name}Type"
    for name in (_SEGMENTS | {"Mosaic", "MultimediaSegment", "EditedVideo"})
    - {"Audio", "Video", "AudioVisual", "Multimedia", "Image", "InkContent", "AnalyticEditedVideo"}
)

_NOT_SEGMENTS = ("CameraMotionSegmentType", "SummarySegmentType")

POINT_TAGS = ("MediaTimePoint", "MediaRelTimePoint", "MediaRelIncrTimePoint")
_LOCATORS = (
    *("SpatioTemporalLocator", "SpatioTemporalMask"),
    *("VisualSpatioTemporalLocator", "VisualSpatioTemporalMask"),
)
_TIME_HOLDERS = (
    *("MediaTime", "TemporalMask", "AudioMediaTime", "AudioTemporalMask"),
    *POINT_TAGS,
    *_LOCATORS,
)


class Span(NamedTuple):
    """Seconds on the media's clock."""

    start: Fraction
    duration: Fraction | None = None


def is_segment(element: Element) -> bool:
    """Whether an element is a segment, in time or in a picture."""
    name = name_of(element)
    if name == "DescriptionUnit":
        kind = type_name(element)
        # Somebody's own type may extend a segment's.
        is_own = kind.endswith("SegmentType") and not kind.endswith(_NOT_SEGMENTS)
        return is_own or kind in _SEGMENT_TYPES
    if name == "Segment":
        return not type_name(element).endswith(_NOT_SEGMENTS)
    return name in _SEGMENTS


def is_still(segment: Element) -> bool:
    """Whether a segment is a picture or a part of one."""
    return (type_name(segment).removesuffix("Type") or name_of(segment)) in _STILLS


def is_moving_region(segment: Element) -> bool:
    """Whether a segment is a part of the frame, followed over time."""
    return (type_name(segment).removesuffix("Type") or name_of(segment)) in _MOVING_REGIONS


def times_of(segment: Element) -> list[Element]:
    """The elements like MediaTime that make up a segment's time. A still is its own."""
    for child in children(segment, *_TIME_HOLDERS):
        name = name_of(child)
        if name in POINT_TAGS:
            return [segment] if is_still(segment) else []
        if name.endswith("MediaTime"):
            return [child]
        if times := find_all(child, ".//MediaTime") if name in _LOCATORS else children(child):
            return times
    return []


def segment_above(element: Element) -> Element | None:
    """The nearest segment that holds an element."""
    return next((each for each in element.iterancestors() if is_segment(each)), None)


def top_segments(root: Element) -> list[Element]:
    """The segments that are in no other."""
    found = []
    for child in children(root):
        found += [child] if is_segment(child) else top_segments(child)
    return found


class Clock:
    """Resolves the times of one document, each once."""

    def __init__(self) -> None:
        self._spans: dict[Element, Span] = {}
        self._first_day: int | None = None
        self._chain = 0

    def forget(self) -> None:
        """Resolve every time afresh, since one has been changed."""
        self._spans.clear()

    def stated(self, element: Element, origin: Fraction) -> Span | None:
        """The time of a segment or a TimeStamp, counted from `origin`. Raises ValueError."""
        span = self.of_segment(element) if is_segment(element) else self.span(element)
        if span is None:
            return None
        if span.duration is not None and span.duration.numerator < 0:
            raise ValueError("its duration is negative")
        return Span(span.start - origin, span.duration) if origin else span

    def of_segment(self, segment: Element) -> Span | None:
        """A segment's own time, or the hull of its mask. Raises ValueError."""
        times = times_of(segment)
        if not times:
            return None
        if times[0] is segment:
            return Span(self.span(segment).start, Fraction(0))
        if len(times) == 1 and name_of(times[0]).endswith("MediaTime"):
            return self.span(times[0])
        spans = list(map(self.span, times))
        start = min(span.start for span in spans)
        return Span(start, max(at + (length or 0) for at, length in spans) - start)

    def span(self, time: Element) -> Span:
        """The meaning of an element like MediaTime. Raises ValueError."""
        if time not in self._spans:
            # Times that are relative to themselves then count from zero.
            self._spans[time] = Span(Fraction(0))
            try:
                span = self._read(time)
            finally:
                del self._spans[time]
            self._spans[time] = span
        return self._spans[time]

    def _read(self, time: Element) -> Span:
        start, duration = Fraction(0), None
        for part in children(time):
            name, text = name_of(part), text_of(part)
            if name == "MediaTimePoint":
                start = parse_time_point(text)
                if days := self._days(text):
                    start += days * DAY
            elif name == "MediaRelTimePoint":
                start = self._base(part) + parse_duration(text)
            elif name == "MediaRelIncrTimePoint":
                start = self._base(part) + _counted(part)
            elif name == "MediaDuration":
                duration = parse_duration(text)
            elif name == "MediaIncrDuration":
                duration = _counted(part)
        return Span(start, duration)

    def _days(self, text: str) -> int:
        """Dates count from the first that the document gives."""
        day = None if text.startswith("T") else day_number(text)
        if day is None:
            return 0
        self._first_day = self._first_day or day
        return day - self._first_day

    def _base(self, point: Element) -> Fraction:
        """The start of what mediaTimeBase names, or else of the outermost segment."""
        if self._chain > 32:
            raise ValueError("its mediaTimeBase leads through too many other times")
        self._chain += 1
        try:
            holder = _inheriting(point, "mediaTimeBase")
            base = None if holder is None else follow(holder, holder.get("mediaTimeBase"))
            if base is not None and name_of(base).endswith("TimePoint"):
                base = base.getparent()
            if base is not None and name_of(base) == "MediaTime":
                return self.span(base).start
            if base is None or not is_segment(base):
                segments = [each for each in point.iterancestors() if is_segment(each)]
                base = segments[-1] if segments else point
            return (self.of_segment(base) or Span(Fraction(0))).start
        finally:
            self._chain -= 1


def follow(element: Element, path: str) -> Element | None:
    """The element that one of the standard's simple XPaths names, or that holds its attribute."""
    steps = path.strip().split("/")
    if not steps[0]:
        element, steps = element.getroottree().getroot(), steps[2:]
    for step in steps:
        name, _, position = step.removesuffix("]").rpartition(":")[2].partition("[")
        if step == "..":
            element = element.getparent()
        elif step != "." and not step.startswith(("@", "attribute::")):
            try:
                named = children(element, name)
                element = next(islice(named, int(position or 1) - 1, None), None)
            except ValueError:
                return None
        if element is None:
            return None
    return element


def _inheriting(element: Element, attribute: str) -> Element | None:
    return next((e for e in (element, *element.iterancestors()) if attribute in e.attrib), None)


def _counted(element: Element) -> Fraction:
    holder, text = _inheriting(element, "mediaTimeUnit"), text_of(element).strip()
    if holder is None:
        raise ValueError(
            f"{name_of(element)} counts units, but no mediaTimeUnit says how long one is"
        )
    if len(text) > 20 or not text.removeprefix("-").removeprefix("+").isdecimal():
        raise ValueError(f"{quoted(text)} is not a count of time units")
    unit = parse_duration(holder.get("mediaTimeUnit"))
    if unit <= 0:
        raise ValueError(f"the mediaTimeUnit {quoted(holder.get('mediaTimeUnit'))} has no length")
    return int(text) * unit
