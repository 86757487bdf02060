"""A document under construction.

lxml builds and escapes the markup. Lists of numbers are formatted in bulk and spliced in, since
they need no escaping and are nearly all of the bytes.
"""

import re
from collections.abc import Iterable, Iterator, Mapping

from lxml import etree

from mpeg7audio.description.arrays import Array
from mpeg7audio.document.names import EXTENSION_NAMESPACES, NAMESPACES, XSI, XSI_TYPE
from mpeg7audio.document.numbers import format_numbers
from mpeg7audio.document.schema import compiled_schema
from mpeg7audio.document.tree import Element
from mpeg7audio.errors import Mpeg7AudioError

EXTENSION_PREFIX = "ext"

_DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Users' text cannot imitate this, because lxml escapes its angle brackets.
_SLOT = b"<!--slot-->"


class InvalidOutputError(Mpeg7AudioError):
    """A description holds something that the standard's XML cannot."""


def as_text(value: object) -> str:
    """A value as XML text. Characters that XML forbids become U+FFFD."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    return _FORBIDDEN.sub("\ufffd", str(value))


def add(
    parent: Element,
    path: str,
    text: object = None,
    attributes: Mapping[str, object] | None = None,
    *,
    xsi_type: str | None = None,
) -> Element:
    """Append new elements along `path`, such as "Tool/Name", in the parent's namespace.

    The last gets the text and attributes, and is returned. Attributes that are None are left out.
    """
    namespace = parent.tag[: parent.tag.index("}") + 1]
    for tag in path.split("/"):
        parent = etree.SubElement(parent, namespace + tag)
    for name, value in {XSI_TYPE: xsi_type, **(attributes or {})}.items():
        if value is not None:
            parent.set(name, as_text(value))
    if text is not None:
        parent.text = as_text(text)
    return parent


def add_known(parent: Element, path: str, text: object) -> None:
    """Like `add`, but nothing is added for a text of None."""
    if text is not None:
        add(parent, path, text)


class Draft:
    """An `Mpeg7` element to fill, then to check and turn into bytes."""

    def __init__(self, edition: int, *, extended: bool = False) -> None:
        self.edition, self.extended = edition, extended
        self.namespace = NAMESPACES[edition]
        prefixes = {None: self.namespace, "mpeg7": self.namespace, "xsi": XSI}
        if extended:
            prefixes[EXTENSION_PREFIX] = EXTENSION_NAMESPACES[edition]
        self.root = etree.Element(f"{{{self.namespace}}}Mpeg7", nsmap=prefixes)
        self._slots: dict[Element, bytes | Iterable[bytes]] = {}

    def numbers(self, parent: Element, tag: str, values: Array) -> Element:
        """Append a list of numbers. With two or more axes it is a matrix, and gets `mpeg7:dim`."""
        element = add(parent, tag)
        if values.ndim > 1:
            element.set(f"{{{self.namespace}}}dim", " ".join(map(str, values.shape)))
        self._slots[element] = format_numbers(values)
        return element

    def defer(self, decomposition: Element, segments: Iterable[bytes]) -> None:
        """Fill a decomposition, while it is written, with segments that are checked separately."""
        self._slots[decomposition] = segments

    def pieces(self) -> Iterator[bytes]:
        """The document's bytes, once they have passed the schema. Call it once."""
        etree.indent(self.root, " ")
        for element in self._slots:
            element.append(etree.Comment("slot"))
        fillings = [self._slots[slot.getparent()] for slot in self.root.iter(etree.Comment)]
        markup = (_DECLARATION + etree.tostring(self.root, encoding="UTF-8") + b"\n").split(_SLOT)
        parts = [part for pair in zip(markup, [*fillings, b""], strict=True) for part in pair]
        checked = b"".join(
            part if isinstance(part, bytes) else b"<AudioSegment/>" for part in parts
        )
        self._check(checked)
        if all(isinstance(part, bytes) for part in parts):
            yield checked
            return
        for part in parts:
            yield from [part] if isinstance(part, bytes) else part

    def _check(self, document: bytes) -> None:
        # The parser keeps its default limits, as other people's parsers will.
        try:
            root = etree.fromstring(document, etree.XMLParser())
            compiled_schema(self.edition, extended=self.extended).assert_valid(root)
        except (etree.XMLSyntaxError, etree.DocumentInvalid) as error:
            cause = str(error).replace(f"{{{self.namespace}}}", "")[:400]
            raise InvalidOutputError(f"the result would not be valid MPEG-7: {cause}") from error
