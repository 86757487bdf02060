"""XSD's own simple types, and how they derive from each other."""

from mpeg7audio.document.schema import XSD
from mpeg7audio.validation.model.types import SimpleType

_PRIMITIVES = """
    string boolean decimal float double duration dateTime time date gYearMonth gYear gMonthDay gDay
    gMonth hexBinary base64Binary anyURI QName NOTATION
"""
# In each chain, a type restricts the one before it.
_CHAINS = (
    "string normalizedString token Name NCName ID",
    "NCName IDREF",
    "NCName ENTITY",
    "token language",
    "token NMTOKEN",
    "decimal integer long int short byte",
    "integer nonPositiveInteger negativeInteger",
    "integer nonNegativeInteger unsignedLong unsignedInt unsignedShort unsignedByte",
    "nonNegativeInteger positiveInteger",
)
_LISTS = {"IDREFS": "IDREF", "NMTOKENS": "NMTOKEN", "ENTITIES": "ENTITY"}
_LEAST = {"nonNegativeInteger": "0", "positiveInteger": "1"}

ANY_SIMPLE_TYPE = SimpleType(f"{{{XSD}}}anySimpleType")


def _built_in() -> dict[str, SimpleType]:
    types = {"anySimpleType": ANY_SIMPLE_TYPE}
    for chain in (*(f"anySimpleType {name}" for name in _PRIMITIVES.split()), *_CHAINS):
        base, *derived = chain.split()
        for name in derived:
            facets = (("minInclusive", _LEAST[name]),) if name in _LEAST else ()
            types[name] = SimpleType(f"{{{XSD}}}{name}", types[base], facets=facets)
            base = name
    for name, item in _LISTS.items():
        types[name] = SimpleType(f"{{{XSD}}}{name}", ANY_SIMPLE_TYPE, item=types[item])
    return {each.name: each for each in types.values()}


BUILT_IN = _built_in()
