"""Whether a text is a value of a simple type. libxml2 judges, by a schema of that type alone."""

from functools import cache, lru_cache

from lxml import etree

from mpeg7audio.document.numbers import EMPTY_EXPONENT, PADDED_SPECIAL, iter_words
from mpeg7audio.document.schema import XSD, SchemaPool
from mpeg7audio.document.tree import Element
from mpeg7audio.validation.model.types import SimpleType

_LONGEST_REMEMBERED = 200


def accepts(simple_type: SimpleType, text: str) -> bool:
    """The XSD specification's verdict."""
    judge = _remembered if len(text) <= _LONGEST_REMEMBERED else _judged
    return judge(simple_type, text)


def _judged(simple_type: SimpleType, text: str) -> bool:
    if _is_real(simple_type.list_of or simple_type):
        if EMPTY_EXPONENT.search(text):
            return False
        if PADDED_SPECIAL.fullmatch(text):
            text = text.strip()
    value = etree.Element("value")
    value.text = text
    with _judge(simple_type).borrow() as compiled:
        return bool(compiled.validate(value))


_remembered = lru_cache(maxsize=4096)(_judged)


def first_bad_item(simple_type: SimpleType, text: str) -> str | None:
    """The first word of a list that is not of its items' type."""
    item = simple_type.list_of
    if item is None:
        return None
    return next((word for word in iter_words(text) if not accepts(item, word)), None)


def _is_real(simple_type: SimpleType) -> bool:
    return "float" in simple_type.names or "double" in simple_type.names


@cache
def _judge(simple_type: SimpleType) -> SchemaPool[etree.XMLSchema]:
    def compile_copy() -> etree.XMLSchema:
        schema = etree.Element(f"{{{XSD}}}schema", nsmap={"xs": XSD})
        _define(_add(schema, "element", name="value"), simple_type)
        return etree.XMLSchema(schema)

    return SchemaPool(compile_copy)


def _add(parent: Element, kind: str, **attributes: str) -> Element:
    return etree.SubElement(parent, f"{{{XSD}}}{kind}", attributes)


def _define(parent: Element, simple_type: SimpleType) -> None:
    """Write a type out in full, down to the built-in ones."""
    definition = _add(parent, "simpleType")
    if simple_type.namespace == XSD:
        # These two cannot be restricted, and say nothing of the form of a text.
        name = simple_type.local_name
        base = "string" if name in ("anySimpleType", "NOTATION") else name
        _add(definition, "restriction", base=f"xs:{base}")
    elif simple_type.item:
        _define(_add(definition, "list"), simple_type.item)
    elif simple_type.members:
        union = _add(definition, "union")
        for member in simple_type.members:
            _define(union, member)
    else:
        restriction = _add(definition, "restriction")
        _define(restriction, simple_type.restricted[1])
        for kind, value in simple_type.facets:
            _add(restriction, kind, value=value)
