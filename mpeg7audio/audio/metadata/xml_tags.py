"""Tags that are XML documents: iXML, XMP, and the EBUCore and ADM in an axml chunk."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from mpeg7audio.audio.metadata.texts import decoded
from mpeg7audio.audio.splices import Splice
from mpeg7audio.description.media import Tag

# The ADM of a feature film is longer, but all its names come before the paths of its objects.
LONGEST_XML = 4 << 20

# These only group their values.
_RDF_WRAPPERS = {"RDF", "Description", "Alt", "Bag", "Seq", "li"}

Element = Any


def xml_tags(source: str, body: Splice, encoding: str | None) -> Iterator[Tag]:
    """A tag for each value, named by its path. A broken document gives what it can."""
    text = decoded(body.at(0, LONGEST_XML).strip(b"\0 \r\n"), encoding)
    parser = etree.XMLParser(
        encoding="utf-8", recover=True, resolve_entities=False, no_network=True, load_dtd=False
    )
    try:
        root = etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError:
        root = None
    if root is None:
        yield Tag(source, "text", text)
        return
    for name, value in _values(root, ()):
        yield Tag(source, name, value)


def _name(tag: str) -> str:
    return tag.rpartition("}")[2].rpartition(":")[2]


def _values(parent: Element, path: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    for element in parent.iterchildren(etree.Element):
        name = _name(element.tag)
        if name == "audioFormatExtended":
            yield from _adm_names(element)
        elif name == "TRACK" and element.findtext("NAME"):
            channel = element.findtext("INTERLEAVE_INDEX") or element.findtext("CHANNEL_INDEX")
            yield f"TRACK {channel or ''}".strip() + "/NAME", element.findtext("NAME")
            yield f"TRACK {channel or ''}".strip() + "/FUNCTION", element.findtext("FUNCTION", "")
        elif name == "ATTR" and element.findtext("NAME"):
            yield "/".join((*path, element.findtext("NAME"))), element.findtext("VALUE", "")
        else:
            own = path if name in _RDF_WRAPPERS else (*path, name)
            yield "/".join(own), element.text or ""
            if name == "Description":
                # XMP writes its simple values as attributes.
                yield from (("/".join((*own, _name(key))), text) for key, text in element.items())
            yield from _values(element, own)


def _adm_names(formats: Element) -> Iterator[tuple[str, str]]:
    """The name of each programme, content, object and format, under its ID."""
    for element in formats.iterchildren(etree.Element):
        kind = _name(element.tag)
        yield f"{kind} {element.get(kind + 'ID', '')}".strip(), element.get(kind + "Name", "")
