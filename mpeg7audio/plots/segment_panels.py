"""Segments and faults in the signal as coloured lanes on the time axis."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import cycle, groupby
from typing import NamedTuple

import numpy as np

from mpeg7audio.description.description import Description
from mpeg7audio.plots.axes import Axis, names_axis
from mpeg7audio.plots.lanes import (
    fault_lanes,
    segment_lanes,
    segment_name,
    span_of,
)
from mpeg7audio.plots.panels import (
    FAULT_COLOURS,
    LABEL_COLOURS,
    OTHER_FAULT_COLOUR,
    SILENCE_COLOUR,
    UNLISTED_COLOUR,
    Box,
    Panel,
)
from mpeg7audio.plots.wording import shortened

MOST_LANES = 12
MOST_BOXES = 4000
LABEL_LENGTH = 100
LANE_HEIGHT = 0.2
LANE_LETTERS = 70
LANE_NAME_LENGTH = 13
STACKED_ROWS = 3
# Segments that overlap by less than this many seconds count as adjacent.
OVERLAP = 0.05

UNLISTED = "more, not listed"


class Span(NamedTuple):
    """A named stretch of time, in seconds."""

    start: float
    end: float
    text: str


# A lane's name, with the spans that share one row.
LaneRow = tuple[str, list[Span]]


def stacking(times: list[tuple[float, float]]) -> list[int]:
    """A row for each start and end, so that none hides another, as far as a few rows allow."""
    rows = [0] * len(times)
    free_from: list[float] = []
    for at in sorted(range(len(times)), key=times.__getitem__):
        start, end = times[at]
        free = [row for row, time in enumerate(free_from) if time <= start + OVERLAP]
        if not free and len(free_from) < STACKED_ROWS:
            free_from.append(end)
        rows[at] = free[0] if free else len(free_from) - 1
        free_from[rows[at]] = end
    return rows


def colours_of(labels: Iterable[str], faults: Iterable[str]) -> dict[str, str]:
    """A colour for each label and for each kind of fault."""
    labels = set(labels)
    return {
        **dict(zip(sorted(labels - {"silence"}), cycle(LABEL_COLOURS))),
        **{name: _fault_colour(name) for name in sorted(faults)},
        **dict.fromkeys(labels & {"silence"}, SILENCE_COLOUR),
    }


def _fault_colour(name: str) -> str:
    """The same in every description."""
    kind = name.partition(",")[0].lower()
    return FAULT_COLOURS.get(kind, OTHER_FAULT_COLOUR)


def _fault_rows(description: Description, time: Axis) -> Iterator[LaneRow]:
    for lane in fault_lanes(description):
        name = shortened(lane.name, LABEL_LENGTH)
        spans = [Span(*span, name) for span in lane.spans()]
        if lane.unlisted and lane.unlisted.since < time.high:
            spans.insert(0, Span(max(lane.unlisted.since, time.low), time.high, UNLISTED))
        if spans:
            yield name, spans


def _segment_rows(description: Description, time: Axis) -> Iterator[LaneRow]:
    for lane in segment_lanes(description):
        spans = []
        for segment in lane.segments:
            start, end = span_of(segment)
            if start is not None:
                name = shortened(segment_name(segment), LABEL_LENGTH)
                spans.append(Span(start, end or start, name))
        # Parts without any time, such as the objects in a picture, have no place on the axis.
        if any(span.end > time.low for span in spans):
            rows = stacking([(span.start, span.end) for span in spans])
            for row in range(max(rows) + 1):
                yield lane.name, [span for span, at in zip(spans, rows, strict=True) if at == row]


def _merged(spans: list[Span], time: Axis, cells: int) -> list[Span]:
    """Too many spans to tell apart, as runs of cells that each take the rarest of their names."""
    names, width = np.full(cells, None), (time.high - time.low) / cells
    counts = Counter(span.text for span in spans)
    for start, end, text in sorted(spans, key=lambda s: (-counts[s.text], s.end - s.start)):
        first = min(int(time.share(start) * cells), cells - 1)
        names[first : max(round(time.share(end) * cells), first + 1)] = text
    runs = (list(run) for _, run in groupby(range(cells), names.__getitem__))
    return [
        Span(time.low + run[0] * width, time.low + (run[-1] + 1) * width, names[run[0]])
        for run in runs
        if names[run[0]] is not None
    ]


def segment_panel(description: Description, time: Axis) -> Panel | None:
    """A lane for each kind of fault, and for each way in which the recording is divided."""
    faults = list(_fault_rows(description, time))
    every = [*faults, *_segment_rows(description, time)]
    if not every:
        return None
    lanes = every[:MOST_LANES][::-1]
    texts, kinds = {span.text for _, spans in lanes for span in spans}, dict(faults).keys()
    colours = colours_of(texts - kinds - {UNLISTED}, texts & kinds)
    colours |= dict.fromkeys(texts & {UNLISTED}, UNLISTED_COLOUR)
    most = MOST_BOXES // len(lanes)
    boxes = tuple(
        Box(start, end, row + 0.08, row + 0.92, colours[text], text)
        for row, (_, spans) in enumerate(lanes)
        for start, end, text in (spans if len(spans) <= most else _merged(spans, time, most))
    )
    # A legend helps where a box is too narrow for its name, if every label has a colour of its own.
    letter = (time.high - time.low) / LANE_LETTERS
    cramped = any(box.right - box.left < len(box.text) * letter for box in boxes)
    keyed = cramped and len(texts - kinds) <= len(LABEL_COLOURS)
    heading = "Segments"
    if len(every) > MOST_LANES:
        heading += f": {MOST_LANES} of {len(every)} lanes"
    return Panel(
        heading,
        time,
        names_axis("", [shortened(name, LANE_NAME_LENGTH) for name, _ in lanes]),
        boxes=boxes,
        legend=tuple((text, colour) for text, colour in colours.items() if text and keyed),
        timed=True,
        height=LANE_HEIGHT * len(lanes),
    )
