"""Segments and faults in the signal as coloured lanes on the time axis."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import cycle, groupby
from typing import NamedTuple

import numpy as np

from mpeg7audio.description.description import Segment
from mpeg7audio.plots.axes import Axis, names_axis
from mpeg7audio.plots.panels import (
    FAULT_COLOURS,
    LABEL_COLOURS,
    SILENCE_COLOUR,
    Box,
    Panel,
    shortened,
)

MOST_LANES = 10
MOST_BOXES = 4000
LABEL_LENGTH = 40
LANE_HEIGHT = 0.2
LANE_LETTERS = 70
STACKED_ROWS = 3
# Segments that overlap by less than this many seconds count as adjacent.
OVERLAP = 0.05

# The key of the lane of faults, which has no depth in the tree of segments.
_FAULTS = (-1, "faults")


class Span(NamedTuple):
    """A named stretch of time, in seconds."""

    start: float
    end: float
    text: str


# A depth in the tree and a division's name, with the spans that share one row.
Lane = tuple[tuple[int, str], list[Span]]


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


def _lanes(parent: Segment, depth: int = 0) -> Iterator[tuple[tuple[int, str], Span]]:
    for event in parent.events:
        end = event.start + (event.duration or 0)
        yield _FAULTS, Span(float(event.start), float(end), event.error_class)
    for segment in parent.segments:
        lane = segment.criteria or ("silence" if segment.silence else f"level {depth + 1}")
        end = segment.start if segment.end is None else segment.end
        yield (depth, lane), Span(float(segment.start), float(end), segment_name(segment))
        yield from _lanes(segment, depth + 1)


def _merged(spans: list[Span], time: Axis, cells: int) -> list[Span]:
    """Too many spans to tell apart, as runs of cells that each take the name of one of them."""
    names, width = np.full(cells, None), (time.high - time.low) / cells
    for start, end, text in sorted(spans, key=lambda span: span.end - span.start):
        first = min(int(time.share(start) * cells), cells - 1)
        names[first : max(round(time.share(end) * cells), first + 1)] = text
    runs = (list(run) for _, run in groupby(range(cells), names.__getitem__))
    return [
        Span(time.low + run[0] * width, time.low + (run[-1] + 1) * width, names[run[0]])
        for run in runs
        if names[run[0]] is not None
    ]


def _stacked(spans: list[Span]) -> list[list[Span]]:
    """Rows in which no span hides another, as far as a few rows allow."""
    stack: list[list[Span]] = [[]]
    for span in sorted(spans):
        free = [row for row in stack if not row or row[-1].end <= span.start + OVERLAP]
        if free:
            free[0].append(span)
        elif len(stack) < STACKED_ROWS:
            stack.append([span])
        else:
            stack[-1].append(span)
    return stack


def _colours(lanes: list[Lane]) -> dict[str, str]:
    texts = {span.text for _, spans in lanes for span in spans}
    faults = {span.text for key, spans in lanes if key == _FAULTS for span in spans}
    return {
        **dict(zip(sorted(texts - faults - {"silence"}), cycle(LABEL_COLOURS))),
        **dict(zip(sorted(faults), cycle(FAULT_COLOURS))),
        **dict.fromkeys(texts & {"silence"}, SILENCE_COLOUR),
    }


def segment_panel(description: Segment, time: Axis) -> Panel | None:
    """A lane for each way in which the recording is divided, and one for faults."""
    found = defaultdict(list)
    for key, span in _lanes(description):
        found[key].append(span._replace(text=shortened(span.text, LABEL_LENGTH)))
    every: list[Lane] = []
    for key, spans in found.items():
        if key == _FAULTS:
            every.append((key, spans))
        # Parts without any time, such as the objects in a picture, have no place on the axis.
        elif any(span.end > time.low for span in spans):
            every += [(key, row) for row in _stacked(spans)]
    if not every:
        return None
    lanes = every[:MOST_LANES][::-1]
    colours, most = _colours(lanes), MOST_BOXES // len(lanes)
    boxes = tuple(
        Box(start, end, row + 0.08, row + 0.92, colours[text], text)
        for row, (_, spans) in enumerate(lanes)
        for start, end, text in (spans if len(spans) <= most else _merged(spans, time, most))
    )
    # A legend helps where a box is too narrow for its name, if every name has a colour of its own.
    letter = (time.high - time.low) / LANE_LETTERS
    cramped = any(box.right - box.left < len(box.text) * letter for box in boxes)
    keyed = cramped and len(set(colours.values())) == len(colours)
    heading = "Segments"
    if len(every) > MOST_LANES:
        heading += f": {MOST_LANES} of {len(every)} lanes"
    return Panel(
        heading,
        time,
        names_axis("", [shortened(name, 13) for (_, name), _ in lanes]),
        boxes=boxes,
        legend=tuple((text, colour) for text, colour in colours.items() if text and keyed),
        timed=True,
        height=LANE_HEIGHT * len(lanes),
    )
