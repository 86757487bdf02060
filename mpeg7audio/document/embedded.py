"""MPEG-7 inside other XML, such as a METS package or an OAI-PMH response."""

import re
from dataclasses import dataclass, field

from lxml import etree

from mpeg7audio.document.dialects.namespaces import FRAGMENTS, is_like_mpeg7, package_name
from mpeg7audio.document.tree import Element, children, name_of, namespace_of

# The elements in which METS, DIDL and OAI-PMH carry other people's metadata.
_SLOTS = ("xmlData", "binData", "Statement", "Resource", "metadata", "about")
_ESCAPED_ROOT = re.compile(r"<(?:\w+:)?Mpeg7[\s>]")
# "Mpeg7" in Base64, at each of the three offsets that it can have.
_BASE64_ROOT = re.compile("TXBlZz|1wZWc3|NcGVnN")


@dataclass
class Package:
    """What a file that is not itself MPEG-7 holds of it. The rest is not looked at."""

    name: str
    documents: list[Element] = field(default_factory=list)
    # Elements such as a lone Creator, which no document can start with.
    pieces: list[Element] = field(default_factory=list)
    # Elements whose text is a document.
    encoded: list[Element] = field(default_factory=list)


def package_of(root: Element) -> Package | None:
    """The MPEG-7 in a file of another kind. None if the file is MPEG-7, or holds none."""
    if is_like_mpeg7(namespace_of(root)) or name_of(root).lower() == "mpeg7":
        return None
    known = package_name(root)
    package = Package(known or name_of(root)[:60])
    walk = etree.iterwalk(root, events=("start",), tag=etree.Element)
    for _, element in walk:
        name, is_ours = name_of(element), is_like_mpeg7(namespace_of(element))
        in_slot = bool(known) and element is not root and name_of(element.getparent()) in _SLOTS
        if (name.lower() == "mpeg7" and (is_ours or in_slot) and not _only_wraps(element)) or (
            is_ours and in_slot and name in FRAGMENTS
        ):
            package.documents.append(element)
            walk.skip_subtree()
        elif is_ours and in_slot:
            package.pieces.append(element)
            walk.skip_subtree()
        elif known and name in _SLOTS and _is_encoded(element):
            package.encoded.append(element)
    return package if package.documents or package.pieces or package.encoded else None


def _only_wraps(element: Element) -> bool:
    """Some repositories put an `mpeg7` of their own around the document."""
    return not is_like_mpeg7(namespace_of(element)) and bool(children(element, "Mpeg7"))


def _is_encoded(slot: Element) -> bool:
    start = (slot.text or "").lstrip()[:2000]
    return bool(_ESCAPED_ROOT.search(start) or _BASE64_ROOT.search("".join(start.split())))
