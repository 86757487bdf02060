"""Series as AudioDescriptor and AudioDescriptionScheme elements."""

from collections.abc import Callable, Iterable, Mapping

from mpeg7audio.description.description import ErrorEvent
from mpeg7audio.description.kinds import CONTAINERS, QUALITY_ATTRIBUTES, Container
from mpeg7audio.description.series import FIELDS, Series
from mpeg7audio.description.times import format_duration
from mpeg7audio.document.tree import Element
from mpeg7audio.document.writing.draft import (
    EXTENSION_PREFIX,
    Draft,
    InvalidOutputError,
    add,
    as_text,
)

ERROR_CLASSES = "urn:mpeg:mpeg7:cs:ErrorClassCS"

# Attributes of a series in Python that are child elements in XML. StateRef is a list of URIs.
REFERENCES = ("StateRef", "SoundModelRef")


def write_descriptors(
    draft: Draft,
    segment: Element,
    descriptors: Mapping[str, Series],
    write_events: Callable[[Element], None] | None = None,
) -> None:
    """Append every series, in each container that its companions complete, or else alone."""
    layers: dict[str, dict[str, Series]] = {}
    for key, series in descriptors.items():
        layers.setdefault(key.partition("#")[2], {})[series.name] = series
    for layer in layers.values():
        containers = [
            container
            for container in CONTAINERS
            if layer.keys() & container.parts and layer.keys() >= set(container.required)
        ]
        for name, series in layer.items():
            if not any(name in container.parts for container in containers):
                _write_alone(draft, segment, series)
        for container in containers:
            parts = [layer[name] for name in container.parts if name in layer]
            element = _write_container(draft, segment, container, parts)
            if write_events and parts[0].kind.family == "quality":
                write_events(element)
                write_events = None
    if write_events:
        raise InvalidOutputError("error events cannot be written without all six quality values")


def _write_alone(draft: Draft, segment: Element, series: Series) -> None:
    kind = series.kind
    if kind.borrowed:
        raise InvalidOutputError(f"{kind.name} cannot be written without the rest of its family")
    prefix = f"{EXTENSION_PREFIX}:" * kind.extension
    element = add(segment, "AudioDescriptor", xsi_type=prefix + kind.xml_type)
    write_series(draft, element, series, QUALITY_ATTRIBUTES)
    _write_model_reference(element, series)


def _write_container(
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
    _write_model_reference(element, parts[0])
    return element


def _write_model_reference(element: Element, series: Series) -> None:
    if "SoundModelRef" in series.attributes:
        add(element, "SoundModelRef", series.attributes["SoundModelRef"])


def write_series(draft: Draft, element: Element, series: Series, omit: Iterable[str] = ()) -> None:
    """Fill a descriptor's element with its attributes and numbers."""
    for name, value in series.attributes.items():
        if name not in (*omit, *REFERENCES) and (name != "channels" or draft.edition > 2001):
            element.set(name, as_text(value))
    shape = series.kind.shape
    if shape == "histogram":
        states = str(series.attributes["StateRef"]).split()
        for state, frequency in zip(states, series.values, strict=True):
            add(element, "StateRef", state)
            draft.numbers(element, "RelativeFrequency", frequency)
    elif series.hop is None and shape != "matrix":
        draft.numbers(element, shape.title(), series.values)
    else:
        hop = None if series.hop is None else format_duration(series.hop)
        size = None if shape == "scalar" else series.vector_size
        scalable = add(
            element,
            "SeriesOfScalar" if shape == "scalar" else "SeriesOfVector",
            None,
            {"hopSize": hop, "totalNumOfSamples": series.total_samples, "vectorSize": size},
        )
        for run in series.scaling:
            add(scalable, "Scaling", None, {"ratio": run.ratio, "numOfElements": run.elements})
        for name, tag in FIELDS.items():
            if name in series.fields:
                draft.numbers(scalable, tag, series.fields[name])


def write_event(events: Element, event: ErrorEvent) -> Element:
    """Append an ErrorEvent, and return its empty TimeStamp."""
    element = add(events, "ErrorEvent")
    add(element, "ErrorClass", None, {"href": f"{ERROR_CLASSES}:{event.error_class}"})
    add(element, "ChannelNo", event.channel)
    stamp = add(element, "TimeStamp")
    add(element, "Relevance", event.relevance)
    add(element, "DetectionProcess", "automatic")
    add(element, "Status", "undefined")
    add(element, "Comment/FreeTextAnnotation", event.comment)
    return stamp
