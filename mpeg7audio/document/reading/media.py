"""MediaInformation and CreationInformation as `Media` and `Creation`."""

from mpeg7audio.description.media import Creation, Creator, Media
from mpeg7audio.document.tree import (
    Element,
    attribute_at,
    children,
    count_in,
    descendants,
    find,
    number_in,
    text_at,
    text_of,
)


def term_name(parent: Element, path: str) -> str | None:
    """The name of a controlled term, or else the end of its URI."""
    term = find(parent, path)
    if term is None:
        return None
    return text_at(term, "Name") or term.get("href", "").strip().rpartition(":")[2].lower() or None


def read_media(segment: Element) -> Media | None:
    """The first media profile of a segment, or its bare locator."""
    profile = find(segment, "MediaInformation/MediaProfile")
    if profile is None:
        uri = text_at(segment, "MediaLocator/MediaUri")
        return Media(uri) if uri else None
    coding = "MediaFormat/AudioCoding"
    sample = find(profile, f"{coding}/Sample")
    return Media(
        uri=text_at(profile, "MediaInstance/MediaLocator/MediaUri"),
        file_format=term_name(profile, "MediaFormat/FileFormat"),
        file_size=count_in(text_at(profile, "MediaFormat/FileSize")),
        bit_rate=count_in(text_at(profile, "MediaFormat/BitRate")),
        codec=term_name(profile, f"{coding}/Format"),
        channels=count_in(text_at(profile, f"{coding}/AudioChannels")),
        channel_layout=term_name(profile, f"{coding}/Presentation"),
        sample_rate=None if sample is None else number_in(sample, "rate"),
        bit_depth=None if sample is None else count_in(sample.get("bitsPer")),
        has_video=(term_name(profile, "MediaFormat/Content") or "").lower() == "audiovisual",
        checksum=_checksum(profile),
    )


def _checksum(profile: Element) -> str | None:
    identifier = "MediaInstance/InstanceIdentifier"
    if attribute_at(profile, identifier, "encoding") != "base16":
        return None
    algorithm = attribute_at(profile, identifier, "type") or ""
    return f"{algorithm}:{text_at(profile, identifier) or ''}"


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


def read_creation(segment: Element) -> Creation | None:
    """A segment's title, creators, date and rights."""
    element = find(segment, "CreationInformation/Creation")
    if element is None:
        return None
    return Creation(
        title=_title(element, "main") or "",
        album=_title(element, "albumtitle"),
        track=_title(element, "track"),
        abstract=text_at(element, "Abstract/FreeTextAnnotation"),
        creators=tuple(read_creators(element).values()),
        date=text_at(element, "CreationCoordinates/Date/TimePoint"),
        tools=tuple(read_tools(element).values()),
        rights=text_at(element, "CopyrightString"),
        genre=term_name(segment, "CreationInformation/Classification/Genre"),
        language=text_at(segment, "CreationInformation/Classification/Language"),
    )
