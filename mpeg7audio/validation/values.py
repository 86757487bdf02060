"""Whether a text is a value of a simple type, what was expected, and what it may have meant."""

import re
from functools import cache, lru_cache
from typing import Any

from lxml import etree

from mpeg7audio.document.dialects.spelling import respell_time
from mpeg7audio.document.numbers import respell, words
from mpeg7audio.document.schema import XSD, SchemaPool

_URI_XSD = f'<schema xmlns="{XSD}"><element name="uri" type="anyURI"/></schema>'
_URI_SCHEMA = SchemaPool(lambda: etree.XMLSchema(etree.fromstring(_URI_XSD)))

_POINT = "a time such as T00:01:30:500F1000 or 2001-05-17T10:30:00"
_DURATION = "a duration such as PT1M30S500N1000F"
_PATH = "a simple XPath such as ../AudioSegment[2]"
_TIMES = {
    **dict.fromkeys(("mediaTimePointType", "timePointType"), _POINT),
    **dict.fromkeys(
        ("mediaDurationType", "mediaTimeOffsetType", "durationType", "timeOffsetType"), _DURATION
    ),
}
_WORDING = {
    **_TIMES,
    **dict.fromkeys(("xPathRefType", "xPathFieldType", "xPathSelectorType"), _PATH),
    **dict.fromkeys(
        ("ID", "IDREF", "NCName"), "a name with no spaces or colons, and no digit first"
    ),
    **dict.fromkeys(("float", "double", "decimal"), "a number"),
    "mimeType": "a MIME type such as audio/wav; the standard's schema allows no parameters",
    "termReferenceType": "a URI such as urn:mpeg:mpeg7:cs:RoleCS:2001:AUTHOR, or :alias:term",
    "anyURI": "a URI, in which a literal %, #, [ or ] is percent-encoded",
    "countryCode": "a two-letter country code",
    "regionCode": "a region code such as GB or GB-SCT",
    "currencyCode": "a three-letter currency code",
    "language": "a language tag such as en or de-CH",
    "boolean": "true or false",
    "integer": "a whole number",
    "NMTOKEN": "one word",
    "QName": "a name with a declared prefix",
    "hexBinary": "pairs of hexadecimal digits",
    "base64Binary": "Base64 text",
}


def simple_type_of(xsd_type: Any) -> Any:
    """The type of an element's text, or None if it holds elements or nothing."""
    if xsd_type.is_simple():
        return xsd_type
    return xsd_type.content if xsd_type.has_simple_content() else None


def lineage(simple_type: Any) -> list[Any]:
    """A type, and then each of the types that it restricts."""
    types = []
    while simple_type is not None:
        types.append(simple_type)
        simple_type = simple_type.base_type
    return types


@cache
def names_of(simple_type: Any) -> tuple[str, ...]:
    """The names in a type's lineage."""
    return tuple(each.local_name for each in lineage(simple_type) if each.name)


def _facet(simple_type: Any, attribute: str) -> Any:
    return next(
        filter(None, (getattr(each, attribute, None) for each in lineage(simple_type))), None
    )


@lru_cache(maxsize=4096)
def accepts(simple_type: Any, text: str) -> bool:
    """The XSD specification's verdict, which neither library gives in every case."""
    if not simple_type.text_is_valid(text):
        return False
    if item_type := _facet(simple_type, "item_type"):
        return all(accepts(item_type, word) for word in set(words(text)))
    if members := _facet(simple_type, "member_types"):
        return any(accepts(member, text) for member in members)
    names = names_of(simple_type)
    if "anyURI" in names:
        uri = etree.Element("uri")
        uri.text = text
        with _URI_SCHEMA.borrow() as compiled:
            return bool(compiled.validate(uri))
    if {"decimal", "integer", "float", "double"}.intersection(names):
        bounded = simple_type.max_value is not None
        # xmlschema lets through some of what only Python reads as a number.
        plain = text.isascii() and "_" not in text and len(words(text)) == 1
        return plain and not (bounded and text.strip() == "NaN")
    return True


def culprit(simple_type: Any, text: str) -> str:
    """The first bad item of a list, or else the whole text."""
    if item_type := _facet(simple_type, "item_type"):
        return next((word for word in words(text) if not accepts(item_type, word)), text)
    return text


def expectation(simple_type: Any) -> str:
    """What a type allows, in plain words."""
    if item_type := _facet(simple_type, "item_type"):
        return f"a list, separated by spaces, in which each is {expectation(item_type)}"
    if allowed := _facet(simple_type, "enumeration"):
        return f"one of {', '.join(map(str, allowed))}"
    wording = next((_WORDING[name] for name in names_of(simple_type) if name in _WORDING), None)
    if wording is None:
        members = _facet(simple_type, "member_types")
        return expectation(members[0]) if members else "a value that the schema's type allows"
    low, high = simple_type.min_value, simple_type.max_value
    if high is not None and not simple_type.text_is_valid(str(high)):
        high -= 1
    if low is None:
        return wording
    if high is None:
        return f"{wording} from {low:.10g} up"
    return f"{wording} from {low:.10g} to {high:.10g}"


def mended(simple_type: Any, text: str) -> tuple[str, str, str] | None:
    """The one valid text that an invalid one can mean, the rule that it breaks, and the cause."""
    bare = text.strip()
    guesses = []
    if wording := next((_TIMES[name] for name in names_of(simple_type) if name in _TIMES), None):
        if correction := respell_time(text, duration=wording == _DURATION):
            guesses.append((correction[0], "time-spelling", correction[1]))
        utc = re.sub(r"(?<=\d)Z$", "+00:00", bare)
        guesses.append((utc, "time-spelling", "ends in Z, which the standard's schema lacks"))
    guesses.append((respell(text), "number-spelling", "spells NaN or INF in another way"))
    if "integer" in names_of(simple_type):
        whole = re.sub(r"\.0*$", "", bare)
        guesses.append((whole, "number-spelling", "must be written as a whole number"))
    allowed = ["true", "false"] if "boolean" in names_of(simple_type) else []
    for word in map(str, _facet(simple_type, "enumeration") or allowed):
        if word.lower() == bare.lower():
            guesses.append((word, "invalid-value", "differs in letter case or white space"))
    return next((each for each in guesses if each[0] and accepts(simple_type, each[0])), None)
