"""The documents that a description's parts were read from, as trees for one writer to change."""

import re
from collections.abc import Iterator, Mapping

from lxml import etree

from mpeg7audio.description.origin import MARK, Origin, SourceXml
from mpeg7audio.document.complaints import Complaint, every_complaint
from mpeg7audio.document.names import EXTENSION_NAMESPACES, NAMESPACES
from mpeg7audio.document.tree import Element

_ROOT_TAG = re.compile(rb"<[^>]*?(?=/?>)")


def _parsed(xml: bytes) -> Element:
    return etree.fromstring(xml, etree.XMLParser(huge_tree=True, resolve_entities=False))


def _by_mark(top: Element) -> dict[int, Element]:
    marked = (each for each in top.iter(etree.Element) if each.get(MARK))
    return {int(element.get(MARK)): element for element in marked}


class Carried:
    """A part of a source that is now in the draft, with the elements that were read as objects."""

    def __init__(self, source: SourceXml, top: Element) -> None:
        self.source, self.top = source, top
        self.elements = _by_mark(top)
        self.marks = {element: mark for mark, element in self.elements.items()}
        etree.strip_attributes(top, MARK)

    def find(self, origin: Origin | None) -> Element | None:
        """The element that an object was read from, if it is in this part."""
        if origin is None or not (origin.source is self.source or origin.source == self.source):
            return None
        return self.elements.get(origin.number)


class Sources:
    """Parses sources in the draft's edition, and copies out of them what has moved."""

    def __init__(self, edition: int) -> None:
        self.edition = edition
        self.used: list[SourceXml] = []
        self.copies: list[Element] = []
        self._originals: dict[SourceXml, dict[int, Element]] = {}

    def parse(self, source: SourceXml, prefixes: Mapping[str | None, str]) -> Element:
        """A new tree of a whole source, whose root declares at least these prefixes."""
        if source not in self.used:
            self.used.append(source)
        xml = source.xml
        if source.edition != self.edition:
            for names in (NAMESPACES, EXTENSION_NAMESPACES):
                old, new = names[source.edition].encode(), names[self.edition].encode()
                xml = re.sub(rb'( xmlns(?::[^=\s]+)?=")%b"' % old, rb'\1%b"' % new, xml)
        # lxml cannot add a declaration to an element that exists.
        tag = _ROOT_TAG.match(xml)
        assert tag
        missing = "".join(
            f' xmlns:{prefix}="{namespace}"'
            for prefix, namespace in prefixes.items()
            if prefix and f" xmlns:{prefix}=".encode() not in tag[0]
        )
        return _parsed(tag[0] + missing.encode() + xml[tag.end() :] if missing else xml)

    def original(self, source: SourceXml, mark: int) -> Element:
        """A marked element as it was read, to look at or to copy."""
        if source not in self._originals:
            self._originals[source] = _by_mark(self.parse(source, {}))
        return self._originals[source][mark]

    def copy(self, source: SourceXml, original: Element) -> Carried:
        """A copy of an original element, which declares every prefix that it may need."""
        top = _parsed(etree.tostring(original, with_tail=False))
        self.copies.append(top)
        return Carried(source, top)

    def use_extension(self) -> bool:
        """Whether any source mentions our extension types."""
        return any(EXTENSION_NAMESPACES[each.edition].encode() in each.xml for each in self.used)

    def complaints(self, rounds: int) -> Iterator[Complaint]:
        """What the schema had against the sources before anything was changed."""
        for source in self.used:
            root = _parsed(source.xml)
            etree.strip_attributes(root, MARK)
            yield from every_complaint(root, source.edition, rounds, extended=self.use_extension())

    def settle_ids(self, root: Element) -> None:
        """Rename each id in a copy that the document has already, with the copy's references."""
        if not self.copies:
            return
        # An element belongs to the last copy that holds it, since inner copies are made later.
        owners = {each: top for top in self.copies for each in top.iter(etree.Element)}
        named = root.xpath("//*[@id]")
        every_id = {element.get("id") for element in named}
        taken = {element.get("id") for element in named if element not in owners}
        for element in filter(owners.__contains__, named):
            name = element.get("id")
            if name in taken:
                element.set("id", free_id(name, every_id, first=2))
                every_id.add(element.get("id"))
                _redirect(owners[element], name, element.get("id"))
            taken.add(name)


def free_id(stem: str, taken: set[str], *, first: int) -> str:
    """`stem` with the lowest number that makes a new id."""
    number = first
    while f"{stem}-{number}" in taken:
        number += 1
    return f"{stem}-{number}"


def _redirect(top: Element, old: str, new: str) -> None:
    for element in top.iter(etree.Element):
        for name, text in element.items():
            if text == f"#{old}":
                element.set(name, f"#{new}")
            elif name == "idref" and text == old:
                element.set(name, new)
