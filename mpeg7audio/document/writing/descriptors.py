"""Series as new AudioDescriptor and AudioDescriptionScheme elements, and the numbers in any."""

from collections.abc import Iterable, Mapping

from mpeg7audio.description.kinds import CONTAINERS, KINDS, QUALITY_ATTRIBUTES, Container, Kind
from mpeg7audio.description.meters import METER, METER_PARTS, is_meter
from mpeg7audio.description.series import FIELDS, Scaling, Series
from mpeg7audio.description.times import format_duration, parse_duration
from mpeg7audio.document.dialects.shapes import DEFAULT_HOP
from mpeg7audio.document.names import EXTENSION_PREFIX
from mpeg7audio.document.tree import Element, children, count_in, name_of
from mpeg7audio.document.writing.draft import Draft, InvalidOutputError
from mpeg7audio.document.writing.editing import add, dissolve, ensure, put, put_attribute

# Attributes of a series in Python that are child elements in XML. StateRef is a list of URIs.
REFERENCES = ("StateRef", "SoundModelRef")


def xml_type(kind: Kind) -> str:
    """The xsi:type of a kind."""
    return f"{EXTENSION_PREFIX}:{kind.xml_type}" if kind.extension else kind.xml_type


def add_descriptors(
    draft: Draft, segment: Element, descriptors: Mapping[str, Series]
) -> dict[str, Element]:
    """Add every series, in each container that its companions complete, or else alone.

    Returns the first descriptor or scheme that holds each.
    """
    layers: dict[str, dict[str, str]] = {}
    for key, series in descriptors.items():
        layers.setdefault(key.partition("#")[2], {})[series.name] = key
    tools: dict[str, Element] = {}
    for keys in layers.values():
        containers = [
            container
            for container in CONTAINERS
            if keys.keys() & container.parts and keys.keys() >= set(container.required)
        ]
        for name, key in keys.items():
            if not any(name in container.parts for container in containers):
                tools[key] = _add_alone(draft, segment, descriptors[key])
        for container in containers:
            parts = [keys[name] for name in container.parts if name in keys]
            tool = _add_container(draft, segment, container, [descriptors[key] for key in parts])
            tools = dict.fromkeys(parts, tool) | tools
    return tools


def _add_alone(draft: Draft, segment: Element, series: Series) -> Element:
    kind = series.kind
    if kind.borrowed:
        raise InvalidOutputError(f"{kind.name} cannot be written without the rest of its family")
    own_name = None if kind.name in KINDS else kind.name
    element = add(segment, "AudioDescriptor", None, {"name": own_name}, xsi_type=xml_type(kind))
    write_series(draft, element, series, QUALITY_ATTRIBUTES)
    _add_model_reference(element, series)
    return element


def _add_container(
    draft: Draft, segment: Element, container: Container, parts: list[Series]
) -> Element:
    shared = {
        name: series.attributes.get(name)
        for series in parts
        for name in container.attributes
        if name in series.attributes
    }
    element = add(segment, container.tag, None, shared, xsi_type=container.xml_type)
    for series in parts:
        kind = series.kind
        part = add(element, str(kind.element), xsi_type=kind.xml_type if kind.borrowed else None)
        write_series(draft, part, series, shared)
    _add_model_reference(element, parts[0])
    if container.xml_type == "AudioTempoType":
        put_meter(element, parts[0].attributes.get(METER))
    return element


def put_meter(scheme: Element, meter: object) -> None:
    """Make an AudioTempo state a meter such as "3/4", or none."""
    if meter is None:
        for element in children(scheme, METER):
            dissolve(element)
    elif is_meter(meter):
        for part, number in zip(METER_PARTS, str(meter).split("/"), strict=True):
            put(scheme, f"{METER}/{part}", number)
    else:
        raise InvalidOutputError(f"a meter is written like 3/4 or 6/8, not {meter!r:.60}")


def _add_model_reference(element: Element, series: Series) -> None:
    if "SoundModelRef" in series.attributes:
        add(element, "SoundModelRef", series.attributes["SoundModelRef"])


def write_series(draft: Draft, element: Element, series: Series, omit: Iterable[str] = ()) -> None:
    """Fill a new descriptor's element with its attributes and numbers."""
    for name, value in series.attributes.items():
        if name not in (*omit, *REFERENCES, METER):
            put_attribute(element, name, value)
    tag = data_tag(series)
    hop = None if series.hop is None else format_duration(series.hop)
    write_numbers(draft, add(element, tag, None, {"hopSize": hop}) if tag else element, series)


def data_tag(series: Series) -> str | None:
    """The element that holds a series' numbers. A histogram's are in the descriptor itself."""
    shape = series.kind.shape
    if shape == "histogram":
        return None
    if shape == "scalar":
        return "Scalar" if series.hop is None else "SeriesOfScalar"
    return "Vector" if shape == "vector" and series.hop is None else "SeriesOfVector"


def write_numbers(draft: Draft, data: Element, series: Series, *, later: bool = False) -> None:
    """Make the element of that name hold a series' numbers, in place of any that it has."""
    tag = data_tag(series)
    if tag is None:
        _write_histogram(draft, data, series)
        return
    if tag in ("Scalar", "Vector"):
        draft.fill(data, series.values)
        return
    if series.hop is not None and series.hop != parse_duration(data.get("hopSize", DEFAULT_HOP)):
        data.set("hopSize", format_duration(series.hop))
    data.set("totalNumOfSamples", str(series.total_samples))
    if tag == "SeriesOfVector":
        data.set("vectorSize", str(series.vector_size))
    _write_scaling(data, series.scaling)
    wanted = {FIELDS[name]: values for name, values in series.fields.items()}
    for field in children(data, *FIELDS.values()):
        if name_of(field) not in wanted:
            dissolve(field)
    for name, values in wanted.items():
        draft.fill(ensure(data, name), values, later=later)


def _write_scaling(data: Element, scaling: tuple[Scaling, ...]) -> None:
    runs = children(data, "Scaling")
    stated = [(count_in(run.get("ratio")), count_in(run.get("numOfElements"))) for run in runs]
    if stated != list(scaling):
        for run in runs:
            dissolve(run)
        for ratio, elements in scaling:
            add(data, "Scaling", None, {"ratio": ratio, "numOfElements": elements})


def _write_histogram(draft: Draft, element: Element, series: Series) -> None:
    for child in children(element, "StateRef", "RelativeFrequency"):
        dissolve(child)
    states = str(series.attributes["StateRef"]).split()
    for state, frequency in zip(states, series.values, strict=True):
        add(element, "StateRef", state)
        draft.fill(add(element, "RelativeFrequency"), frequency)
