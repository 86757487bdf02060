"""CreationInformation, with the licence and tags beside it. Only what differs is written."""

from functools import partial

from mpeg7audio.description.media import LICENCE, Creation, Creator, Identifier, Position, Tag
from mpeg7audio.document.reading.creation import (
    KEYWORDS,
    POINT,
    TAG_PREFIX,
    TEXTS,
    identifier_elements,
    licence_element,
    read_creation,
    read_creators,
    read_keywords,
    read_tags,
    read_tools,
    title_element,
)
from mpeg7audio.document.tree import Element, children, set_text, type_name
from mpeg7audio.document.writing.draft import as_text
from mpeg7audio.document.writing.editing import (
    add,
    differences,
    ensure,
    prune,
    put,
    put_attribute,
    put_list,
    remove,
)
from mpeg7audio.document.writing.terms import put_named_term

# The type of each title, as it is read and as it is written.
_TITLES = {
    "title": ("main", None),
    "album": ("albumtitle", "albumTitle"),
    "track": ("track", "urn:x-mpeg7audio:cs:TitleTypeCS:track"),
}
_HEADER_TYPE = "DescriptionMetadataType"


def write_creation(segment: Element, creation: Creation | None) -> None:
    """Make a segment's element say this about its creation."""
    old = read_creation(segment)
    if creation == old:
        return
    if creation is None:
        _put_licence(segment, None)
        for note in read_tags(segment):
            remove(note)
        put(segment, "CreationInformation", None)
        return
    put(segment, "CreationInformationRef", None)
    information = ensure(segment, "CreationInformation")
    element = ensure(information, "Creation")
    changed = differences(old or Creation(""), creation)
    for name in _TITLES:
        if name in changed or (old is None and name == "title"):
            _put_title(element, name, getattr(creation, name))
    for name, path in TEXTS.items():
        if name in changed:
            put(information, path, getattr(creation, name))
    if "genre" in changed:
        put_named_term(information, "Classification/Genre", "GenreCS", creation.genre)
    if "creators" in changed:
        _write_creators(element, creation.creators)
    if "tools" in changed:
        put_list(read_tools(element), creation.tools, partial(_add_tool, element))
    if "position" in changed:
        _put_position(information, creation.position)
    discard = partial(prune, limit=information)
    if "keywords" in changed:
        write = partial(_add_keyword, information)
        put_list(read_keywords(information), creation.keywords, write, discard)
    if "identifiers" in changed:
        write_identifier = partial(_add_identifier, information)
        put_list(identifier_elements(segment), creation.identifiers, write_identifier, discard)
    if "licence" in changed:
        _put_licence(segment, creation.licence)
    if "tags" in changed:
        put_list(read_tags(segment), creation.tags, partial(_add_tag, segment))


def _put_title(creation: Element, name: str, text: str | None) -> None:
    kind, xml_type = _TITLES[name]
    title = title_element(creation, kind)
    # An album's title may have stood in for the main one.
    if name == "title" and title in (
        title_element(creation, "albumtitle"),
        title_element(creation, "track"),
    ):
        title = None
    if text is None:
        if len(children(creation, "Title")) == 1:
            put_attribute(title, "type", None)
        else:
            remove(title)
    elif title is None:
        add(creation, "Title", text, {"type": xml_type})
    else:
        set_text(title, as_text(text))


def _write_creators(creation: Element, creators: tuple[Creator, ...]) -> None:
    present = read_creators(creation)
    # One who only has another role keeps all else that is said of them.
    roles = {each.name: each for each in creators if each not in present.values()}
    for credit, creator in present.items():
        if creator not in creators and creator.name in roles:
            present[credit] = roles.pop(creator.name)
            put_named_term(credit, "Role", "RoleCS", present[credit].role)
    put_list(present, creators, partial(_add_creator, creation))


def _add_creator(creation: Element, creator: Creator) -> Element:
    credit = add(creation, "Creator")
    put_named_term(credit, "Role", "RoleCS", creator.role)
    # A tag does not say whether its name is a person's, and a group may have one member.
    add(add(credit, "Agent", xsi_type="PersonGroupType"), "Name", creator.name)
    return credit


def _add_tool(creation: Element, name: str) -> Element:
    tool = add(creation, "CreationTool")
    add(tool, "Tool/Name", name)
    return tool


def _put_position(information: Element, position: Position | None) -> None:
    if position is None:
        put(information, POINT, None)
        return
    point = ensure(information, POINT)
    put_attribute(point, "latitude", position.latitude)
    put_attribute(point, "longitude", position.longitude)


def _add_keyword(information: Element, keyword: str) -> Element:
    return add(ensure(information, KEYWORDS), "Keyword", keyword)


def _add_identifier(information: Element, identifier: Identifier) -> Element:
    headers = (each for each in children(information, "Header") if type_name(each) == _HEADER_TYPE)
    header = next(headers, None)
    if header is None:
        header = add(information, "Header", xsi_type=_HEADER_TYPE)
    return add(header, "PublicIdentifier", identifier.text, {"type": identifier.type})


def _put_licence(segment: Element, licence: str | None) -> None:
    element = licence_element(segment)
    if element is None and licence is not None:
        # A segment has its usage in place or by reference, and not both.
        put(segment, "UsageInformationRef", None)
        add(ensure(segment, "UsageInformation/Rights"), "RightsID", licence, {"type": LICENCE})
    elif element is not None and licence is None:
        prune(element, segment)
    elif element is not None:
        set_text(element, as_text(licence))


def _add_tag(segment: Element, tag: Tag) -> Element:
    note = add(segment, "TextAnnotation", None, {"type": f"{TAG_PREFIX}{tag.source}:{tag.name}"})
    add(note, "FreeTextAnnotation", tag.text)
    return note
