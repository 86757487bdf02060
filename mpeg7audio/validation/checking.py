"""The order in which a parsed document meets the schema and the rules."""

from collections.abc import Sequence

from lxml import etree

from mpeg7audio.document.dialects.namespaces import (
    edition_of,
    mend_declarations,
    mend_edition,
    mend_namespaces,
    name_dim_prefix,
)
from mpeg7audio.document.dialects.spelling import mend_dialects, number_spelling
from mpeg7audio.document.names import MEDIAINFO_NAMESPACE
from mpeg7audio.document.numbers import EMPTY_EXPONENT
from mpeg7audio.document.tree import Document, Element, children, namespace_of, quoted
from mpeg7audio.validation.choosing import is_profile, schema_for
from mpeg7audio.validation.model_rules import check_models
from mpeg7audio.validation.reference_rules import check_references
from mpeg7audio.validation.rules import NOT_CHECKED, RULES
from mpeg7audio.validation.schemas import Schema, UserSchema, is_of_2004
from mpeg7audio.validation.series_rules import check_counts, check_descriptors, unreadable_numbers
from mpeg7audio.validation.time_rules import Spans, check_times
from mpeg7audio.validation.verdict import Complaint, complaints, complaints_if_trimmed
from mpeg7audio.validation.visual_rules import check_visual

_ATTRIBUTE_VALUES = etree.XPath("//@*", smart_strings=False)


def check(document: Document, schema_files: Sequence[str] = ()) -> None:
    """Record every fault in `document.faults`, and correct in its tree all that can be."""
    schema = _schema(document, schema_files)
    found = complaints(document.root, schema) if schema else None
    passed = found == []
    if schema and found:
        found = complaints_if_trimmed(document.root, schema, found)
    if passed:
        mend_declarations(document, [document.root])
        for field in document.lists:
            number_spelling(document, field)
    else:
        is_mediainfo = namespace_of(document.root) == MEDIAINFO_NAMESPACE
        if not (is_mediainfo and schema) and not mend_namespaces(document):
            return
        if not schema_files:
            mend_edition(document, is_of_2004)
        mend_dialects(document)
        schema = _schema(document, schema_files)
    assert schema
    unreadable_numbers(document)
    measured = check_counts(document)
    if not passed or _has_empty_exponent(document):
        from mpeg7audio.validation.structure import check_structure

        check_structure(document, schema)
    _add_unexplained(document, found or [])
    _unchecked_profile(document, schema)
    spans = Spans()
    check_descriptors(document, measured, spans)
    check_models(document, measured)
    check_visual(document)
    check_times(document, spans)
    check_references(document)
    name_dim_prefix(document)


def _schema(document: Document, schema_files: Sequence[str]) -> Schema | None:
    schema = schema_for(document, schema_files)
    # Without MediaInfo's own schema, its dialect is checked as the edition that it extends.
    if namespace_of(document.root) == MEDIAINFO_NAMESPACE and isinstance(schema, UserSchema):
        return schema if schema.has_root(document.root.tag) else None
    return schema


def _has_empty_exponent(document: Document) -> bool:
    """Whether any word outside the series looks like one. Only its type can say if it is."""
    texts = (each.text for each in document.root.iter() if each not in document.lists)
    if any(map(EMPTY_EXPONENT.search, filter(None, texts))):
        return True
    return any(map(EMPTY_EXPONENT.search, set(_ATTRIBUTE_VALUES(document.root))))


def _add_unexplained(document: Document, found: list[Complaint]) -> None:
    """Pass on libxml2's own words where nothing else accounts for its verdict."""
    explained = any(
        fault.rule == NOT_CHECKED or RULES[fault.rule] == ("schema", "error")
        for fault in document.faults
    )
    for complaint in found:
        # Keys and unique values are found only in profiles, and only libxml2 checks them.
        if not explained or complaint.type == etree.ErrorTypes.SCHEMAV_CVC_IDC:
            message = complaint.message.replace(f"{{{namespace_of(document.root)}}}", "")
            document.fault(_subject(document, complaint), "schema-constraint", message[:400])


def _subject(document: Document, complaint: Complaint) -> Element:
    root = document.root
    prefixes = {prefix: uri for prefix, uri in root.nsmap.items() if prefix}
    try:
        return root.xpath(complaint.path or ".", namespaces=prefixes)[0]
    except (etree.XPathError, IndexError):
        return root


def _unchecked_profile(document: Document, schema: Schema) -> None:
    """A document may claim a profile, which forbids much that the standard allows."""
    edition = edition_of(document)
    for profile in children(document.root, "DescriptionProfile"):
        if edition and (schema.edition or not is_profile(schema, edition)):
            name = quoted(profile.get("profileAndLevelIndication", "").strip(), 120)
            message = (
                f"the document declares the profile {name}, but was checked only against the "
                "whole standard; give the profile's schema with --schema"
            )
            document.fault(profile, "profile-not-checked", message)
