"""The order in which a parsed document meets the schema and the rules."""

import re
from contextlib import suppress
from copy import deepcopy

from lxml import etree

from mpeg7audio.document.dialects.namespaces import (
    edition_of,
    mend_declarations,
    mend_edition,
    mend_namespaces,
    name_dim_prefix,
)
from mpeg7audio.document.dialects.spelling import mend_dialects, number_spelling
from mpeg7audio.document.names import EXTENSION_NAMESPACES
from mpeg7audio.document.timing import Clock
from mpeg7audio.document.tree import Document, Element, namespace_of, set_text, text_of
from mpeg7audio.files import StrPath
from mpeg7audio.validation.model_rules import check_models
from mpeg7audio.validation.reference_rules import check_references
from mpeg7audio.validation.rules import NOT_CHECKED, RULES
from mpeg7audio.validation.schemas import MODEL_IN_USE, Schema, our_schema, user_schema
from mpeg7audio.validation.series_rules import check_counts, check_descriptors, unreadable_numbers
from mpeg7audio.validation.time_rules import check_times

# libxml2 takes a float with an empty exponent, such as 1e, which the XSD specification does not.
_EMPTY_EXPONENT = re.compile(r"(?<!\S)[+-]?[0-9.]++[eE][+-]?(?!\S)")
# And it refuses white space after NaN and INF, which the specification allows.
_PADDED_SPECIAL = re.compile(r"[ \t\r\n]*+(?:NaN|-?INF)[ \t\r\n]+")
_MANY = 1000
_ELEMENT_COUNT = etree.XPath("count(//*)")
_ATTRIBUTE_VALUES = etree.XPath("//@*", smart_strings=False)


def check(document: Document, schema_file: StrPath | None = None) -> None:
    """Record every fault in `document.faults`, and correct in its tree all that can be."""
    schema = _schema_for(document, schema_file)
    complaints = _complaints(document.root, schema) if schema else []
    passed = bool(schema) and not complaints
    if schema and (trimmed := _trimmed_copy(document.root, complaints)) is not None:
        complaints = _complaints(trimmed, schema)
    if passed:
        mend_declarations(document, [document.root])
        for field in document.lists:
            number_spelling(document, field)
    else:
        if not mend_namespaces(document):
            return
        if schema_file is None:
            mend_edition(document)
        mend_dialects(document)
        schema = _schema_for(document, schema_file)
    assert schema
    unreadable_numbers(document)
    measured = check_counts(document)
    if not passed or _has_empty_exponent(document):
        with MODEL_IN_USE:
            from mpeg7audio.validation.structure import check_structure

            check_structure(document, schema)
    _add_unexplained(document, complaints)
    clock = Clock()
    check_descriptors(document, measured, clock)
    check_models(document, measured)
    check_times(document, clock)
    check_references(document)
    name_dim_prefix(document)


def _schema_for(document: Document, schema_file: StrPath | None) -> Schema | None:
    edition = edition_of(document)
    if schema_file is None:
        return our_schema(edition) if edition else None
    extended = edition and document.root.xpath(
        "boolean(//namespace::*[.=$uri])", uri=EXTENSION_NAMESPACES[edition]
    )
    plain = user_schema(schema_file)
    # Over a schema that lacks this edition, the extension would bring in our own types instead.
    if extended and plain.has_root(document.root.tag):
        return user_schema(schema_file, edition)
    return plain


def _complaints(root: Element, schema: Schema) -> list[etree._LogEntry]:
    with schema.compiled.borrow() as compiled:
        # lxml finds the path of each error by counting siblings, which for a fault in each of
        # 20,000 segments takes longer than all else. A stream gives no paths, but misses repeated
        # ids.
        if _ELEMENT_COUNT(root) > _MANY:
            parser = etree.XMLParser(schema=compiled, huge_tree=True)
            with suppress(etree.XMLSyntaxError):
                etree.fromstring(etree.tostring(root), parser)
            if len(parser.error_log) > _MANY:
                return list(parser.error_log)
        return [] if compiled.validate(root) else list(compiled.error_log)


def _trimmed_copy(root: Element, complaints: list[etree._LogEntry]) -> Element | None:
    """The tree without white space after NaN and INF, if libxml2 may have minded any."""
    bad_value = etree.ErrorTypes.SCHEMAV_CVC_DATATYPE_VALID_1_2_1
    if all(each.type != bad_value for each in complaints) or not _padded_values(root):
        return None
    copy = deepcopy(root)
    for element, attribute in _padded_values(copy):
        if attribute:
            element.set(attribute, element.get(attribute).strip())
        else:
            set_text(element, text_of(element).strip())
    return copy


def _padded_values(root: Element) -> list[tuple[Element, str | None]]:
    """Each element with such a value, and the attribute that has it, if it is not the text."""
    return [
        (element, attribute)
        for element in root.iter(etree.Element)
        for attribute, text in [(None, text_of(element)), *element.items()]
        if _PADDED_SPECIAL.fullmatch(text)
    ]


def _has_empty_exponent(document: Document) -> bool:
    """Whether any word outside the series looks like one. Only its type can say if it is."""
    texts = [each.text for each in document.root.iter() if each not in document.lists]
    values = _ATTRIBUTE_VALUES(document.root)
    return _EMPTY_EXPONENT.search(" ".join(filter(None, texts + values))) is not None


def _add_unexplained(document: Document, complaints: list[etree._LogEntry]) -> None:
    """Pass on libxml2's own words where nothing else accounts for its verdict."""
    explained = any(
        fault.rule == NOT_CHECKED or RULES[fault.rule] == ("schema", "error")
        for fault in document.faults
    )
    for complaint in complaints:
        # Keys and unique values are found only in profiles, and only libxml2 checks them.
        if not explained or complaint.type == etree.ErrorTypes.SCHEMAV_CVC_IDC:
            message = complaint.message.replace(f"{{{namespace_of(document.root)}}}", "")
            document.fault(_subject(document, complaint), "schema-constraint", message[:400])


def _subject(document: Document, complaint: etree._LogEntry) -> Element:
    root = document.root
    prefixes = {prefix: uri for prefix, uri in root.nsmap.items() if prefix}
    try:
        return root.xpath(complaint.path or ".", namespaces=prefixes)[0]
    except (etree.XPathError, IndexError):
        return root
