"""A description's segments and faults in lanes: one for each division or kind of fault."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from mpeg7audio.description.description import Description, ErrorEvent, Segment
from mpeg7audio.description.tracks import TRACKS
from mpeg7audio.plots.wording import fault_name

# How `describe` notes that a recording has more faults of a kind than it lists.
_UNLISTED = re.compile(
    r"(?:track (?P<track>\d{1,5}): )?(?:channel \d+|it) has about "
    r"(?P<total>[\d,]{1,20}) (?P<name>.{1,40}?)s; "
    r"only the (?P<listed>[\d,]{1,20}) before (?P<since>\d{1,20}\.\d+) s are listed"
)


class Part(NamedTuple):
    """A segment, its depth in the tree, and the number of its audio track.

    That is 0 for the description's own track, and for what is said of the whole recording.
    """

    segment: Segment
    depth: int
    track: int


class Unlisted(NamedTuple):
    """About `number` more faults lie after `since` seconds, where the description's list ends."""

    since: float
    number: int


class FaultLane(NamedTuple):
    """The faults of one kind."""

    name: str
    events: list[ErrorEvent]
    unlisted: Unlisted | None
    track: int

    def spans(self) -> list[tuple[float, float]]:
        """The start and the end of each one that has a time."""
        times = map(span_of, self.events)
        return [(start, end or start) for start, end in times if start is not None]


class SegmentLane(NamedTuple):
    """The segments of one division."""

    name: str
    segments: list[Segment]
    # For each segment.
    tracks: list[int]


def span_of(part: Segment | ErrorEvent) -> tuple[float | None, float | None]:
    """When a segment or a fault starts and ends, as far as that is known."""
    if not part.is_timed:
        return None, None
    return float(part.start), None if part.duration is None else float(part.start + part.duration)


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


def parts(segment: Segment, depth: int = 0, track: int = 0) -> Iterator[Part]:
    """A segment and all below it, parents first."""
    yield Part(segment, depth, track)
    for child in segment.segments:
        yield from parts(child, depth + 1, track_number(child) or track)


def track_number(segment: Segment) -> int | None:
    """None unless the segment is a further audio track."""
    match = re.fullmatch(r"track-([0-9]{1,5})", segment.id or "")
    return int(match[1]) if match and segment.criteria == TRACKS else None


def track_name(track: int) -> str:
    """Nothing for the description's own."""
    return f"track {track}" if track else ""


def _on_track(name: str, track: int) -> str:
    return f"{name}, {track_name(track)}" if track else name


def fault_lanes(description: Description) -> list[FaultLane]:
    """The rarest kind comes first."""
    found = defaultdict(list)
    for segment, _, track in parts(description):
        for event in segment.events:
            found[_on_track(fault_name(event.error_class), track), track].append(event)
    unlisted = _unlisted(description)
    lanes = (
        FaultLane(name, each, unlisted.get(name), track) for (name, track), each in found.items()
    )
    return sorted(lanes, key=lambda lane: len(lane.events))


def unlisted_note(name: str, total: int, listed: int, since: float) -> str:
    """A note that makes the lane of this name show where its list ends."""
    return f"it has about {total:,} {name}s; only the {listed:,} before {since:.3f} s are listed"


def _unlisted(description: Description) -> dict[str, Unlisted]:
    """For each lane: the earliest end of any channel's list, and what all the channels omit."""
    found: dict[str, Unlisted] = {}
    for match in filter(None, map(_UNLISTED.fullmatch, description.notes)):
        total, listed = (int(f"0{match[each]}".replace(",", "")) for each in ("total", "listed"))
        name, since = _on_track(match["name"], int(match["track"] or 0)), float(match["since"])
        earlier = found.get(name, Unlisted(since, 0))
        found[name] = Unlisted(min(earlier.since, since), earlier.number + total - listed)
    return found


def segment_lanes(description: Description) -> list[SegmentLane]:
    """In the order of the document."""
    found: dict[tuple[int, str], SegmentLane] = {}
    for segment, depth, track in parts(description):
        if depth:
            unnamed = "segments" if depth == 1 else f"level {depth}"
            division = segment.criteria or ("silence" if segment.silence else unnamed)
            name = division if track_number(segment) else _on_track(division, track)
            lane = found.setdefault((depth, name), SegmentLane(name, [], []))
            lane.segments.append(segment)
            lane.tracks.append(track)
    return list(found.values())
