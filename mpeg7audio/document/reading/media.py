"""MediaInformation as `Media`."""

from mpeg7audio.description.media import Identifier, Media
from mpeg7audio.document.tree import (
    Element,
    attribute_at,
    count_in,
    find,
    name_of,
    number_in,
    text_at,
    text_of,
)

ENTITY_IDENTIFIER = "MediaInformation/MediaIdentification/EntityIdentifier"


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
        identifier=read_identifier(find(segment, ENTITY_IDENTIFIER)),
    )


def read_identifier(element: Element | None) -> Identifier | None:
    """An element of UniqueIDType, unless it is missing or empty."""
    if element is None or not text_of(element).strip():
        return None
    return Identifier(name_of(element), text_of(element).strip(), element.get("type"))


def _checksum(profile: Element) -> str | None:
    identifier = "MediaInstance/InstanceIdentifier"
    if attribute_at(profile, identifier, "encoding") != "base16":
        return None
    algorithm = attribute_at(profile, identifier, "type") or ""
    return f"{algorithm}:{text_at(profile, identifier) or ''}"
