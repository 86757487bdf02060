"""Content rules for descriptors: counts, bands, ranges, and lengths against durations."""

import math
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from mpeg7audio.description.arrays import Array, blocks
from mpeg7audio.description.bands import Bands
from mpeg7audio.description.kinds import Kind
from mpeg7audio.description.times import parse_duration
from mpeg7audio.description.tracks import TRACKS
from mpeg7audio.document.dialects.descriptors import (
    DESCRIPTOR_TAGS,
    HIGHEST_OCTAVE,
    HOLDER_TAGS,
    IN_HERTZ,
    WRITTEN_TWICE,
    described,
    is_doubled,
)
from mpeg7audio.document.dialects.habits import Habit
from mpeg7audio.document.dialects.shapes import (
    DEFAULT_HOP,
    IMPOSSIBLE_EDGES,
    Shape,
    check_bands,
    edges_of,
    fields_of,
    resolution_of,
    series_shape,
)
from mpeg7audio.document.timing import is_segment, segment_above
from mpeg7audio.document.tree import (
    SERIES_TAGS,
    Document,
    Element,
    children,
    name_of,
    number_in,
    quoted,
)
from mpeg7audio.errors import UsageError
from mpeg7audio.validation.matrices import covariance_problem
from mpeg7audio.validation.time_rules import TIME_TOLERANCE, Spans

# How far rounding may carry a value past a limit, or a mean past an extreme, as a share of it.
ROUNDING = 1e-4

_SPREADS = ("Variance", "VarianceSummed", "MaxSqDist", "Weight")
_SAMPLES = ("Scalar", "Vector", "Raw", "Min", "Max", "Mean", "Random", "First", "Last")
_WITHIN_EXTREMES = ("Mean", "Random", "First", "Last")
_STATED_LIMITS = {
    "waveform": ("minRange", "maxRange"),
    "fundamental": ("loLimit", "hiLimit"),
    "tempo": ("loLimit", "hiLimit"),
}


@dataclass(frozen=True, slots=True)
class Measured:
    """A series whose shape is known, and the segment that it describes."""

    series: Element
    kind: Kind | None
    shape: Shape
    segment: Element | None


def check_counts(document: Document) -> list[Measured]:
    """Settle the shape of every series. This comes before the schema check, as it may mend it."""
    kinds = _kinds(document)
    measured = []
    for series in document.find_all(*SERIES_TAGS):
        descriptor = series.getparent()
        kind = kinds.get(descriptor)
        if shape := series_shape(document, series, kind):
            measured.append(Measured(series, kind, shape, segment_above(series)))
            if kind:
                bands = shape.rows if kind.shape == "matrix" else shape.width
                check_bands(document, descriptor, kind, bands)
        elif not fields_of(series) and name_of(descriptor) != "Descriptor":
            document.fault(series, "empty-series", f"{name_of(series)} holds no data")
    for descriptor, kind in kinds.items():
        for vector in children(descriptor, "Vector"):
            check_bands(document, descriptor, kind, document.numbers(vector).count)
    return measured


def check_descriptors(document: Document, measured: list[Measured], spans: Spans) -> None:
    """Run the other rules of this module."""
    kinds = _kinds(document)
    for descriptor, kind in kinds.items():
        band_edges(document, descriptor, kind)
        limit_order(document, descriptor, kind)
        for value in children(descriptor, "Scalar", "Vector"):
            value_range(document, value, descriptor, kind)
    for series in document.find_all(*SERIES_TAGS):
        for field in fields_of(series):
            value_range(document, field, series.getparent(), kinds.get(series.getparent()))
    for each in measured:
        min_mean_max(document, each)
        scaled_fields(document, each)
        series_duration(document, each, spans)
    basis_projection(document, measured)


def _kinds(document: Document) -> dict[Element, Kind]:
    holders = document.find_all(*HOLDER_TAGS, "SpectrumBasis")
    return {part: kind for holder in holders for part, kind in described(holder)}


def unreadable_numbers(document: Document) -> None:
    """The schema's own rule for a series' lists, which were checked in bulk as they were read."""
    for field, numbers in document.lists.items():
        if flaw := numbers.unreadable:
            word = quoted(flaw.word)
            message = f"value {flaw.position} of {name_of(field)}, {word}, is not a number"
            if flaw.occurrences > 1:
                message += f" (nor are {flaw.occurrences - 1} more)"
            if "," in flaw.word:
                message += "; use spaces between numbers and a point in decimals"
            document.fault(field, "invalid-number", message)


def non_finite(document: Document, element: Element) -> None:
    """NaN and INF are legal floats, but no measurement."""
    numbers = document.numbers(element)
    if numbers.non_finite:
        share = (
            f" in {numbers.non_finite} of its {numbers.count} values" if numbers.count > 1 else ""
        )
        message = f"{name_of(element)} holds NaN or an infinity{share}; expected finite numbers"
        document.fault(element, "non-finite", message)


def value_range(document: Document, field: Element, descriptor: Element, kind: Kind | None) -> None:
    """Values that the descriptor's definition, or its own stated limits, rule out."""
    non_finite(document, field)
    name, numbers = name_of(field), document.numbers(field)
    low, high = -math.inf, math.inf
    if name in _SPREADS:
        low = 0
    elif kind and name in _SAMPLES:
        low, high = kind.limits
        if kind.name == "upper_limit_of_harmonicity":
            high = HIGHEST_OCTAVE
    slack = 0 if high == math.inf else ROUNDING
    if numbers.low < low - slack or numbers.high > high + slack:
        found = numbers.low if numbers.low < low - slack else numbers.high
        subject = kind.name.replace("_", " ") if kind and name in _SAMPLES else name
        expected = f"be under {low:g}" if found < low else f"be over {high:g}"
        message = f"{name} holds {found:g}, but {subject} cannot {expected}"
        if high == HIGHEST_OCTAVE and numbers.low > high:
            message += f"; {IN_HERTZ}"
        document.fault(field, "value-range", message)
    elif kind and kind.name in _STATED_LIMITS and name in _SAMPLES:
        _stated_limits(document, field, descriptor, kind)


def _stated_limits(document: Document, field: Element, descriptor: Element, kind: Kind) -> None:
    numbers = document.numbers(field)
    lower, upper = _STATED_LIMITS[kind.name]
    for limit, found in ((lower, numbers.low), (upper, numbers.high)):
        stated = number_in(descriptor, limit)
        # A pitch or tempo of zero means that there is none.
        if stated is None or not found:
            continue
        excess = stated - found if limit == lower else found - stated
        if excess > ROUNDING * max(abs(stated), 1):
            message = f"{name_of(field)} holds {found:g}, which is beyond {limit}={stated:g}"
            document.fault(field, "outside-limits", message)


def limit_order(document: Document, descriptor: Element, kind: Kind) -> None:
    """A lower limit above the upper."""
    if names := _STATED_LIMITS.get(kind.name):
        low, high = (number_in(descriptor, name) for name in names)
        if low is not None and high is not None and low > high:
            message = f"{names[0]} ({low:g}) is above {names[1]} ({high:g})"
            document.fault(descriptor, "value-range", message)


def band_edges(document: Document, descriptor: Element, kind: Kind) -> None:
    """Edges lie on the grid through 1 kHz, a whole number of bands apart."""
    if not kind.bands:
        return
    edges, resolution = edges_of(descriptor, kind), resolution_of(descriptor, kind)
    if edges is None:
        document.fault(descriptor, "band-edges", IMPOSSIBLE_EDGES)
    elif resolution:
        try:
            Bands.on_grid(*edges, Fraction(resolution))
        except UsageError as error:
            message = str(error).replace("lo-edge", "loEdge").replace("hi-edge", "hiEdge")
            document.fault(descriptor, "band-edges", message)


def min_mean_max(document: Document, measured: Measured) -> None:
    """Each summary of a run lies between the run's extremes."""
    fields = {name_of(field): field for field in children(measured.series)}
    pairs = [("Min", name) for name in ("Max", *_WITHIN_EXTREMES)]
    pairs += [(name, "Max") for name in _WITHIN_EXTREMES]
    for lower, upper in pairs:
        if lower not in fields or upper not in fields:
            continue
        low, high = (document.numbers(fields[name]).values for name in (lower, upper))
        assert low is not None
        assert high is not None
        # Only in a basis, whose shape is that of its first field, can they differ in size.
        if len(low) != len(high):
            continue
        count, first = _places_above(low, high)
        if count:
            message = (
                f"{lower} ({low[first]:g}) is above {upper} ({high[first]:g}) in element "
                f"{first // measured.shape.width + 1}"
            )
            if count > 1:
                message += f", and in {count - 1} more places"
            document.fault(fields[upper if lower == "Min" else lower], "min-mean-max", message)


def _places_above(low: Array, high: Array) -> tuple[int, int]:
    """In how many places `low` is above `high`, and the first of them."""
    count = first = passed = 0
    for lows, highs in zip(blocks(low), blocks(high), strict=True):
        with np.errstate(all="ignore"):
            wrong = np.flatnonzero(lows - highs > ROUNDING * np.abs(highs))
        if len(wrong) and not count:
            first = passed + int(wrong[0])
        count, passed = count + len(wrong), passed + len(lows)
    return count, first


def scaled_fields(document: Document, measured: Measured) -> None:
    """Raw goes with unscaled data, and each Covariance must be one."""
    shape = measured.shape
    for field in fields_of(measured.series):
        if name_of(field) == "Raw" and any(run.ratio > 1 for run in shape.scaling):
            message = "Raw holds unscaled samples, but Scaling has a ratio above 1"
            document.fault(field, "raw-scaled", message)
        values = document.numbers(field).values if name_of(field) == "Covariance" else None
        if values is not None and values.size == shape.rows * shape.width**2:
            matrices = values.reshape(shape.rows, shape.width, shape.width)
            if problem := covariance_problem(matrices, definite=False):
                document.fault(field, "covariance", f"Covariance {problem}")


def series_duration(document: Document, measured: Measured, spans: Spans) -> None:
    """A series spans its segment, less an incomplete window or run at the end."""
    series, kind, shape = measured.series, measured.kind, measured.shape
    if kind and is_doubled(document, series, kind):
        document.fault(series, "series-duration", WRITTEN_TWICE)
        return
    span = None if measured.segment is None else spans.of(measured.segment)
    if span is None or span.duration is None or (kind and kind.shape == "matrix"):
        return
    if shape.incomplete:
        return
    try:
        hop = float(parse_duration(series.get("hopSize", DEFAULT_HOP)))
    except ValueError:
        return
    duration, length = float(span.duration), shape.samples * hop
    step = hop * max((run.ratio for run in shape.scaling), default=1)
    message = (
        f"{shape.samples} samples at a hop of {hop:g} s last {length:.6g} s, "
        f"but their segment lasts {duration:.6g} s"
    )
    if length > duration + hop + TIME_TOLERANCE:
        document.fault(series, "series-duration", message)
    elif 0 < length < duration - 3 * step - 4 * TIME_TOLERANCE and not _has_tracks(measured):
        document.fault(series, "series-short", message)


def _has_tracks(measured: Measured) -> bool:
    """A recording lasts as long as its longest track, while its own series are of the first."""
    assert measured.segment is not None
    # Decompositions come last, after what may be very many descriptors.
    for child in reversed(measured.segment):
        if name_of(child) in DESCRIPTOR_TAGS:
            break
        if name_of(child) == "MediaSourceDecomposition" and child.get("criteria") == TRACKS:
            return True
    return False


def basis_projection(document: Document, measured: list[Measured]) -> None:
    """A projection has the frame's norm, and then one value for each function of its basis."""
    functions = defaultdict(list)
    for each in measured:
        if each.kind and each.kind.name == "basis" and each.segment is not None:
            functions[each.segment].append(each.shape.width)
    for each in measured:
        if not each.kind or each.kind.name != "projection":
            continue
        above = (functions.get(e) for e in each.series.iterancestors() if is_segment(e))
        counts, width = next(filter(None, above), None), each.shape.width
        if counts and width - 1 not in counts:
            message = (
                f"the projection has {width} values a frame, but a basis of {counts[0]} functions "
                f"gives {counts[0] + 1}: the norm, and one for each function"
            )
            if width in counts:
                document.fault(
                    each.series, "projection-short", Habit.SHORT_PROJECTION.noted(message)
                )
            else:
                document.fault(each.series, "basis-projection", message)
