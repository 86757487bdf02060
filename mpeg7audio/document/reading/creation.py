"""CreationInformation as `Creation`, with the licence and the tags that stand beside it."""

from mpeg7audio.description.media import LICENCE, Creation, Creator, Identifier, Position, Tag
from mpeg7audio.document.reading.media import read_identifier, term_name
from mpeg7audio.document.tree import (
    Element,
    children,
    descendants,
    find,
    find_all,
    number_in,
    text_at,
    text_of,
)

# A tag is a TextAnnotation whose type is this, its source, a colon and its name.
TAG_PREFIX = "tag:"
# Paths in a CreationInformation.
POINT = "Creation/CreationCoordinates/Location/GeographicPosition/Point"
KEYWORDS = "Classification/Subject/KeywordAnnotation"
TEXTS = {
    "abstract": "Creation/Abstract/FreeTextAnnotation",
    "date": "Creation/CreationCoordinates/Date/TimePoint",
    "place": "Creation/CreationCoordinates/Location/Name",
    "rights": "Creation/CopyrightString",
    "subject": "Classification/Subject/FreeTextAnnotation",
    "language": "Classification/Language",
}


def title_element(creation: Element, kind: str) -> Element | None:
    """The first Title whose type ends in `kind`, in lower case. Any title can be the main one."""
    titles = children(creation, "Title")
    for title in titles:
        if title.get("type", "main").rpartition(":")[2].lower() == kind:
            return title
    return titles[0] if titles and kind == "main" else None


def _title(creation: Element, kind: str) -> str | None:
    title = title_element(creation, kind)
    return None if title is None else text_of(title).strip()


def read_creators(creation: Element) -> dict[Element, Creator]:
    """Each Creator element that names its agent in place."""
    found = {}
    for credit in children(creation, "Creator"):
        name = find(credit, "Agent/Name")
        if name is not None:
            parts = [text_of(part).strip() for part in (name, *descendants(name))]
            found[credit] = Creator(" ".join(filter(None, parts)), term_name(credit, "Role") or "")
    return found


def read_tools(creation: Element) -> dict[Element, str]:
    """The names of the tools that made the content."""
    names = {tool: find(tool, "Tool/Name") for tool in children(creation, "CreationTool")}
    return {tool: text_of(name) for tool, name in names.items() if name is not None}


def read_keywords(information: Element) -> dict[Element, str]:
    """The keywords of the subject."""
    return {each: text_of(each).strip() for each in find_all(information, f"{KEYWORDS}/Keyword")}


def identifier_elements(segment: Element) -> dict[Element, Identifier]:
    """The identifiers in the header of a segment's CreationInformation."""
    elements = find_all(segment, "CreationInformation/Header/PublicIdentifier")
    return {each: found for each in elements if (found := read_identifier(each))}


def licence_element(segment: Element) -> Element | None:
    """The first RightsID that says that it is a licence."""
    stated = find_all(segment, "UsageInformation/Rights/RightsID")
    return next((each for each in stated if each.get("type") == LICENCE), None)


def is_tag(note: Element) -> bool:
    """Whether a TextAnnotation holds a tag of the segment's creation."""
    if not note.get("type", "").startswith(TAG_PREFIX):
        return False
    return find(note.getparent(), "CreationInformation/Creation") is not None


def read_tags(segment: Element) -> dict[Element, Tag]:
    """The tags that have no place of their own."""
    found = {}
    for note in filter(is_tag, children(segment, "TextAnnotation")):
        source, _, name = note.get("type").removeprefix(TAG_PREFIX).partition(":")
        found[note] = Tag(source, name, text_at(note, "FreeTextAnnotation") or "")
    return found


def _position(point: Element | None) -> Position | None:
    if point is None:
        return None
    latitude, longitude = number_in(point, "latitude"), number_in(point, "longitude")
    return None if latitude is None or longitude is None else Position(latitude, longitude)


def read_creation(segment: Element) -> Creation | None:
    """A segment's title, creators, date, place, rights and so on."""
    element = find(segment, "CreationInformation/Creation")
    if element is None:
        return None
    information, licence = element.getparent(), licence_element(segment)
    return Creation(
        title=_title(element, "main") or "",
        album=_title(element, "albumtitle"),
        track=_title(element, "track"),
        creators=tuple(read_creators(element).values()),
        tools=tuple(read_tools(element).values()),
        genre=term_name(information, "Classification/Genre"),
        position=_position(find(information, POINT)),
        keywords=tuple(read_keywords(information).values()),
        licence=None if licence is None else text_of(licence).strip(),
        identifiers=tuple(identifier_elements(segment).values()),
        tags=tuple(read_tags(segment).values()),
        **{name: text_at(information, path) for name, path in TEXTS.items()},
    )
