"""Identifiers and statements of rights, wherever a document has them."""

from collections.abc import Mapping

from mpeg7audio.description.media import Identifier
from mpeg7audio.description.origin import SourceXml
from mpeg7audio.document.reading.creation import identifier_elements, licence_element
from mpeg7audio.document.reading.media import ENTITY_IDENTIFIER
from mpeg7audio.document.timing import is_segment
from mpeg7audio.document.tree import Element, descendants, find, name_of, text_at, text_of

_IDENTIFIERS = ("EntityIdentifier", "InstanceIdentifier", "PublicIdentifier", "PrivateIdentifier")
_RIGHTS = ("RightsID", "CopyrightString")


def list_identifiers(root: Element, marks: Mapping[Element, int], source: SourceXml) -> None:
    """Give each to the nearest segment that was read, or else to the description."""
    for element in descendants(root, *_IDENTIFIERS, *_RIGHTS):
        name, text = name_of(element), text_of(element).strip()
        segments = (each for each in element.iterancestors() if each in marks and is_segment(each))
        segment = next(segments, None)
        # Those of related material, such as a score or a sleeve, are not the recording's.
        related = any(name_of(each) == "RelatedMaterial" for each in element.iterancestors())
        if not text or related or (segment is not None and _is_modelled(element, segment)):
            continue
        table = source.rights if name in _RIGHTS else source.identifiers
        mark = source.main if segment is None else marks[segment]
        table.setdefault(mark, []).append(Identifier(name, text, element.get("type")))


def _is_modelled(element: Element, segment: Element) -> bool:
    """Whether the segment's `creation` or `media` holds it."""
    if find(segment, "CreationInformation/Creation") is not None:
        copyright = find(segment, "CreationInformation/Creation/CopyrightString")
        if element in (copyright, licence_element(segment), *identifier_elements(segment)):
            return True
    profile = find(segment, "MediaInformation/MediaProfile")
    if profile is not None and element is find(segment, ENTITY_IDENTIFIER):
        return True
    first = None if profile is None else find(profile, "MediaInstance/InstanceIdentifier")
    if first is None or first is not element:
        return False
    uri = text_at(element, "../MediaLocator/MediaUri")
    return element.get("encoding") == "base16" or text_of(element).strip() == uri
