"""What a segment says in words and marks: annotations, silence and error events."""

from collections.abc import Mapping
from contextlib import suppress

from mpeg7audio.description.description import Annotation, Silence
from mpeg7audio.description.origin import Origin
from mpeg7audio.description.times import parse_duration
from mpeg7audio.document.tree import (
    Element,
    children,
    descendants,
    find,
    find_all,
    name_of,
    number_in,
    text_at,
    text_of,
    type_name,
)

TEXT_TAGS = ("FreeTextAnnotation", "Keyword")


def annotation_texts(note: Element) -> list[Element]:
    """The elements of a TextAnnotation that are each read as an annotation."""
    answers = [
        answer
        for structure in children(note, "StructuredAnnotation")
        for answer in children(structure)
        if text_at(answer, "Name")
    ]
    return descendants(note, *TEXT_TAGS) + answers


def read_annotation(note: Element, text: Element, origin: Origin | None = None) -> Annotation:
    """One of those elements. An answer to Who, Where and so on is read as `Who: its name`."""
    name = name_of(text)
    words = text_of(text) if name in TEXT_TAGS else f"{name}: {text_at(text, 'Name')}"
    return Annotation(words, name == "Keyword", number_in(note, "confidence"), origin=origin)


def silence_headers(root: Element) -> dict[str, Element]:
    """The headers that state a shortest silence, by the reference to each."""
    headers = descendants(root, "Header")
    return {f"#{header.get('id')}": header for header in headers if header.get("minDuration")}


def silence_marks(segment: Element) -> list[Element]:
    """The descriptors that mark a segment as silent."""
    return [
        each for each in children(segment, "AudioDescriptor") if type_name(each) == "SilenceType"
    ]


def read_silence(mark: Element, headers: Mapping[str, Element]) -> Silence:
    """A mark, with the shortest silence from the header it refers to, or else its segment's."""
    header = headers.get(mark.get("minDurationRef"))
    if header is None:
        header = find(mark.getparent(), "Header[@minDuration]")
    confidence, shortest = number_in(mark, "confidence"), None
    if header is not None:
        with suppress(ValueError):
            shortest = abs(parse_duration(header.get("minDuration")))
    return Silence(1.0 if confidence is None else confidence, shortest)


def event_elements(tool: Element) -> list[Element]:
    """The events in a signal quality scheme, or a scheme that is one event."""
    return [tool] if type_name(tool) == "ErrorEventType" else find_all(tool, "ErrorEventList/*")


def error_class(term: Element) -> str:
    """The name of an ErrorClass."""
    name: str = term.get("href", "").rpartition(":")[2]
    # A reference to the whole vocabulary leaves the naming of the class to Name.
    if not name or name.endswith("CS"):
        return (text_at(term, "Name") or "").lower()
    return name


def event_comment(event: Element) -> str:
    """The first free text about an event."""
    comment = find(event, "Comment/FreeTextAnnotation")
    return "" if comment is None else text_of(comment)
