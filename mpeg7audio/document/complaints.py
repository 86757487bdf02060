"""What our schema says against a tree, for the reader to list and for the writer to compare."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from mpeg7audio.document.schema import compiled_schema
from mpeg7audio.document.tree import Element

_NAMESPACE = re.compile(r"\{urn:(?:mpeg:mpeg7:schema|x-mpeg7audio:extension):\d+\}")
# What else could have stood there depends on the neighbours, which an edit may change.
_EXPECTED = re.compile(r" Expected is .*", re.S)
_NAMED_STEP = re.compile(r"(?<=/)[^/*\[]+")
_UNKNOWN_TYPE = (etree.ErrorTypes.SCHEMAV_CVC_ELT_4_2, etree.ErrorTypes.SCHEMAV_CVC_TYPE_2)


class Complaint(NamedTuple):
    """One of libxml2's errors."""

    message: str
    path: str
    # The element's type is not in our schemas, as with Visual tools, so it may well be valid.
    unchecked: bool
    # It is out of place, so libxml2 gave up on all that follows it, or else it lacks a child.
    about_children: bool

    @property
    def gist(self) -> str:
        """The part of the message that is about the element alone."""
        return _EXPECTED.sub("", self.message)

    def element(self, root: Element) -> Element:
        """The element that it is about."""
        # By name(), since a prefix in the path may be declared anywhere.
        found = root.xpath(_NAMED_STEP.sub(r"*[name()='\g<0>']", self.path))
        return found[0] if found else root


def complaints(root: Element, edition: int, *, extended: bool) -> list[Complaint]:
    """Everything that the schema finds wrong."""
    with compiled_schema(edition, extended=extended).borrow() as schema:
        errors = [] if schema.validate(root) else list(schema.error_log)
    return [
        Complaint(
            _NAMESPACE.sub("", error.message),
            error.path or ".",
            unchecked=error.type in _UNKNOWN_TYPE,
            about_children=error.type == etree.ErrorTypes.SCHEMAV_ELEMENT_CONTENT,
        )
        for error in errors
    ]


def every_complaint(
    root: Element, edition: int, rounds: int, *, extended: bool
) -> Iterator[Complaint]:
    """The complaints, also about what follows a misplaced element. Those leave the tree."""
    found = complaints(root, edition, extended=extended)
    bereft: set[Element] = set()
    for _ in range(rounds):
        yield from found
        misplaced = {each.element(root) for each in found if each.about_children} - {root}
        if not misplaced:
            return
        for element in misplaced:
            bereft.add(element.getparent())
            element.getparent().remove(element)
        # What a parent lacks now may be one of those that were taken out.
        again = complaints(root, edition, extended=extended)
        found = [
            each for each in again if not (each.about_children and each.element(root) in bereft)
        ]
