"""A description's segments and faults in lanes: one for each division or kind of fault."""

import re
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from mpeg7audio.description.description import Description, ErrorEvent, Segment
from mpeg7audio.plots.wording import fault_name

# How `describe` notes that a recording has more faults of a kind than it lists.
_UNLISTED = re.compile(
    r"channel \d+ has about (?P<total>[\d,]{1,20}) (?P<name>.{1,40}?)s; "
    r"only the (?P<listed>[\d,]{1,20}) before (?P<since>\d{1,20}\.\d+) s are listed"
)


class Part(NamedTuple):
    """A segment, its depth in the tree, and its audio track if that is not the recording's own."""

    segment: Segment
    depth: int
    track: str


class Unlisted(NamedTuple):
    """About `number` more faults lie after `since` seconds, where the description's list ends."""

    since: float
    number: int


class FaultLane(NamedTuple):
    """The faults of one kind."""

    name: str
    events: list[ErrorEvent]
    unlisted: Unlisted | None = None


class SegmentLane(NamedTuple):
    """The segments of one division."""

    name: str
    segments: list[Segment]


def seconds(time: Fraction | None) -> float | None:
    """A time that may be unknown."""
    return None if time is None else float(time)


def event_span(event: ErrorEvent) -> tuple[float, float]:
    """When a fault starts and ends."""
    return float(event.start), float(event.start + (event.duration or 0))


def own_comment(event: ErrorEvent) -> str:
    """A fault's comment, unless that only repeats its kind."""
    repeats = event.comment in (event.error_class, fault_name(event.error_class))
    return "" if repeats else event.comment


def segment_name(segment: Segment) -> str:
    """What to call a segment: its class, its title, silence, or else whatever is said of it."""
    names = (
        segment.label,
        segment.creation and segment.creation.title,
        segment.silence and "silence",
        *(note.text for note in segment.annotations),
        segment.id,
    )
    return next((name for name in names if name and name.strip()), "")


def confidence_of(segment: Segment) -> float | None:
    """How sure its label, or its silence, is."""
    stated = (note.confidence for note in segment.annotations if note.confidence is not None)
    return next(stated, segment.silence.confidence if segment.silence else None)


def parts(segment: Segment, depth: int = 0, track: str = "") -> Iterator[Part]:
    """A segment and all below it, parents first."""
    yield Part(segment, depth, track)
    tracks = 1
    for child in segment.segments:
        if _is_track(child):
            tracks += 1
            yield from parts(child, depth + 1, f"track {tracks}")
        else:
            yield from parts(child, depth + 1, track)


def _is_track(segment: Segment) -> bool:
    return segment.criteria == "tracks"


def _on_track(name: str, track: str) -> str:
    return f"{name}, {track}" if track else name


def fault_lanes(description: Description) -> list[FaultLane]:
    """The rarest kind comes first."""
    found = defaultdict(list)
    for segment, _, track in parts(description):
        for event in segment.events:
            found[_on_track(fault_name(event.error_class), track)].append(event)
    unlisted = _unlisted(description)
    lanes = (FaultLane(name, events, unlisted.get(name)) for name, events in found.items())
    return sorted(lanes, key=lambda lane: len(lane.events))


def _unlisted(description: Description) -> dict[str, Unlisted]:
    """For each kind: the earliest end of any channel's list, and what all the channels omit."""
    found: dict[str, Unlisted] = {}
    for match in filter(None, map(_UNLISTED.fullmatch, description.notes)):
        total, listed = (int(f"0{match[each]}".replace(",", "")) for each in ("total", "listed"))
        since = float(match["since"])
        earlier = found.get(match["name"], Unlisted(since, 0))
        found[match["name"]] = Unlisted(min(earlier.since, since), earlier.number + total - listed)
    return found


def segment_lanes(description: Description) -> list[SegmentLane]:
    """In the order of the document."""
    found = defaultdict(list)
    for segment, depth, track in parts(description):
        if depth:
            unnamed = "segments" if depth == 1 else f"level {depth}"
            division = segment.criteria or ("silence" if segment.silence else unnamed)
            name = division if _is_track(segment) else _on_track(division, track)
            found[depth, name].append(segment)
    return [SegmentLane(name, segments) for (_, name), segments in found.items()]
