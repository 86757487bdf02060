"""Other producers' ways of writing descriptors, times and numbers, and their correction.

The reader, the validator and repair all run these rules. None of them needs a schema.
"""

import re
from collections.abc import Iterator
from fractions import Fraction

from lxml import etree

from mpeg7audio.description.kinds import CONTAINERS, KINDS, Kind
from mpeg7audio.description.times import format_duration, parse_time_point
from mpeg7audio.document.names import XSI, XSI_TYPE
from mpeg7audio.document.numbers import respell
from mpeg7audio.document.tree import (
    FIELD_TAGS,
    SERIES_TAGS,
    Document,
    Element,
    children,
    field_axes,
    name_of,
    namespace_of,
    quoted,
    set_text,
    text_of,
    type_name,
)

DESCRIPTOR_TAGS = ("AudioDescriptor", "AudioDescriptionScheme")
# Every element that holds a descriptor or scheme of any type.
HOLDER_TAGS = (*DESCRIPTOR_TAGS, "DescriptionUnit", "Descriptor", "AudioFeature")

# Media times. Those of the calendar have names that other tools use for other things.
POINT_TAGS = ("MediaTimePoint",)
DURATION_TAGS = ("MediaRelTimePoint", "MediaDuration")

KIND_BY_TYPE = {
    kind.xml_type: kind
    for kind in KINDS.values()
    if not kind.borrowed and kind.name != "signature"  # These two use another kind's type.
}
CONTAINER_BY_TYPE = {container.xml_type: container for container in CONTAINERS}

# No sound has harmonics this many octaves above 1 kHz, so a larger limit must be in hertz.
HIGHEST_OCTAVE = 10
IN_HERTZ = "the limit is in hertz, not in octaves from 1 kHz (MPEG7AudioEnc does this)"
WRITTEN_TWICE = "every value is written twice, which doubles its length (MPEG7AudioEnc does this)"

_KIND_BY_TAG = {kind.element: kind for kind in KINDS.values() if kind.element}
_TYPES = {name.lower(): name for name in (*KIND_BY_TYPE, *CONTAINER_BY_TYPE, "SilenceType")}
_TAGS = {
    name.lower(): name
    for name in (*_KIND_BY_TAG, *SERIES_TAGS, *FIELD_TAGS, "Scalar", "Vector", "Scaling")
}
_XSI_NAMES = ("type", "nil", "schemaLocation", "noNamespaceSchemaLocation")
_DECIMAL_POINT = re.compile(r"(.{0,40}T\d\d:\d\d:\d\d)\.(\d{1,9})((?:[+-]\d\d:\d\d|Z)?)")
_DECIMAL_DURATION = re.compile(r"(-?P(?:\d+D)?T(?:\d+H)?(?:\d+M)?\d+)\.(\d{1,9})S")


def described(element: Element) -> Iterator[tuple[Element, Kind]]:
    """Each element with numbers in a descriptor or scheme of a known type, and its kind."""
    name = "AudioSpectrumBasisType" if name_of(element) == "SpectrumBasis" else type_name(element)
    if name in KIND_BY_TYPE:
        yield element, KIND_BY_TYPE[name]
    elif container := CONTAINER_BY_TYPE.get(name):
        for child in children(element):
            kind = _KIND_BY_TAG.get(name_of(child))
            if kind and kind.name in container.parts:
                yield child, kind
        # ISO's conformance file has a state path with nothing around its series.
        if len(container.parts) == 1 and element.find("{*}SeriesOfScalar") is not None:
            yield element, KINDS[container.parts[0]]


def mend_dialects(document: Document) -> None:
    """Run every rule of this module."""
    for element in document.find_all(*HOLDER_TAGS):
        misspelt_type(document, element)
        if type_name(element).lower() in _TYPES:
            scheme_as_descriptor(document, element)
            for each in element.iter(etree.Element):
                element_case(document, each)
                misplaced_attributes(document, each)
            for part, kind in described(element):
                abstract_part(document, part, kind)
    for element in document.find_all(*FIELD_TAGS, "Scalar", "Vector"):
        number_spelling(document, element)
    for element in document.find_all(*POINT_TAGS, *DURATION_TAGS):
        time_spelling(document, element, duration=name_of(element) in DURATION_TAGS)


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
    habit = " (the reference software's timbre examples do this)" * (name == "scalar")
    message = f"{name} should be {meant}: names are case-sensitive{habit}"
    document.fault(element, "name-case", message, f"renamed {name} to {meant}")
    element.tag = f"{{{namespace_of(element)}}}{meant}"


def rename_attribute(
    document: Document, element: Element, name: str, meant: str, rule: str, message: str
) -> None:
    """Rename an attribute, unless the element has the other one too."""
    if meant in element.attrib:
        return
    shown = [
        re.sub(r"\{.*\}", "mpeg7:", each.replace(f"{{{XSI}}}", "xsi:")) for each in (name, meant)
    ]
    document.fault(element, rule, message, "renamed the attribute {} to {}".format(*shown), name)
    set_attribute(element, meant, element.attrib.pop(name))


def set_attribute(element: Element, name: str, value: str) -> None:
    """Set an attribute. If mpeg7:dim needs a prefix declared, it gets the usual one."""
    if name.endswith("}dim"):
        etree.register_namespace("mpeg7", namespace_of(element))
    element.set(name, value)


def misspelt_type(document: Document, element: Element) -> None:
    """`AudioSignalQuality` for `AudioSignalQualityType`."""
    name = type_name(element)
    meant = _TYPES.get(name.lower()) or _TYPES.get(f"{name.lower()}type")
    prefix = element.get(XSI_TYPE, "").strip().rpartition(":")[0]
    if meant and meant != name and element.nsmap.get(prefix or None) == namespace_of(element):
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
            message = f"{plain} must have no prefix (MPEG7AudioEnc puts it in the xsi namespace)"
        elif name == "dim" and name_of(element) in FIELD_TAGS and field_axes(element):
            meant = f"{{{namespace_of(element)}}}dim"
            message = "the shape of a matrix must be written mpeg7:dim, with the prefix"
        elif name == "Confidence" and "RelativeDelay" in (name_of(element) + type_name(element)):
            meant = "Reliability"
            message = "the schema calls this attribute Reliability (a draft called it Confidence)"
        else:
            continue
        rename_attribute(document, element, name, meant, "attribute-name", message)


def abstract_part(document: Document, part: Element, kind: Kind) -> None:
    """HarmonicRatio and its like, written the natural way."""
    if kind.borrowed and XSI_TYPE not in part.attrib:
        message = (
            f"{name_of(part)} needs an xsi:type. This is a defect of the standard's schema, which "
            f"gives it an abstract type; borrowing {kind.xml_type} satisfies it"
        )
        document.fault(part, "abstract-type", message, f'added xsi:type="{kind.xml_type}"')
        set_type(part, kind.xml_type)


def number_spelling(document: Document, element: Element) -> None:
    """`-1.#IND00`, `nan` and `inf`."""
    if flaw := document.numbers(element).misspelt:
        meant = respell(flaw.word)
        habit = " (this is how the Windows C runtime prints it)" * ("#" in flaw.word)
        others = f", and {flaw.occurrences - 1} more like it" * (flaw.occurrences > 1)
        message = f"{quoted(flaw.word)} must be written {meant}{others}{habit}"
        document.fault(
            element, "number-spelling", message, f"wrote {meant} for {flaw.word}{others}"
        )
        element.text = element.text and respell(element.text)
        if name_of(element) == "Scalar":
            # libxml2 would refuse NaN with white space after it.
            set_text(element, respell(text_of(element)).strip())
        for comment in element:
            comment.tail = comment.tail and respell(comment.tail)


def time_spelling(document: Document, element: Element, *, duration: bool) -> None:
    """A time in a notation that the schema refuses, but that can mean only one thing."""
    text = text_of(element)
    if correction := respell_time(text, duration=duration):
        meant, cause = correction
        message = f"{name_of(element)} {quoted(text)} {cause}; expected {meant}"
        document.fault(element, "time-spelling", message, f"wrote {meant} for {quoted(text)}")
        set_text(element, meant)


def respell_time(text: str, *, duration: bool) -> tuple[str, str] | None:
    """The standard's spelling of a time, and what was wrong; or None if there is no other."""
    bare = text.strip()
    if duration and re.fullmatch(r"T\d\d:[0-5]\d:[0-5]\d(:\d{1,9})?(F\d{1,9})?", bare, re.ASCII):
        try:
            length: Fraction = parse_time_point(bare)
        except ValueError:
            return None
        return format_duration(length), "is a clock time, not a duration (Opencast does this)"
    if match := (_DECIMAL_DURATION if duration else _DECIMAL_POINT).fullmatch(bare):
        count, per_second = int(match[2]), 10 ** len(match[2])
        if duration:
            meant = f"{match[1]}S{count}N{per_second}F"
        else:
            meant = f"{match[1]}:{count}F{per_second}{match[3].replace('Z', '+00:00')}"
        return meant, "has decimal seconds, where MPEG-7 counts fractions"
    if bare != text and bare:
        return bare, "has white space around it, which the standard's schema does not trim"
    return None


def is_doubled(document: Document, series: Element, kind: Kind) -> bool:
    """Whether a pitch series is made of pairs, and is twice as long as the series beside it."""
    raw = series.find("{*}Raw") if kind.name == "fundamental" else None
    if raw is None or not document.numbers(raw).paired:
        return False
    others = [
        document.numbers(field).count
        for other in series.iterfind("../../*/{*}SeriesOfScalar")
        if other is not series and other.get("hopSize") == series.get("hopSize")
        for field in other.iterchildren("{*}Raw", "{*}Min", "{*}Mean")
    ]
    return bool(others) and 1.5 * max(others) < document.numbers(raw).count < 2.5 * max(others)
