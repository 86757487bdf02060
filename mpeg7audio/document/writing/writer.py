"""Descriptions as MPEG-7 XML. The same description always gives the same bytes.

A description that was read starts from its own document, and only what differs is changed.
"""

from collections.abc import Iterator
from dataclasses import fields, replace
from fractions import Fraction
from typing import TypeVar

from mpeg7audio.description.description import Description, Segment
from mpeg7audio.description.origin import ROOT_MARK, SourceXml
from mpeg7audio.document.dialects.descriptors import CONTAINER_BY_TYPE, KIND_BY_TYPE
from mpeg7audio.document.reading.metadata import metadata_element, read_metadata
from mpeg7audio.document.tree import Element, children, find, type_name
from mpeg7audio.document.writing.decompositions import Placed
from mpeg7audio.document.writing.draft import Draft, InvalidOutputError
from mpeg7audio.document.writing.editing import add, arrange, place, prune, put, rename
from mpeg7audio.document.writing.metadata import add_metadata, write_metadata
from mpeg7audio.document.writing.models import write_models
from mpeg7audio.document.writing.segments import SegmentWriter
from mpeg7audio.document.writing.sources import Carried
from mpeg7audio.document.writing.times import Times

Tree = TypeVar("Tree", bound=Segment)

_WITH_TIME_CODES = ("mov", "mp4", "mxf", "matroska", "avi", "dv", "mpeg", "mpegts")


def serialize(description: Description, *, jobs: int | None = None) -> Iterator[bytes]:
    """A description's XML, in pieces. Raises InvalidOutputError."""
    if any(map(_is_read_in_part, description.walk())):
        description = _as_new(description).result_of("write", description.stamp)
    source = _own_source(description)
    draft = Draft(_edition(description), extended=_is_extended(description), source=source)
    carried = Carried(source, draft.root) if source else None
    try:
        _write_metadata(draft, description)
        audio = _write_segments(draft, description, carried, jobs)
        if source or description.models:
            write_models(draft, description.models)
        if audio is not None and source and source.main == ROOT_MARK:
            _settle_new_segment(draft.root, audio)
    except ValueError as error:
        # lxml refuses names that XML does not allow, such as a series' attribute with a space.
        raise InvalidOutputError(f"the result would not be XML: {error}") from error
    yield from draft.pieces()


def _is_read_in_part(segment: Segment) -> bool:
    return segment.origin is not None and not segment.origin.source.has_xml


def _as_new(segment: Tree) -> Tree:
    """A segment that was read in part has no XML to start from, and is written from its fields."""
    origin = None if _is_read_in_part(segment) else segment.origin
    return replace(segment, origin=origin, segments=tuple(map(_as_new, segment.segments)))


def _own_source(description: Description) -> SourceXml | None:
    """The document that it was read from, unless it was made out of a lesser segment."""
    origin = description.origin
    return origin.source if origin and origin.number == origin.source.main else None


def _edition(description: Description) -> int:
    """The description's own edition, or 2004 if it holds something that only that has."""
    for segment in description.walk():
        if segment.events:
            return 2004
        for series in segment.descriptors.values():
            if series.kind.edition == 2004 or "channels" in series.attributes:
                return 2004
    return description.schema_version


def _is_extended(description: Description) -> bool:
    every_series = (each for part in description.walk() for each in part.descriptors.values())
    return any(series.kind.extension for series in every_series) or not all(
        model.is_standard for model in description.models
    )


def _time_code(description: Description) -> Fraction:
    return (description.media and description.media.time_reference) or Fraction(0)


def _write_metadata(draft: Draft, description: Description) -> None:
    settings = dict(description.settings)
    if _time_code(description):
        is_video = description.media and description.media.file_format in _WITH_TIME_CODES
        settings["timeReferenceSource"] = "timecode" if is_video else "bext"
    if description.stamp:
        settings["stamp"] = description.stamp
    if draft.source is None:
        add_metadata(draft.root, settings, description.notes)
        return
    element = metadata_element(draft.root)
    if element is None:
        if not (settings or description.notes or description.tool):
            return
        element = add(draft.root, "DescriptionMetadata")
    if description.tool and description.tool != read_metadata(element).tool:
        put(element, "Instrument/Tool/Name", description.tool)
    write_metadata(element, settings, description.notes)


def _write_segments(
    draft: Draft, description: Description, carried: Carried | None, jobs: int | None
) -> Element | None:
    """Returns the element of the whole recording. A new document of models needs none."""
    if carried is None and description.models and _is_blank(description):
        return None
    if carried and carried.source.main != ROOT_MARK:
        element = carried.elements[carried.source.main]
    else:
        entity = add(draft.root, "Description", xsi_type="ContentEntityType")
        element = add(add(entity, "MultimediaContent", xsi_type="AudioType"), "Audio")
    writer = SegmentWriter(draft, Times(_time_code(description), description.start), jobs)
    writer.write(Placed(description, element, carried), Fraction(0))
    writer.finish()
    return element


def _is_blank(description: Description) -> bool:
    return not any(getattr(description, each.name) for each in fields(Segment) if each.compare)


def _settle_new_segment(root: Element, audio: Element) -> None:
    """A document that had no segment gets one only if it is needed."""
    others = children(root, "Description", "DescriptionUnit")
    if not len(audio) and not audio.attrib and len(others) > 1:
        prune(audio, root)
        return
    # A root holds either descriptions or one free-standing tool, so a descriptor moves in.
    unit = find(root, "DescriptionUnit")
    if unit is None:
        return
    name = type_name(unit)
    if name not in KIND_BY_TYPE and name not in CONTAINER_BY_TYPE:
        raise InvalidOutputError(
            f"the document is one free-standing {name}, with no segment to add to; "
            "put your additions in a new Description"
        )
    container = CONTAINER_BY_TYPE.get(name)
    rename(unit, container.tag if container else "AudioDescriptor")
    newer = children(audio, "AudioDescriptor", "AudioDescriptionScheme")
    arrange([place(audio, unit), *newer])
