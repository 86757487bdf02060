"""A labelled sound, which is a whole recording or a stretch of one."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

from mpeg7audio.analysis.framing import WINDOW
from mpeg7audio.description.description import Description
from mpeg7audio.description.series import Series

# The class that is learned from the time between labelled stretches.
BACKGROUND = "background"


class Span(NamedTuple):
    """Seconds in a recording. Without an end, it runs to the recording's."""

    start: Fraction
    end: Fraction | None

    def __str__(self) -> str:
        end = "the end" if self.end is None else f"{float(self.end):g} s"
        return f"{float(self.start):g} s to {end}"


@dataclass(frozen=True)
class Example:
    """One sound and its class, with its place in an evaluation if a table gives one."""

    # Whatever the Describer knows it by, and what messages call it. Stretches of one recording
    # have the same name.
    source: Any
    name: str
    label: str
    # Audio can be described again in other ways, and a description cannot.
    is_audio: bool
    fold: str | None = None
    split: str | None = None
    # A speaker or the like, whose sounds must not be both trained and tested on.
    group: str | None = None
    span: Span | None = None
    # False for the time between stretches.
    is_labelled: bool = True


def frame_offset(hop: Fraction) -> Fraction:
    """A frame stands for the hop in the middle of its window, which begins this much later."""
    return max(WINDOW - hop, Fraction(0)) / 2


def cut_out(description: Description, example: Example) -> Description:
    """The description with only an example's frames. One that lies outside has no series."""
    if example.span is None:
        return description
    parts = {
        name: part
        for name, series in description.descriptors.items()
        if (part := _within(series, example.span, at_least_one=example.is_labelled))
    }
    start, end = example.span
    ends = [each for each in (end, description.end) if each is not None]
    duration = max(min(ends) - start, Fraction(0)) if ends else None
    return replace(
        description, start=start, duration=duration, descriptors=parts, segments=(), events=()
    )


def _within(series: Series, span: Span, *, at_least_one: bool) -> Series | None:
    if not series.hop or series.step != series.hop:
        return None
    origin = series.start + frame_offset(series.hop)
    first = round((span.start - origin) / series.hop)
    stop = series.elements if span.end is None else round((span.end - origin) / series.hop)
    # A recording's first and last frames also stand for the rest of their windows.
    if at_least_one and stop >= -1 and (first - series.elements) * series.hop < WINDOW:
        first = min(max(first, 0), series.elements - 1)
        stop = max(stop, first + 1)
    first, stop = max(first, 0), min(stop, series.elements)
    if first >= stop:
        return None
    fields = {name: values[first:stop] for name, values in series.fields.items()}
    return Series(
        series.name, fields, series.hop, series.attributes, start=series.start + first * series.hop
    )
