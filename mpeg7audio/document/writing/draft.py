"""A document under construction.

lxml builds and escapes the markup. Lists of numbers are formatted in bulk and spliced in, since
they need no escaping and are nearly all of the bytes.
"""

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lxml import etree

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.origin import SourceXml
from mpeg7audio.document.complaints import every_complaint
from mpeg7audio.document.names import (
    CHUNKS,
    EXTENSION_NAMESPACES,
    EXTENSION_PREFIX,
    NAMESPACES,
    XSI,
)
from mpeg7audio.document.numbers import format_numbers
from mpeg7audio.document.tree import Element, children, namespace_of, set_text, text_of
from mpeg7audio.document.writing.sources import Sources
from mpeg7audio.errors import Mpeg7AudioError

_DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Stands for what is spliced in. It is random, so that no text in a document can imitate it.
_SLOT = os.urandom(16).hex()
# How many misplaced elements in one parent the check looks past.
_ROUNDS = 10


class InvalidOutputError(Mpeg7AudioError):
    """A description holds something that the standard's XML cannot."""


def as_text(value: object) -> str:
    """A value as XML text. Characters that XML forbids become U+FFFD."""
    if type(value) is str and value.isprintable():
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    return _FORBIDDEN.sub("\ufffd", str(value))


class _Slot(NamedTuple):
    """What the schema sees in an element, and what is written there if that is made later."""

    checked: bytes
    later: Iterable[bytes] | None = None


class Draft:
    """An `Mpeg7` element to fill, then to check and turn into bytes.

    It starts empty, or as the `source` that a description was read from.
    """

    def __init__(
        self, edition: int, *, extended: bool = False, source: SourceXml | None = None
    ) -> None:
        self.edition, self.extended, self.source = edition, extended, source
        self.namespace = NAMESPACES[edition]
        self.prefixes = {None: self.namespace, "mpeg7": self.namespace, "xsi": XSI}
        if extended:
            self.prefixes[EXTENSION_PREFIX] = EXTENSION_NAMESPACES[edition]
        self.sources = Sources(edition)
        if source is None:
            self.root = etree.Element(f"{{{self.namespace}}}Mpeg7", nsmap=self.prefixes)
        else:
            self.root = self.sources.parse(source, self.prefixes)
        self._slots: list[_Slot] = []

    def fill(self, element: Element, values: Array, *, later: bool = False) -> Element:
        """Put in a list of numbers. With two or more axes it is a matrix, and gets `mpeg7:dim`.

        Text that is made `later`, as it is written, takes no memory until then.
        """
        if values.ndim > 1:
            element.set(f"{{{self.namespace}}}dim", " ".join(map(str, values.shape)))
        if later:
            self._reserve(element, _Slot(b"0", map(format_numbers, [values])))
        else:
            self._reserve(element, _Slot(format_numbers(values)))
        return element

    def defer(self, decomposition: Element, segments: Iterable[bytes]) -> None:
        """Fill a decomposition, while it is written, with segments that are checked separately."""
        stand_in = f'<AudioSegment xmlns="{self.namespace}"/>'.encode()
        self._reserve(decomposition, _Slot(stand_in, segments))

    def _reserve(self, element: Element, slot: _Slot) -> None:
        set_text(element, f"{_SLOT}{len(self._slots)}{_SLOT}")
        self._slots.append(slot)

    def pieces(self) -> Iterator[bytes]:
        """The document's bytes, once they have passed the schema. Call it once."""
        before, after = (self.source.before, self.source.after) if self.source else (b"", b"")
        if self.sources.used:
            _indent_changes(self.root)
        else:
            etree.indent(self.root, " ")
        markup = etree.tostring(self.root, encoding="UTF-8") + b"\n"
        # Markup and the numbers of slots take turns.
        parts = [
            self._slots[int(part)] if index % 2 else _Slot(part)
            for index, part in enumerate(markup.split(_SLOT.encode()))
        ]
        parts = [_Slot(_DECLARATION + before), *parts, _Slot(after)]
        checked = b"".join(part.checked for part in parts)
        self._check(checked)
        if all(part.later is None for part in parts):
            yield checked
            return
        for part in parts:
            yield from [part.checked] if part.later is None else part.later

    def _check(self, document: bytes) -> None:
        """Refuse anything that the schema did not find in the XML that was read as well."""
        # Our own XML must pass a parser's default limits, as other people's parsers have them.
        parser = etree.XMLParser(huge_tree=bool(self.sources.used), resolve_entities=False)
        try:
            root = etree.fromstring(document, parser)
        except etree.XMLSyntaxError as error:
            raise _invalid(str(error)) from error
        extended = self.extended or self.sources.use_extension()
        excused: set[str] = set()
        inherited = self.sources.complaints(2 * _ROUNDS)
        for complaint in every_complaint(root, self.edition, _ROUNDS, extended=extended):
            while complaint.gist not in excused:
                earlier = next(inherited, None)
                if earlier is None:
                    raise _invalid(complaint.message)
                excused.add(earlier.gist)


def _invalid(cause: str) -> InvalidOutputError:
    return InvalidOutputError(f"the result would not be valid MPEG-7: {cause[:400]}")


def _indent_changes(root: Element) -> None:
    """Lay out the elements whose children changed, which left them without some white space."""
    step = (root.text or "").rpartition("\n")[2]
    if not step.isspace():
        step = " "
    namespace = namespace_of(root)
    for element in root.iter(f"{{{namespace}}}*"):
        if not len(element) or (element.text and all(child.tail for child in element)):
            continue
        # Chunks are spliced in with no white space after the last.
        if element.text and element.get("criteria") == CHUNKS:
            continue
        if children(element) and not text_of(element).strip():
            margin = "\n" + step * sum(1 for _ in element.iterancestors())
            element.text = margin + step
            for child in element:
                child.tail = margin + step
            element[-1].tail = margin
