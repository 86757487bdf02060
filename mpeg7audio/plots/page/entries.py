"""Every segment and fault, as the data that `scripts/entries.js` lists and draws in lanes."""

from collections.abc import Iterator
from typing import Any

from mpeg7audio.description.description import ErrorEvent, Segment
from mpeg7audio.plots.fields import field_texts, shown_metadata
from mpeg7audio.plots.lanes import (
    FaultLane,
    SegmentLane,
    confidence_of,
    own_comment,
    segment_name,
    span_of,
)
from mpeg7audio.plots.segment_panels import colours_of, stacking
from mpeg7audio.plots.wording import capitalised, in_full

# Finer than one sample.
TIME_DECIMALS = 6


class Texts:
    """Each text once. Entries refer to theirs by number, since thousands share a few."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def number(self, text: str) -> int:
        """Its place in `listed`."""
        return self._numbers.setdefault(text, len(self._numbers))

    def listed(self) -> list[str]:
        """All of them, as they are to be shown."""
        return [in_full(text) for text in self._numbers]


def entries_data(faults: list[FaultLane], divisions: list[SegmentLane]) -> dict[str, Any]:
    """An entry is a list of its start, its end, name, details, row in the lane and audio track."""
    texts = Texts()
    lanes = [_fault_lane(lane, texts) for lane in faults]
    lanes += [_segment_lane(lane, texts) for lane in divisions]
    listed = texts.listed()
    labels = {listed[entry[2]] for lane in lanes[len(faults) :] for entry in lane["entries"]}
    colours = colours_of(labels, (in_full(capitalised(lane.name)) for lane in faults))
    palette = Texts()
    return {
        "lanes": lanes,
        "texts": listed,
        "textColours": [palette.number(colours.get(text, "")) for text in listed],
        "colours": palette.listed(),
    }


def _fault_lane(lane: FaultLane, texts: Texts) -> dict[str, Any]:
    name = capitalised(lane.name)
    entries = []
    for event in lane.events:
        start, end = map(_rounded, span_of(event))
        entries.append((start, end, texts.number(name), texts.number(_about(event)), 0, lane.track))
    unlisted = lane.unlisted and lane.unlisted._asdict()
    return {"name": in_full(name), "isFaults": True, "unlisted": unlisted, "entries": entries}


def _about(event: ErrorEvent) -> str:
    relevance = f"relevance {event.relevance}" if event.relevance else ""
    channel = f"channel {event.channel}" if event.channel else ""
    return ", ".join(filter(None, [channel, relevance, own_comment(event)]))


def _segment_lane(lane: SegmentLane, texts: Texts) -> dict[str, Any]:
    times = [span_of(each) for each in lane.segments]
    rows = stacking([(start or 0, end or start or 0) for start, end in times])
    entries = []
    for segment, span, row, track in zip(lane.segments, times, rows, lane.tracks, strict=True):
        name = segment_name(segment)
        details = texts.number(" · ".join(_details(segment, name)))
        entries.append((*map(_rounded, span), texts.number(name), details, row, track))
    return {"name": in_full(capitalised(lane.name)), "isFaults": False, "entries": entries}


def _details(segment: Segment, name: str) -> Iterator[str]:
    """All that is said of a segment besides its name."""
    yield from (note.text for note in segment.annotations if note.text != name)
    for _, field, text in shown_metadata(segment):
        if text != name:
            yield ": ".join(field_texts(field, text))
    confidence = confidence_of(segment)
    if confidence is not None and confidence != 1:
        yield f"confidence {confidence:.2f}"


def _rounded(time: float | None) -> float | None:
    return None if time is None else round(time, TIME_DECIMALS)
