"""Error events: in the signal quality scheme if there is one, and else each as its own scheme."""

from collections.abc import Callable

from mpeg7audio.description.description import ErrorEvent, Segment
from mpeg7audio.document.dialects.naming import set_type
from mpeg7audio.document.names import XSI_TYPE
from mpeg7audio.document.reading.annotations import error_class, event_comment
from mpeg7audio.document.timing import Span
from mpeg7audio.document.tree import Element, children, count_in, find, name_of, text_at, type_name
from mpeg7audio.document.writing.draft import Draft
from mpeg7audio.document.writing.editing import (
    add,
    arrange,
    ensure,
    place,
    put,
    remove,
    rename,
)
from mpeg7audio.document.writing.sources import Carried
from mpeg7audio.document.writing.terms import put_term
from mpeg7audio.document.writing.times import Times

ERROR_CLASSES = "urn:mpeg:mpeg7:cs:ErrorClassCS"

_ALONE = "AudioDescriptionScheme"


def write_events(
    draft: Draft,
    times: Times,
    segment: Segment,
    carried: Carried | None,
    home: Callable[[], Element],
) -> None:
    """Write a segment's events after its series. `home` gives the element for new tools."""
    unclaimed = _present(draft, segment, carried)
    elements = []
    parent = None
    for event in segment.events:
        element = carried.find(event.origin) if carried else None
        if element in unclaimed:
            del unclaimed[element]
            _update(times, element, event, segment)
        else:
            parent = _parent(home()) if parent is None else parent
            element = _add(draft, times, parent, event, segment)
        elements.append(element)
    for element in unclaimed:
        remove(element)
    arrange(elements)


def _present(draft: Draft, segment: Segment, carried: Carried | None) -> dict[Element, None]:
    """The events that were read in this segment, unless their scheme has since been removed."""
    if carried is None or segment.origin is None:
        return {}
    marks = carried.source.events.get(segment.origin.number, ())
    elements = (carried.elements[mark] for mark in marks if mark in carried.elements)
    return {each: None for each in elements if draft.root in each.iterancestors()}


def _parent(segment: Element) -> Element:
    for scheme in children(segment, _ALONE):
        if type_name(scheme) == "AudioSignalQualityType":
            return ensure(scheme, "ErrorEventList")
    return segment


def _add(
    draft: Draft, times: Times, parent: Element, event: ErrorEvent, segment: Segment
) -> Element:
    is_listed = name_of(parent) == "ErrorEventList"
    name = "ErrorEvent" if is_listed else _ALONE
    if origin := event.origin:
        original = draft.sources.original(origin.source, origin.number)
        element = draft.sources.copy(origin.source, original).top
        rename(element, name)
        place(parent, element)
        _update(times, element, event, segment)
    else:
        element = add(parent, name)
        add(element, "ErrorClass", None, {"href": f"{ERROR_CLASSES}:{event.error_class}"})
        add(element, "ChannelNo", event.channel)
        times.write(add(element, "TimeStamp"), Span(event.start, event.duration))
        add(element, "Relevance", event.relevance)
        add(element, "DetectionProcess", "automatic")
        add(element, "Status", "undefined")
        add(element, "Comment/FreeTextAnnotation", event.comment)
    if not is_listed and XSI_TYPE not in element.attrib:
        set_type(element, "ErrorEventType")
    return element


def _update(times: Times, element: Element, event: ErrorEvent, segment: Segment) -> None:
    term = find(element, "ErrorClass")
    if error_class(term) != event.error_class:
        put_term(term, f"{ERROR_CLASSES}:{event.error_class}", None)
    if count_in(text_at(element, "ChannelNo")) != event.channel:
        put(element, "ChannelNo", event.channel)
    times.expect(find(element, "TimeStamp"), Span(event.start, event.duration), segment.start)
    if (count_in(text_at(element, "Relevance")) or 0) != event.relevance:
        put(element, "Relevance", event.relevance)
    if event_comment(element) != event.comment:
        put(element, "Comment/FreeTextAnnotation", event.comment)
