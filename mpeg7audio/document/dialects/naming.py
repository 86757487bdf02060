"""Wrong names of types, elements and attributes in descriptors, and their correction."""

import re

from lxml import etree

from mpeg7audio.description.kinds import Kind
from mpeg7audio.document.dialects.descriptors import (
    CONTAINER_BY_TYPE,
    DESCRIPTOR_TAGS,
    KIND_BY_TAG,
    KIND_BY_TYPE,
    described,
)
from mpeg7audio.document.dialects.habits import Habit
from mpeg7audio.document.names import XSI, XSI_TYPE
from mpeg7audio.document.tree import (
    FIELD_TAGS,
    SERIES_TAGS,
    Document,
    Element,
    field_axes,
    name_of,
    namespace_of,
    type_name,
)

_TYPES = {name.lower(): name for name in (*KIND_BY_TYPE, *CONTAINER_BY_TYPE, "SilenceType")}
_TAGS = {
    name.lower(): name
    for name in (*KIND_BY_TAG, *SERIES_TAGS, *FIELD_TAGS, "Scalar", "Vector", "Scaling")
}
_XSI_NAMES = ("type", "nil", "schemaLocation", "noNamespaceSchemaLocation")


def mend_names(document: Document, holder: Element) -> None:
    """Run every rule of this module on an element that holds a descriptor or scheme."""
    misspelt_type(document, holder)
    if type_name(holder).lower() not in _TYPES:
        return
    scheme_as_descriptor(document, holder)
    for element in holder.iter(etree.Element):
        element_case(document, element)
        misplaced_attributes(document, element)
    for part, kind in described(holder):
        abstract_part(document, part, kind)


def type_prefix(element: Element) -> str | None:
    """The prefix of an element's xsi:type, as a key of its `nsmap`."""
    return str(element.get(XSI_TYPE, "")).strip().rpartition(":")[0] or None


def set_type(element: Element, name: str) -> None:
    """Give an element the xsi:type `name` from its own namespace."""
    element.set(XSI_TYPE, f"{element.prefix}:{name}" if element.prefix else name)


def respell_type(document: Document, element: Element, meant: str) -> None:
    """Correct an xsi:type that differs from `meant` in letter case, or lacks the ending."""
    name = type_name(element)
    message = f"there is no type {name}; it is spelt {meant}"
    document.fault(element, "unknown-type", message, f"changed the type {name} to {meant}")
    element.set(XSI_TYPE, element.get(XSI_TYPE).strip().removesuffix(name) + meant)


def rename_element(document: Document, element: Element, meant: str) -> None:
    """Correct the letter case of an element's name."""
    name = name_of(element)
    message = f"{name} should be {meant}: names are case-sensitive"
    if name == "scalar":
        message = Habit.LOWER_CASE_SCALAR.noted(message)
    document.fault(element, "name-case", message, f"renamed {name} to {meant}")
    element.tag = f"{{{namespace_of(element)}}}{meant}"


def rename_attribute(
    document: Document, element: Element, name: str, meant: str, message: str
) -> None:
    """Rename an attribute, unless the element has the other one too."""
    if meant in element.attrib:
        return
    change = f"renamed the attribute {_prefixed(name)} to {_prefixed(meant)}"
    document.fault(element, "attribute-name", message, change, attribute=name)
    element.set(meant, element.attrib.pop(name))


def _prefixed(attribute: str) -> str:
    return re.sub(r"\{.*\}", "mpeg7:", attribute.replace(f"{{{XSI}}}", "xsi:"))


def misspelt_type(document: Document, element: Element) -> None:
    """`AudioSignalQuality` for `AudioSignalQualityType`."""
    name = type_name(element)
    meant = _TYPES.get(name.lower()) or _TYPES.get(f"{name.lower()}type")
    if meant and meant != name and element.nsmap.get(type_prefix(element)) == namespace_of(element):
        respell_type(document, element, meant)


def scheme_as_descriptor(document: Document, element: Element) -> None:
    """A description scheme in AudioDescriptor, or a descriptor in AudioDescriptionScheme."""
    name, container = name_of(element), CONTAINER_BY_TYPE.get(type_name(element))
    meant = container.tag if container else "AudioDescriptor"
    if name in DESCRIPTOR_TAGS and name != meant:
        message = f"{type_name(element)} belongs in {meant}, not in {name}"
        document.fault(element, "wrong-type", message, f"renamed {name} to {meant}")
        element.tag = f"{{{namespace_of(element)}}}{meant}"


def element_case(document: Document, element: Element) -> None:
    """`scalar` for `Scalar`."""
    name = name_of(element)
    meant = _TAGS.get(name.lower(), name)
    if meant != name:
        rename_element(document, element, meant)


def misplaced_attributes(document: Document, element: Element) -> None:
    """Attributes with a prefix that they should not have, or without one that they should."""
    for name in element.keys():  # noqa: SIM118 - a copy, since the loop renames them
        namespace, _, plain = name.rpartition("}")
        if namespace[1:] == XSI and plain not in _XSI_NAMES:
            meant = plain
            message = Habit.XSI_ATTRIBUTE.noted(f"{plain} must have no prefix")
        elif name == "dim" and name_of(element) in FIELD_TAGS and field_axes(element):
            meant = f"{{{namespace_of(element)}}}dim"
            message = "the shape of a matrix must be written mpeg7:dim, with the prefix"
        elif name == "Confidence" and "RelativeDelay" in (name_of(element) + type_name(element)):
            meant = "Reliability"
            message = Habit.DRAFT_CONFIDENCE.noted("the schema calls this attribute Reliability")
        else:
            continue
        rename_attribute(document, element, name, meant, message)


def abstract_part(document: Document, part: Element, kind: Kind) -> None:
    """HarmonicRatio and its like, written the natural way."""
    if kind.borrowed and XSI_TYPE not in part.attrib:
        message = (
            f"{name_of(part)} needs an xsi:type. This is a defect of the standard's schema, which "
            f"gives it an abstract type; borrowing {kind.xml_type} satisfies it"
        )
        document.fault(part, "abstract-type", message, f'added xsi:type="{kind.xml_type}"')
        set_type(part, kind.xml_type)
