"""Annotations as TextAnnotation elements. Those that shared one when they were read still do."""

from collections.abc import Sequence
from typing import NamedTuple

from mpeg7audio.description.description import Annotation
from mpeg7audio.document.reading.annotations import TEXT_TAGS, annotation_texts, read_annotation
from mpeg7audio.document.reading.creation import is_tag
from mpeg7audio.document.tree import Element, children, name_of, number_in, set_text
from mpeg7audio.document.writing.draft import as_text
from mpeg7audio.document.writing.editing import add, arrange, place, prune, put, put_attribute
from mpeg7audio.document.writing.sources import Carried, Sources


class _Run(NamedTuple):
    """Consecutive annotations for one TextAnnotation, and the one they were read from, if any."""

    annotations: list[Annotation]
    note: Element | None
    # Whether the next annotation may join them.
    is_open: bool


def write_annotations(
    sources: Sources, segment: Element, carried: Carried | None, annotations: Sequence[Annotation]
) -> None:
    """Make a segment's element hold these annotations, in this order."""
    present = children(segment, "TextAnnotation") if carried else []
    unclaimed = dict.fromkeys(note for note in present if not is_tag(note))
    notes = []
    for members, note, _ in _runs(sources, segment, carried, annotations):
        origin = members[0].origin
        if origin is None:
            note = add(segment, "TextAnnotation", None, {"confidence": members[0].confidence})
            _add_text(note, members[0])
        elif carried and note in unclaimed:
            del unclaimed[note]
            _update(note, carried, members)
        else:
            copy = sources.copy(
                origin.source, _note_of(sources.original(origin.source, origin.number))
            )
            note = place(segment, copy.top)
            _update(note, copy, members)
        notes.append(note)
    for note in unclaimed:
        for text in annotation_texts(note):
            prune(text, segment)
    if carried:
        arrange(notes)


def _runs(
    sources: Sources, segment: Element, carried: Carried | None, annotations: Sequence[Annotation]
) -> list[_Run]:
    runs: list[_Run] = []
    for annotation in annotations:
        origin = annotation.origin
        if origin is None:
            runs.append(_Run([annotation], None, is_open=False))
            continue
        text = carried.find(origin) if carried else None
        if text is None or not _is_in(text, segment):
            text = sources.original(origin.source, origin.number)
        note, fits = _note_of(text), _can_say(text, annotation)
        if fits and runs and runs[-1].is_open and runs[-1].note is note:
            last = runs[-1].annotations[-1]
            assert last.origin
            if last.origin.number < origin.number and last.confidence == annotation.confidence:
                runs[-1].annotations.append(annotation)
                continue
        runs.append(_Run([annotation], note, is_open=fits))
    return runs


def _note_of(text: Element) -> Element | None:
    return next((each for each in text.iterancestors() if name_of(each) == "TextAnnotation"), None)


def _is_in(text: Element, segment: Element) -> bool:
    note = _note_of(text)
    return note is not None and note.getparent() is segment


def _can_say(text: Element, annotation: Annotation) -> bool:
    """Whether an element can hold an annotation that may have been changed."""
    name = name_of(text)
    if name in TEXT_TAGS:
        return annotation.keyword == (name == "Keyword")
    question, _, answer = annotation.text.partition(": ")
    return not annotation.keyword and question == name and answer == answer.strip() != ""


def _add_text(note: Element, annotation: Annotation) -> Element:
    path = "KeywordAnnotation/Keyword" if annotation.keyword else "FreeTextAnnotation"
    return add(note, path, annotation.text)


def _update(note: Element, carried: Carried, annotations: list[Annotation]) -> None:
    unclaimed = dict.fromkeys(annotation_texts(note))
    for annotation in annotations:
        text = carried.find(annotation.origin)
        assert text is not None
        if not _can_say(text, annotation):
            added = _add_text(note, annotation)
            added.attrib.update({name: value for name, value in text.items() if name != "type"})
            continue
        del unclaimed[text]
        if read_annotation(note, text).text == annotation.text:
            continue
        if name_of(text) in TEXT_TAGS:
            set_text(text, as_text(annotation.text))
        else:
            put(text, "Name", annotation.text.partition(": ")[2])
    for text in unclaimed:
        prune(text, note)
    if number_in(note, "confidence") != annotations[0].confidence:
        put_attribute(note, "confidence", annotations[0].confidence)
