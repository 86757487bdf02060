"""AudioDescriptor and AudioDescriptionScheme elements as series."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.kinds import (
    SCALAR_MEASURE,
    VECTOR_MEASURE,
    Kind,
    is_measure_name,
    measure_kind,
)
from mpeg7audio.description.meters import METER, METER_PARTS, is_meter
from mpeg7audio.description.series import FIELDS, Series
from mpeg7audio.description.times import format_duration, parse_duration
from mpeg7audio.document.deferring import fetch, is_deferred
from mpeg7audio.document.dialects.descriptors import (
    CONTAINER_BY_TYPE,
    HIGHEST_OCTAVE,
    IN_HERTZ,
    WRITTEN_TWICE,
    described,
    is_doubled,
)
from mpeg7audio.document.dialects.shapes import (
    DEFAULT_HOP,
    IMPOSSIBLE_EDGES,
    Shape,
    check_bands,
    edges_of,
    fields_of,
    series_shape,
)
from mpeg7audio.document.numbers import parse_numbers
from mpeg7audio.document.tree import (
    PLAIN_FIELDS,
    Document,
    Element,
    attributes_of,
    children,
    count_in,
    field_axes,
    name_of,
    number_in,
    text_at,
    text_of,
    type_name,
)

Attributes = dict[str, str | float]

KEPT = "kept as XML"

# A basis is rearranged, and only the values of the others show some producers' habits.
_NEEDED_AT_ONCE = ("basis", "fundamental", "upper_limit_of_harmonicity")
_FIELD_NAMES = {tag: name for name, tag in FIELDS.items()}
_TEXT_ATTRIBUTES = {
    "octaveResolution",
    "channels",
    "IsOriginalMono",
    "BroadcastReady",
    "corners",
    "unit",
}


@dataclass
class Found:
    """A series, and the elements that hold it. `StoredSeries` explains most fields."""

    series: Series
    elements: list[Element]
    # Its arrays hold the document's numbers in the document's order.
    as_written: bool = True
    alone: bool = False
    chunks: tuple[int, ...] = ()
    blocks: int = 1
    # Its numbers are still in the file, and its arrays are placeholders.
    is_deferred: bool = False


def read_descriptors(document: Document, tools: Sequence[Element], start: Fraction) -> list[Found]:
    """The series in one segment's descriptors and schemes. What cannot be read becomes a fault."""
    found: list[Found] = []
    for tool in tools:
        earlier = list(found)
        for new in _read_tool(document, tool, start):
            # Each timbre scheme repeats the parts that it has in common with the others.
            twins = (each for each in earlier if each.series == new.series)
            if new.series.kind.family == "timbre" and (same := next(twins, None)):
                same.elements.extend(new.elements)
            else:
                found.append(new)
    return found


def not_read(document: Document, element: Element, cause: str) -> None:
    """Note that an element has no place in the description's fields."""
    document.fault(element, "kept", cause, KEPT)


def _read_tool(document: Document, tool: Element, start: Fraction) -> list[Found]:
    name = type_name(tool)
    parts = list(described(tool)) or list(_own_measure(tool))
    if not parts and name != "ErrorEventType":
        not_read(document, tool, f"{name or 'a descriptor with no type'} is not read")
    model = text_at(tool, "SoundModelRef")
    shared: Attributes = {"SoundModelRef": model} if model else {}
    if container := CONTAINER_BY_TYPE.get(name):
        shared |= {key: tool.get(key) for key in container.attributes if tool.get(key)}
    if name == "AudioTempoType" and (meter := _meter(tool)):
        shared[METER] = meter
    found = []
    for part, kind in parts:
        try:
            found += _read_part(document, part, kind, start)
        except ValueError as error:
            not_read(document, part, f"{kind.name} cannot be read: {error}")
    for each in found:
        each.alone = len(found) == 1
        if shared:
            each.series = replace(each.series, attributes={**each.series.attributes, **shared})
    return found


def _meter(tool: Element) -> str | None:
    """Such as "3/4". One that the schema does not allow stays in the document, unread."""
    numbers = (count_in(text_at(tool, f"{METER}/{part}")) for part in METER_PARTS)
    meter = "/".join(map(str, numbers))
    return meter if is_meter(meter) else None


def _own_measure(tool: Element) -> Iterator[tuple[Element, Kind]]:
    xml_type, name = type_name(tool), tool.get("name", "")
    if xml_type in (SCALAR_MEASURE, VECTOR_MEASURE) and is_measure_name(name):
        yield tool, measure_kind(name, tool.get("unit", ""), vector=xml_type == VECTOR_MEASURE)


def read_attributes(element: Element) -> Attributes:
    """A descriptor's attributes, as numbers where they are one."""
    attributes: Attributes = {}
    for name, text in attributes_of(element).items():
        if name not in ("id", "name"):
            number = None if name in _TEXT_ATTRIBUTES else number_in(element, name)
            attributes[name] = text if number is None else number
    return attributes


def _read_part(document: Document, element: Element, kind: Kind, start: Fraction) -> list[Found]:
    if kind.shape == "histogram":
        states = " ".join(text_of(ref).strip() for ref in children(element, "StateRef"))
        text = " ".join(map(text_of, children(element, "RelativeFrequency")))
        attributes = {**read_attributes(element), "StateRef": states}
        histogram = Series(kind.name, {"raw": parse_numbers(text)}, None, attributes, start=start)
        return [Found(histogram, [element])]
    found: list[Found] = []
    for data in children(element):
        name = name_of(data)
        if name in ("Scalar", "Vector"):
            found.append(_read_single_value(document, data, kind, start))
        elif name.startswith("SeriesOf") and fields_of(data):
            found += _read_series(document, data, kind, start)
    if not found:
        raise ValueError("it holds no data")
    return [_in_standard_units(document, element, each) for each in found]


def _read_single_value(document: Document, data: Element, kind: Kind, start: Fraction) -> Found:
    values = _numbers(document, data)
    is_scalar = name_of(data) == "Scalar" or kind.shape == "scalar"
    if not len(values) or (is_scalar and len(values) > 1):
        raise ValueError(f"{name_of(data)} holds {len(values)} values")
    attributes = _with_bands(document, data.getparent(), kind, len(values))
    shape = {"scalar": (), "vector": (-1,), "matrix": (-1, 1)}[kind.shape]
    return Found(
        Series(kind.name, {"raw": values.reshape(shape)}, None, attributes, start=start), [data]
    )


def _with_bands(document: Document, element: Element, kind: Kind, bands: int) -> Attributes:
    fitting = check_bands(document, element, kind, bands)
    attributes = read_attributes(element)
    if fitting:
        return attributes
    edges = edges_of(element, kind)
    if kind.bands == "envelope":
        # Without a resolution a series has no band edges, which is better than wrong ones.
        attributes.pop("octaveResolution", None)
        if edges is None:
            document.fault(element, "band-edges", IMPOSSIBLE_EDGES, "left the bands unknown")
        return attributes
    if edges is None:
        raise ValueError(IMPOSSIBLE_EDGES)
    # Flatness bands are always quarter octaves, and producers drop those that pass Nyquist.
    high = edges[0] * 2 ** min(bands / 4, 100)
    document.fault(
        element, "band-count", "the bands are counted from loEdge", f"hiEdge is {high:g}"
    )
    return {**attributes, "hiEdge": high}


def _read_series(document: Document, data: Element, kind: Kind, start: Fraction) -> list[Found]:
    shape = series_shape(document, data, kind)
    if shape is None:
        raise ValueError("its counts do not fit its data")
    lists = fields_of(data)
    if shape.transposed or kind.name in _NEEDED_AT_ONCE:
        for each in lists:
            fetch(document, each)
    fields = {_FIELD_NAMES[name_of(each)]: _values(document, each, shape, kind) for each in lists}
    if len(fields) < len(lists):
        raise ValueError("it has a field twice")
    if kind.shape == "matrix":
        attributes = _with_bands(document, data.getparent(), kind, shape.rows)
        as_written = list(fields) == ["raw"] and shape.blocks == 1 and not shape.transposed
        return [
            Found(
                Series(kind.name, {"raw": basis}, None, attributes, start=start),
                [data],
                as_written=as_written,
                blocks=shape.blocks,
            )
            for basis in next(iter(fields.values()))
        ]
    attributes = _with_bands(document, data.getparent(), kind, shape.width)
    hop = parse_duration(data.get("hopSize", DEFAULT_HOP))
    if hop <= 0:
        raise ValueError("its hopSize is not longer than zero")
    if is_doubled(document, data, kind):
        document.fault(data, "series-duration", WRITTEN_TWICE, "halved the hop")
        hop /= 2
        # Only the series beside it show this habit, and an edit may take them away.
        data.set("hopSize", format_duration(hop))
    series = Series(
        kind.name,
        fields,
        hop=hop,
        attributes=attributes,
        scaling=shape.scaling,
        samples=shape.samples if shape.scaling else None,
        start=start,
    )
    deferred = any(is_deferred(document, each) for each in lists)
    return [Found(series, [data], as_written=not shape.transposed, is_deferred=deferred)]


def _numbers(document: Document, element: Element) -> Array:
    numbers = document.numbers(element)
    if numbers.unreadable:
        raise ValueError(f"{numbers.unreadable.word!r} is not a number")
    assert numbers.values is not None
    with np.errstate(over="ignore"):
        return numbers.values.astype(np.float32, copy=False)


def _values(document: Document, field: Element, shape: Shape, kind: Kind) -> Array:
    values = _numbers(document, field)
    axes = field_axes(field)
    blocks = [shape.blocks] if kind.shape == "matrix" else []
    if shape.transposed and axes == 1:
        return values.reshape(*blocks, shape.width, shape.rows).swapaxes(-1, -2).copy()
    # Producers do not always choose the right series for vectors of one number.
    if kind.shape == "scalar" and shape.width == 1:
        axes = 0
    elif kind.shape != "scalar" and name_of(field) not in PLAIN_FIELDS:
        axes = max(axes, 1)
    return values.reshape(*blocks, shape.rows, *[shape.width] * axes)


def _in_standard_units(document: Document, element: Element, found: Found) -> Found:
    series = found.series
    if series.name != "upper_limit_of_harmonicity" or list(series.fields) != ["raw"]:
        return found
    # Values that would still look like hertz afterwards would be converted at every reading.
    if not HIGHEST_OCTAVE < series.values.min() <= 1000 * 2**HIGHEST_OCTAVE:
        return found
    document.fault(element, "value-range", IN_HERTZ, "converted to octaves")
    in_octaves = replace(series, fields={"raw": np.log2(series.values / 1000)})
    return replace(found, series=in_octaves, as_written=False)
