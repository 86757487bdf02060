"""What libxml2 says against a tree, in time and memory that do not grow with its faults."""

from contextlib import suppress
from typing import TypeAlias

from lxml import etree

from mpeg7audio.document.numbers import PADDED_SPECIAL
from mpeg7audio.document.tree import Element, set_text, text_of
from mpeg7audio.validation.schemas import Schema

Complaint: TypeAlias = etree._LogEntry

_MANY = 1000
_ELEMENT_COUNT = etree.XPath("count(//*)")
_IDS = etree.XPath("//@id", smart_strings=False)


class _EnoughError(Exception):
    """More complaints would tell nothing new."""


class _Stream:
    """Takes a document's bytes as a file would, and checks them without building a tree."""

    def __init__(self, schema: etree.XMLSchema) -> None:
        self._parser = etree.XMLParser(schema=schema, huge_tree=True, target=_NoTree())

    def write(self, block: bytes) -> None:
        self._parser.feed(block)
        if len(self._parser.feed_error_log) > _MANY:
            raise _EnoughError

    def complaints(self, root: Element) -> list[Complaint]:
        with suppress(_EnoughError, etree.XMLSyntaxError):
            with etree.xmlfile(self, encoding="UTF-8") as file:
                file.write(root)
            self._parser.close()
        return list(self._parser.feed_error_log)


class _NoTree:
    def close(self) -> None:
        """A parser's target needs this and no more."""


def complaints(root: Element, schema: Schema) -> list[Complaint] | None:
    """libxml2's errors, or the first thousand or so. None if they are many and all about ids."""
    with schema.compiled.borrow() as compiled:
        # lxml finds the path of each error by counting siblings, which for a fault in each of
        # 20,000 segments takes longer than all else. A stream gives no paths, but misses repeated
        # ids.
        if _ELEMENT_COUNT(root) > _MANY:
            first = compiled.smallest()
            found = _Stream(first).complaints(root)
            if found and first is not compiled.whole():
                found = _Stream(compiled.whole()).complaints(root)
            if len(found) > _MANY:
                return found
            ids = [name.strip() for name in _IDS(root)]
            if len(ids) - len(set(ids)) > _MANY:
                return found or None
        return [] if compiled.validate(root) else list(compiled.error_log)


def complaints_if_trimmed(
    root: Element, schema: Schema, found: list[Complaint]
) -> list[Complaint] | None:
    """The complaints without white space after NaN and INF, which libxml2 wrongly minds."""
    if all(each.type != etree.ErrorTypes.SCHEMAV_CVC_DATATYPE_VALID_1_2_1 for each in found):
        return found
    padded = [
        (element, attribute, text)
        for element in root.iter(etree.Element)
        for attribute, text in [(None, text_of(element)), *element.items()]
        if PADDED_SPECIAL.fullmatch(text)
    ]
    if not padded:
        return found
    for element, attribute, text in padded:
        _put(element, attribute, text.strip())
    found_now = complaints(root, schema)
    for element, attribute, text in padded:
        _put(element, attribute, text)
    return found_now


def _put(element: Element, attribute: str | None, text: str) -> None:
    if attribute:
        element.set(attribute, text)
    else:
        set_text(element, text)
