"""What a simple type expects, in plain words, and what an invalid text may have meant."""

import re

from mpeg7audio.document.dialects.spelling import respell_time
from mpeg7audio.document.numbers import iter_words, respell
from mpeg7audio.document.tree import quoted
from mpeg7audio.validation.model.judging import accepts, first_bad_item
from mpeg7audio.validation.model.types import SimpleType

_LONGEST_MENDED = 1 << 20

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


def objection(simple_type: SimpleType, text: str) -> str:
    """What is wrong with an invalid text, to follow the name of its element or attribute."""
    bad_item = first_bad_item(simple_type, text)
    if simple_type.list_of and bad_item is None and (length := _length(simple_type)):
        count = sum(1 for _ in iter_words(text))
        return f"holds {count} {'value' if count == 1 else 'values'}; expected {length}"
    return f"cannot be {quoted(bad_item or text)}; expected {expectation(simple_type)}"


def _length(simple_type: SimpleType) -> str | None:
    exact, least, most = map(simple_type.facet, ("length", "minLength", "maxLength"))
    if exact:
        return exact[0]
    if least and most:
        return f"{least[0]} to {most[0]}"
    if least or most:
        return f"at least {least[0]}" if least else f"at most {most[0]}"
    return None


def expectation(simple_type: SimpleType) -> str:
    """What a type allows, in plain words."""
    if item_type := simple_type.list_of:
        return f"a list, separated by spaces, in which each is {expectation(item_type)}"
    if allowed := simple_type.facet("enumeration"):
        return f"one of {', '.join(allowed)}"
    wording = next((_WORDING[name] for name in simple_type.names if name in _WORDING), None)
    if wording is None:
        members = simple_type.union_of
        return expectation(members[0]) if members else "a value that the schema's type allows"
    low, high = _bound(simple_type, "min", 1), _bound(simple_type, "max", -1)
    if low and high:
        return f"{wording} from {low} to {high}"
    if low or high:
        return f"{wording} from {low} up" if low else f"{wording} up to {high}"
    return wording


def _bound(simple_type: SimpleType, end: str, step_inward: int) -> str | None:
    """The last value that is allowed at one end, by the nearest type that limits it."""
    for each in simple_type.restricted:
        facets = dict(each.facets)
        if f"{end}Inclusive" in facets:
            return facets[f"{end}Inclusive"]
        if beyond := facets.get(f"{end}Exclusive"):
            is_whole = "integer" in simple_type.names
            return str(int(beyond) + step_inward) if is_whole else f"{beyond} (excluded)"
    return None


def mended(simple_type: SimpleType, text: str) -> tuple[str, str, str] | None:
    """The one valid text that an invalid one can mean, the rule that it breaks, and the cause."""
    if len(text) > _LONGEST_MENDED:
        return None
    bare = text.strip()
    guesses = []
    if wording := next((_TIMES[name] for name in simple_type.names if name in _TIMES), None):
        if correction := respell_time(text, duration=wording == _DURATION):
            guesses.append((correction[0], "time-spelling", correction[1]))
        utc = re.sub(r"(?<=\d)Z$", "+00:00", bare)
        guesses.append((utc, "time-spelling", "ends in Z, which the standard's schema lacks"))
    guesses.append((respell(text), "number-spelling", "spells NaN or INF in another way"))
    if "integer" in simple_type.names:
        whole = re.sub(r"\.0*$", "", bare)
        guesses.append((whole, "number-spelling", "must be written as a whole number"))
    if simple_type.list_of and "integer" in simple_type.list_of.names:
        whole = re.sub(r"\.0*(?!\S)", "", text)
        guesses.append((whole, "number-spelling", "must be written as whole numbers"))
    allowed = ["true", "false"] if "boolean" in simple_type.names else []
    for word in simple_type.facet("enumeration") or allowed:
        if word.lower() == bare.lower():
            guesses.append((word, "invalid-value", "differs in letter case or white space"))
    return next((each for each in guesses if each[0] and accepts(simple_type, each[0])), None)
