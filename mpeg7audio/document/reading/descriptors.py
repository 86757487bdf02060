"""AudioDescriptor and AudioDescriptionScheme elements as series."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.kinds import Kind
from mpeg7audio.description.series import FIELDS, Series
from mpeg7audio.description.times import parse_duration
from mpeg7audio.document.dialects.shapes import (
    DEFAULT_HOP,
    IMPOSSIBLE_EDGES,
    Shape,
    check_bands,
    edges_of,
    fields_of,
    number_in,
    series_shape,
)
from mpeg7audio.document.dialects.spelling import (
    CONTAINER_BY_TYPE,
    HIGHEST_OCTAVE,
    IN_HERTZ,
    WRITTEN_TWICE,
    described,
    is_doubled,
)
from mpeg7audio.document.numbers import parse_numbers
from mpeg7audio.document.tree import (
    Document,
    Element,
    children,
    field_axes,
    name_of,
    text_of,
    type_name,
)

Attributes = dict[str, str | float]

_FIELD_NAMES = {tag: name for name, tag in FIELDS.items()}
_TEXT_ATTRIBUTES = {"octaveResolution", "channels", "IsOriginalMono", "BroadcastReady", "corners"}


def read_descriptors(
    document: Document, elements: Sequence[Element], start: Fraction
) -> Iterator[Series]:
    """The series in one segment's descriptors and schemes. What cannot be read becomes a fault."""
    # Each timbre scheme repeats the parts that it has in common with the others.
    timbre: list[Series] = []
    for element in elements:
        name = type_name(element)
        parts = list(described(element))
        if not parts:
            skip(document, element, f"{name or 'a descriptor with no type'} is not read")
        model = element.findtext("{*}SoundModelRef")
        shared: Attributes = {"SoundModelRef": model.strip()} if model else {}
        if container := CONTAINER_BY_TYPE.get(name):
            shared |= {key: element.get(key) for key in container.attributes if element.get(key)}
        for part, kind in parts:
            try:
                found = _read_part(document, part, kind, start)
            except ValueError as error:
                skip(document, part, f"{kind.name} cannot be read: {error}")
                continue
            for series in found:
                series = replace(series, attributes={**series.attributes, **shared})
                if kind.family != "timbre":
                    yield _in_standard_units(document, part, series)
                elif series not in timbre:
                    timbre.append(series)
                    yield series


def skip(document: Document, element: Element, cause: str) -> None:
    """Note that an element is left out of the description."""
    document.fault(element, "skipped", cause, f"skipped {name_of(element)}")


def _attributes(element: Element) -> Attributes:
    attributes: Attributes = {}
    for name, text in element.items():
        if not name.startswith("{") and name != "id":
            number = None if name in _TEXT_ATTRIBUTES else number_in(element, name)
            attributes[name] = text if number is None else number
    return attributes


def _read_part(document: Document, element: Element, kind: Kind, start: Fraction) -> list[Series]:
    if kind.shape == "histogram":
        states = " ".join(text_of(ref).strip() for ref in element.iterfind("{*}StateRef"))
        text = " ".join(map(text_of, element.iterfind("{*}RelativeFrequency")))
        attributes = {**_attributes(element), "StateRef": states}
        return [Series(kind.name, {"raw": parse_numbers(text)}, None, attributes)]
    found: list[Series] = []
    for data in children(element):
        name = name_of(data)
        if name in ("Scalar", "Vector"):
            values = parse_numbers(text_of(data))
            if not len(values) or (name == "Scalar" and len(values) > 1):
                raise ValueError(f"{name} holds {len(values)} values")
            shape = () if name == "Scalar" else (-1, 1) if kind.shape == "matrix" else (-1,)
            attributes = _with_bands(document, element, kind, len(values))
            fields = {"raw": values.reshape(shape)}
            found.append(Series(kind.name, fields, None, attributes, start=start))
        elif name.startswith("SeriesOf") and fields_of(data):
            found += _read_series(document, data, kind, start)
    if not found:
        raise ValueError("it holds no data")
    return found


def _with_bands(document: Document, element: Element, kind: Kind, bands: int) -> Attributes:
    fitting = check_bands(document, element, kind, bands)
    attributes = _attributes(element)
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


def _read_series(document: Document, data: Element, kind: Kind, start: Fraction) -> list[Series]:
    shape = series_shape(document, data, kind)
    if shape is None:
        raise ValueError("its counts do not fit its data")
    fields = {_FIELD_NAMES[name_of(f)]: _values(document, f, shape, kind) for f in fields_of(data)}
    if kind.shape == "matrix":
        attributes = _with_bands(document, data.getparent(), kind, shape.rows)
        bases = next(iter(fields.values()))
        return [Series(kind.name, {"raw": each}, None, attributes, start=start) for each in bases]
    attributes = _with_bands(document, data.getparent(), kind, shape.width)
    hop = parse_duration(data.get("hopSize", DEFAULT_HOP))
    if hop <= 0:
        raise ValueError("its hopSize is not longer than zero")
    if is_doubled(document, data, kind):
        document.fault(data, "series-duration", WRITTEN_TWICE, "halved the hop")
        hop /= 2
    samples = shape.samples if shape.scaling else None
    return [Series(kind.name, fields, hop, attributes, shape.scaling, samples, start)]


def _values(document: Document, field: Element, shape: Shape, kind: Kind) -> Array:
    numbers = document.numbers(field)
    if numbers.unreadable:
        raise ValueError(f"{numbers.unreadable.word!r} is not a number")
    assert numbers.values is not None
    values = numbers.values.astype(np.float32, copy=False)
    axes = field_axes(field)
    blocks = [shape.blocks] * (kind.shape == "matrix")
    if shape.transposed and axes == 1:
        return values.reshape(*blocks, shape.width, shape.rows).swapaxes(-1, -2).copy()
    return values.reshape(*blocks, shape.rows, *[shape.width] * axes)


def _in_standard_units(document: Document, element: Element, series: Series) -> Series:
    if series.name == "upper_limit_of_harmonicity" and list(series.fields) == ["raw"]:
        hertz = series.values
        if hertz.min() > HIGHEST_OCTAVE:
            document.fault(element, "value-range", IN_HERTZ, "converted to octaves")
            return replace(series, fields={"raw": np.log2(hertz / 1000)})
    return series
