"""Adding, moving and removing elements, among others that the writer knows nothing about."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any, TypeVar

from lxml import etree

from mpeg7audio.document.dialects.naming import set_type, type_prefix
from mpeg7audio.document.names import EXTENSION_NAMESPACES, EXTENSION_PREFIX, NAMESPACES, XSI_TYPE
from mpeg7audio.document.tree import Element, children, find, name_of, namespace_of, set_text
from mpeg7audio.document.writing.draft import as_text
from mpeg7audio.document.writing.order import LATER

Value = TypeVar("Value")

_EXTENSIONS = {NAMESPACES[edition]: name for edition, name in EXTENSION_NAMESPACES.items()}


def add(
    parent: Element,
    path: str,
    text: object = None,
    attributes: Mapping[str, object] | None = None,
    *,
    xsi_type: str | None = None,
) -> Element:
    """Add new elements along `path`, such as "Tool/Name", where the schema wants them.

    The last gets the text and attributes, and is returned. Attributes that are None are left out.
    """
    namespace = namespace_of(parent)
    extends = xsi_type and xsi_type.startswith(f"{EXTENSION_PREFIX}:")
    prefixes = {EXTENSION_PREFIX: _EXTENSIONS.get(namespace, namespace)} if extends else None
    is_old_parent = True
    for name in path.split("/"):
        later = _first_later(parent, name) if name in LATER and is_old_parent else None
        element = etree.SubElement(parent, f"{{{namespace}}}{name}", nsmap=prefixes)
        if later is not None:
            later.addprevious(element)
        parent, is_old_parent = element, False
    if extends:
        element.set(XSI_TYPE, xsi_type)
    elif xsi_type:
        set_type(element, xsi_type)
    for name, value in (attributes or {}).items():
        if value is not None:
            element.set(name, as_text(value))
    if text is not None:
        element.text = as_text(text)
    return element


def _first_later(parent: Element, name: str) -> Element | None:
    """The first node that must follow a child of this name."""
    if name not in LATER:
        return None
    names, first = LATER[name], None
    # From the end, so that adding thousands of one name does not pass them all each time.
    for child in reversed(parent):
        own = name_of(child)
        if own == name:
            break
        if own in names:
            first = child
    return None if first is None else _with_comments(first)[0]


def _with_comments(element: Element) -> list[Element]:
    """An element, after the comments just above it, which are taken to be about it."""
    nodes = [element]
    for node in element.itersiblings(preceding=True):
        if isinstance(node.tag, str):
            break
        nodes.insert(0, node)
    return nodes


def ensure(parent: Element, path: str) -> Element:
    """The first element at `path`. As much of the path as is missing is added."""
    found = find(parent, path)
    if found is not None:
        return found
    above, _, name = path.rpartition("/")
    return add(ensure(parent, above) if above else parent, name)


def put(parent: Element, path: str, text: object) -> None:
    """Set the text at `path`. None removes the element, and any that it leaves empty."""
    if text is not None:
        set_text(ensure(parent, path), as_text(text))
    elif (found := find(parent, path)) is not None:
        prune(found, parent)


def put_attribute(element: Element, name: str, value: object) -> None:
    """Set an attribute, or remove it for None."""
    if value is None:
        element.attrib.pop(name, None)
    else:
        element.set(name, as_text(value))


def rename(element: Element, name: str) -> None:
    """Give an element another name in its namespace."""
    element.tag = f"{{{namespace_of(element)}}}{name}"


def remove(element: Element) -> None:
    """Take out an element and all that is in it."""
    parent = element.getparent()
    parent.remove(element)
    if not (parent.text or "").strip():
        parent.text = None


def dissolve(element: Element) -> None:
    """Take out an element, and leave its comments in its place."""
    for node in list(element.iter(etree.Comment, etree.ProcessingInstruction)):
        node.tail = None
        element.addprevious(node)
    remove(element)


def prune(element: Element, limit: Element) -> None:
    """Remove an element, and those between it and `limit` that then have no reason to exist."""
    parent = element.getparent()
    remove(element)
    while parent is not limit and all(map(_only_describes, children(parent))):
        element, parent = parent, parent.getparent()
        dissolve(element)


def _only_describes(child: Element) -> bool:
    return name_of(child) in ("Header", "DescriptionMetadata")


def place(parent: Element, element: Element) -> Element:
    """Put an element from elsewhere where the schema wants it."""
    later = _first_later(parent, name_of(element))
    _move(element, parent.append if later is None else later.addprevious)
    return element


def _move(element: Element, put_there: Callable[[Element], None]) -> None:
    # lxml drops a declaration if the new place has another prefix for its namespace, and does not
    # know that xsi:type uses it.
    typed = [each for each in element.iter(etree.Element) if XSI_TYPE in each.attrib]
    meant = [each.nsmap.get(type_prefix(each)) for each in typed]
    element.tail = None
    put_there(element)
    for each, namespace in zip(typed, meant, strict=True):
        if each.nsmap.get(type_prefix(each)) == namespace:
            continue
        name = each.get(XSI_TYPE).strip().rpartition(":")[2]
        for prefix, declared in each.nsmap.items():
            if declared == namespace:
                each.set(XSI_TYPE, f"{prefix}:{name}" if prefix else name)
                break


def arrange(elements: Iterable[Element]) -> None:
    """Put those elements that are siblings in this order. Each takes the place of another."""
    families: dict[Element, list[Element]] = defaultdict(list)
    for element in dict.fromkeys(elements):
        families[element.getparent()].append(element)
    for parent, wanted in families.items():
        if len(wanted) > 1:
            members = set(wanted)
            present = [child for child in parent if child in members]
            if present != wanted:
                _exchange(present, wanted)


def _exchange(present: list[Element], wanted: list[Element]) -> None:
    moves = [(old, new) for old, new in zip(present, wanted, strict=True) if old is not new]
    groups = [_with_comments(new) for _, new in moves]
    places = [etree.Element("place") for _ in moves]
    for (old, _), marker in zip(moves, places, strict=True):
        old.addnext(marker)
    for nodes, marker in zip(groups, places, strict=True):
        for node in nodes:
            _move(node, marker.addprevious)
    for marker in places:
        remove(marker)


def differences(old: Any, new: Any) -> set[str]:
    """The names of the fields in which two dataclasses of one type differ."""
    return {each.name for each in fields(new) if getattr(old, each.name) != getattr(new, each.name)}


def put_list(
    present: Mapping[Element, Value],
    wanted: Sequence[Value],
    write: Callable[[Value], Element],
    discard: Callable[[Element], None] = remove,
) -> None:
    """Make a list of elements say `wanted`. Those that say one of its values already stay."""
    unclaimed = dict(present)
    elements = []
    for value in wanted:
        element = next((each for each, said in unclaimed.items() if said == value), None)
        if element is None:
            element = write(value)
        else:
            del unclaimed[element]
        elements.append(element)
    for element in unclaimed:
        discard(element)
    arrange(elements)
