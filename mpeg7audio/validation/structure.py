"""Every way in which a document breaks its schema, in plain words.

This runs only on a document that libxml2 refused or may have misjudged. What has only one possible
correction is corrected in the tree, and the check goes on below it.
"""

import re
from functools import lru_cache

from mpeg7audio.document.dialects.habits import BY_ELEMENT
from mpeg7audio.document.dialects.naming import rename_attribute, rename_element, type_prefix
from mpeg7audio.document.names import XML, XSI, XSI_TYPE
from mpeg7audio.document.numbers import is_blank, iter_words
from mpeg7audio.document.tree import (
    FIELD_TAGS,
    Document,
    Element,
    children,
    descendants,
    name_of,
    namespace_of,
    quoted,
    set_text,
    text_of,
    type_name,
)
from mpeg7audio.validation.children import ContentModel, Diagnosis, content_model
from mpeg7audio.validation.element_types import element_type, listing, nearest
from mpeg7audio.validation.model.judging import accepts
from mpeg7audio.validation.model.types import (
    ANY_TYPE,
    ComplexType,
    Declaration,
    SimpleType,
    text_type,
)
from mpeg7audio.validation.rules import NOT_CHECKED
from mpeg7audio.validation.schemas import Schema
from mpeg7audio.validation.values import expectation, mended, objection

_XML = f"{{{XML}}}"
_NO_ATTRIBUTES = ComplexType()
# What a dialect may rightly have and the standard does not.
_ADDITIONS = ("unknown-element", "surplus-element", "unknown-attribute")
# Longer runs of children are seldom seen twice, and would fill the memory.
_LONGEST_REMEMBERED = 50
_QNAME = re.compile(r"\s*(?:([^\W\d][\w.-]*):)?[^\W\d][\w.-]*\s*")
_ONE_TOKEN = "a defect of the standard's schema, which lets a word lexicon hold only one word"
_HINTS = {f"{{{XSI}}}{name}" for name in ("type", "schemaLocation", "noNamespaceSchemaLocation")}


def _plain(tag: str) -> str:
    return tag.rpartition("}")[2]


def _attribute_name(name: str) -> str:
    if name.startswith(_XML):
        return f"xml:{_plain(name)}"
    if name.startswith(f"{{{XSI}}}"):
        return f"xsi:{_plain(name)}"
    return "mpeg7:dim" if name.endswith("}dim") else _plain(name)


@lru_cache(maxsize=1024)
def _diagnose(model: ContentModel, tags: tuple[str, ...]) -> Diagnosis:
    return model.diagnose(tags)


def check_structure(document: Document, schema: Schema) -> None:
    """Record the document's faults against `schema`."""
    root = document.root
    declaration = schema.model.root(root.tag)
    if declaration is None:
        message = f"the schema has no root element {name_of(root)} in {namespace_of(root)}"
        document.fault(root, "root-element", message)
    else:
        _Walk(document, schema).element(root, declaration)


class _Walk:
    def __init__(self, document: Document, schema: Schema) -> None:
        self.document, self.schema = document, schema
        self.ids: set[str] = set()

    def fault(
        self,
        element: Element,
        rule: str,
        message: str,
        change: str | None = None,
        attribute: str | None = None,
    ) -> None:
        if self.document.dialect and rule in _ADDITIONS:
            subject = f"the attribute {_attribute_name(attribute)}" if attribute else "this element"
            rule = NOT_CHECKED
            message = (
                f"{subject} may be one of MediaInfo's additions, and was not checked: in the "
                f"standard, {message}"
            )
        elif habit := BY_ELEMENT.get((rule, name_of(element))):
            message = habit.noted(message)
        self.document.fault(element, rule, message, change, attribute)

    def element(self, element: Element, declaration: Declaration) -> None:
        declared = self.schema.model.type_of(declaration)
        xsd_type = element_type(self.document, self.schema, element, declared)
        if xsd_type is None or xsd_type is ANY_TYPE:
            return
        holder = xsd_type if isinstance(xsd_type, ComplexType) else _NO_ATTRIBUTES
        self.attributes(element, holder, declaration)
        simple_type = text_type(xsd_type)
        if simple_type is None:
            self.content(element, holder)
        elif below := children(element):
            for child in below:
                message = f"{name_of(element)} can hold only text, not {name_of(child)}"
                self.fault(child, "unknown-element", message)
        # A series' numbers were checked as they were read.
        elif element not in self.document.lists:
            text = text_of(element)
            if text or not (declaration.has_value or declaration.nillable):
                self.value(element, None, simple_type, text)

    def attributes(self, element: Element, holder: ComplexType, declaration: Declaration) -> None:
        allowed = holder.attributes
        for name in element.keys():  # noqa: SIM118 - a copy, since the loop renames them
            is_nil = name == f"{{{XSI}}}nil" and declaration.nillable
            if not (name in allowed or name in _HINTS or holder.has_wildcard or is_nil):
                self.unknown_attribute(element, name, list(allowed))
        present = dict(element.items())
        for name, attribute in allowed.items():
            text = present.get(name)
            if text is not None and attribute.fixed not in (None, text.strip()):
                message = f"{_attribute_name(name)} can only be {attribute.fixed}"
                self.document.fault(element, "invalid-value", message, attribute=name)
            elif text is not None:
                self.value(element, name, attribute.type, text)
            elif attribute.required:
                message = f"{name_of(element)} needs the attribute {_attribute_name(name)}"
                self.fault(
                    element, "missing-attribute", f"{message}: {expectation(attribute.type)}"
                )

    def unknown_attribute(self, element: Element, name: str, allowed: list[str]) -> None:
        shown = _attribute_name(name)
        # A series' matrix is right to have mpeg7:dim, whatever a wrong xsi:type on it would want.
        is_right = name == f"{{{namespace_of(element)}}}dim" and name_of(element) in FIELD_TAGS
        for meant in () if is_right else allowed:
            ours = not name.startswith("{") or "mpeg7" in name or name.startswith(f"{{{XSI}}}")
            same = _plain(meant).lower() == _plain(name).lower()
            if ours and same and meant not in element.attrib:
                message = f"the attribute {shown} should be {_attribute_name(meant)}"
                rename_attribute(self.document, element, name, meant, message)
                return
        names = sorted(map(_attribute_name, allowed))
        if guess := nearest(shown, names, cutoff=0.7):
            advice = f"did you mean {guess}?"
        else:
            advice = f"it can have {listing(names, 'and') or 'none'}"
        message = f"{name_of(element)} cannot have the attribute {shown}; {advice}"
        self.fault(element, "unknown-attribute", message, attribute=name)

    def value(
        self, element: Element, attribute: str | None, simple_type: SimpleType, text: str
    ) -> None:
        subject = _attribute_name(attribute) if attribute else name_of(element)
        if "QName" in simple_type.names:
            match = _QNAME.fullmatch(text)
            valid = match is not None and match[1] in (None, "xml", *element.nsmap)
        else:
            valid = accepts(simple_type, text)
        if valid:
            if "ID" in (simple_type.list_of or simple_type).names:
                self.identifiers(element, attribute, text)
            return
        if correction := mended(simple_type, text):
            meant, rule, cause = correction
            message = f"{subject} {quoted(text)} {cause}; expected {quoted(meant)}"
            change = f"wrote {quoted(meant)} for {quoted(text)}"
            self.document.fault(element, rule, message, change, attribute)
            if attribute:
                element.set(attribute, meant)
            else:
                set_text(element, meant)
            return
        message = f"{subject} {objection(simple_type, text)}"
        if subject == "totalNumOfSamples" and text.strip() == "0":
            message += " (a defect of the standard's schema: even an empty series must say 1)"
        self.document.fault(element, "invalid-value", message, attribute=attribute)

    def identifiers(self, element: Element, attribute: str | None, text: str) -> None:
        for name in iter_words(text):
            if name in self.ids:
                message = f"the id {quoted(name)} is already used by an earlier element"
                self.document.fault(element, "duplicate-id", message, attribute=attribute)
            self.ids.add(name)

    def content(self, element: Element, xsd_type: ComplexType) -> None:
        model = content_model(xsd_type.content)
        text = text_of(element)
        # An element that is declared empty cannot even hold white space.
        is_empty = not model.declarations and not model.is_open
        if not xsd_type.mixed and (not is_blank(text) or (text and is_empty)):
            self.unexpected_text(element, text)
        known = [child for child in children(element) if self.is_declared(child, model)]
        if not model.is_open:
            self.sequence(element, known, model)
        for child in known:
            self.element(child, model.declarations[child.tag])

    def unexpected_text(self, element: Element, text: str) -> None:
        if not is_blank(text):
            message = f"{name_of(element)} cannot hold the text {quoted(text.strip())}"
            self.fault(element, "unexpected-text", message)
        elif not children(element):
            message = f"{name_of(element)} must be empty, without even white space"
            self.fault(element, "unexpected-text", message, "removed the white space")
            set_text(element, "")
            element.text = None

    def is_declared(self, child: Element, model: ContentModel) -> bool:
        if child.tag in model.declarations or model.is_open:
            return child.tag in model.declarations
        name, parent = name_of(child), child.getparent()
        for tag in model.declarations:
            if tag.lower() == child.tag.lower() and _plain(tag) != name:
                rename_element(self.document, child, _plain(tag))
                return child.tag in model.declarations
        names = list(map(_plain, model.declarations))
        if name in names:
            advice = f"it is in the namespace {quoted(namespace_of(child))}, not in its parent's"
        elif guess := nearest(name, names, cutoff=0.75):
            advice = f"did you mean {guess}?"
        else:
            advice = f"expected {listing(names, most=12) or 'no child at all'}"
        self.fault(child, "unknown-element", f"{name_of(parent)} cannot hold {name}; {advice}")
        return False

    def sequence(self, parent: Element, known: list[Element], model: ContentModel) -> None:
        # The model's own strings stand for the tags, so that a long run takes little memory.
        tags = tuple(model.declarations[child.tag].tag for child in known)
        is_short = len(tags) <= _LONGEST_REMEMBERED
        diagnosis = _diagnose(model, tags) if is_short else model.diagnose(tags)
        for position, earlier in diagnosis.early:
            name, other = name_of(known[position]), name_of(known[earlier])
            message, change = f"{name} must come before {other}", f"moved {name} before {other}"
            self.fault(known[position], "element-order", message, change)
        for position, rival in diagnosis.surplus:
            name = name_of(known[position])
            other = name if rival is None else name_of(known[rival])
            excess = f"no more {name}" if other == name else f"{other} or {name}, but not both"
            message = f"{name_of(parent)} can hold {excess}"
            if name == "Token":
                message += f" ({_ONE_TOKEN})"
            self.fault(known[position], "surplus-element", message)
        first_at = {tag: tags.index(tag) for tag in set(tags)} if diagnosis.missing else {}
        for wanted, before in diagnosis.missing:
            needed = listing(list(map(_plain, wanted)))
            if any(first_at.get(tag, len(tags)) < (before or len(tags)) for tag in wanted):
                needed = f"another {needed}"
            message = f"{name_of(parent)} needs {needed}"
            if before is not None:
                message += f" before {name_of(known[before])}"
            self.fault(parent, "missing-element", message)
        if diagnosis.early:
            _reorder(parent, known, diagnosis.order)


def _reorder(parent: Element, known: list[Element], order: list[int]) -> None:
    """Sort children. Each takes along the comments before it, and the indentation stays put."""
    units: dict[Element, list[Element]] = {}
    waiting: list[Element] = []
    for node in parent:
        waiting.append(node)
        if isinstance(node.tag, str):
            units[node], waiting = waiting, []
    sorted_known = dict(zip(known, (known[position] for position in order), strict=True))
    tails = [node.tail for node in parent]
    typed = {
        each: each.nsmap.get(type_prefix(each))
        for each in descendants(parent)
        if XSI_TYPE in each.attrib
    }
    in_order = [node for child in units for node in units[sorted_known.get(child, child)]]
    parent[:] = in_order + waiting
    for node, tail in zip(parent, tails, strict=True):
        node.tail = tail
    # In moving an element, lxml drops a prefix whose namespace already has one higher up.
    for each, namespace in typed.items():
        prefixes = [prefix for prefix, bound in each.nsmap.items() if bound == namespace]
        if prefixes and type_prefix(each) not in prefixes:
            each.set(XSI_TYPE, ":".join(filter(None, (prefixes[0], type_name(each)))))
