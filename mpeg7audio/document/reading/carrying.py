"""The part of reading that keeps the document itself, for the writer to start from."""

import re
from collections import Counter
from collections.abc import Iterable

from lxml import etree

from mpeg7audio.description.conversion import settle
from mpeg7audio.description.origin import MARK, ROOT_MARK, Origin, SourceXml, StoredSeries
from mpeg7audio.description.series import Series
from mpeg7audio.document import chunks
from mpeg7audio.document.complaints import complaints
from mpeg7audio.document.dialects.shapes import fields_of
from mpeg7audio.document.names import EXTENSION_NAMESPACES
from mpeg7audio.document.numbers import format_numbers
from mpeg7audio.document.reading.descriptors import KEPT, Found
from mpeg7audio.document.reading.identifiers import list_identifiers
from mpeg7audio.document.tree import Document, Element, name_of

# The comments of the seal describe one file, so they do not pass to the next.
_SEAL = re.compile(r" (crc32 [0-9a-f]{8}|written by mpeg7audio \S+) ")
# Finding a complaint's element takes a search of the document.
_MOST_COMPLAINTS = 50


class Carrier:
    """Gives out the origins of what is read from one document, and then stores the document."""

    def __init__(self, document: Document, edition: int) -> None:
        self.document = document
        self.source = SourceXml(edition)
        self._marks = {document.root: ROOT_MARK}
        self._in_series: set[Element] = set()

    def mark(self, element: Element) -> int:
        """The number by which the writer will find an element."""
        return self._marks.setdefault(element, len(self._marks))

    def origin(self, element: Element) -> Origin:
        """The origin of a segment, an annotation or an event."""
        return Origin(self.source, self.mark(element))

    def descriptors(self, segment: int, found: Iterable[Found]) -> dict[str, Series]:
        """A segment's series under their keys, each with its origin."""
        keyed, held = {}, {}
        counts: Counter[str] = Counter()
        for each in found:
            name = each.series.name
            counts[name] += 1
            key = name if counts[name] == 1 else f"{name}#{counts[name]}"
            held[key] = len(self.source.series)
            self.source.series.append(self.stored(each))
            settle(each.series, origin=Origin(self.source, held[key]))
            keyed[key] = each.series
        if held:
            self.source.held[segment] = held
        return keyed

    def stored(self, found: Found) -> StoredSeries:
        """What the writer must know of a series."""
        series = found.series
        fields = [field for data in found.elements for field in fields_of(data)]
        # Text stays for all of a series or for none of it.
        lifted = bool(fields) and all(map(_is_lifted, fields)) and found.as_written
        if lifted:
            self._in_series.update(fields)
        return StoredSeries(
            name=series.name,
            marks=tuple(map(self.mark, found.elements)),
            start=series.start,
            step=series.step,
            attributes=dict(series.attributes),
            digest=None if lifted else series.digest(),
            alone=found.alone,
            long=not found.chunks and chunks.is_long(series),
            chunks=found.chunks,
            blocks=found.blocks,
        )

    def finish(self, parsed_root: Element, *, check: bool) -> None:
        """Store the document. Only `parsed_root` has siblings, if a correction replaced it."""
        root = self.document.root
        for field, numbers in self.document.lists.items():
            if field not in self._in_series and _is_lifted(field) and numbers.values is not None:
                field.text = format_numbers(numbers.values).decode()
        if check:
            self._note_complaints()
        self.note_identifiers()
        etree.strip_attributes(root, MARK)
        for element, mark in self._marks.items():
            element.set(MARK, str(mark))
        self.source.store(etree.tostring(root, encoding="UTF-8", with_tail=False))
        doctype = parsed_root.getroottree().docinfo.doctype
        before = _lines(reversed(list(parsed_root.itersiblings(preceding=True))))
        self.source.before = f"{doctype}\n".encode() + before if doctype else before
        self.source.after = _lines(
            each for each in parsed_root.itersiblings() if not _is_seal(each)
        )

    def note_identifiers(self) -> None:
        """List the identifiers and rights of each segment."""
        list_identifiers(self.document.root, self._marks, self.source)

    def _note_complaints(self) -> None:
        root, edition = self.document.root, self.source.edition
        # The plain schema is the one that writing has usually compiled already.
        extended = EXTENSION_NAMESPACES[edition] in root.nsmap.values()
        found = complaints(root, edition, extended=extended)
        if found and not extended:
            found = complaints(root, edition, extended=True)
        first_of_each = {each.gist: each for each in reversed(found)}
        for complaint in list(first_of_each.values())[-_MOST_COMPLAINTS:]:
            element = complaint.element(root)
            if complaint.unchecked:
                message = f"our schemas cannot check {name_of(element)}"
            else:
                message = f"not valid: {complaint.gist[:200].removesuffix('.')}"
            self.document.fault(element, "kept", message, KEPT)


def _is_lifted(field: Element) -> bool:
    return field.text is None and not len(field)


def _is_seal(node: Element) -> bool:
    return node.tag is etree.Comment and bool(_SEAL.fullmatch(node.text or ""))


def _lines(nodes: Iterable[Element]) -> bytes:
    return b"".join(etree.tostring(node, encoding="UTF-8") + b"\n" for node in nodes)
