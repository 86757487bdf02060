"""MediaInformation and CreationInformation. Only the fields that differ are written."""

import re
from dataclasses import fields, replace
from functools import partial
from urllib.parse import quote

from mpeg7audio.description.media import Creation, Creator, Media
from mpeg7audio.document.reading.media import (
    read_creation,
    read_creators,
    read_media,
    read_tools,
    title_element,
)
from mpeg7audio.document.tree import Element, children, find, set_text, text_at
from mpeg7audio.document.writing.draft import as_text
from mpeg7audio.document.writing.editing import (
    add,
    arrange,
    dissolve,
    ensure,
    place,
    put,
    put_attribute,
    put_list,
    remove,
)

# Terms of the standard's classification schemes, by FFmpeg's names. Others get a URN of ours.
_TERMS = {
    "ContentCS": {"audio": "1", "audiovisual": "2"},
    "FileFormatCS": {"mpeg": "3", "mp4": "5", "wav": "9"},
    "AudioCodingFormatCS": {"ac3": "1", "dts": "2", "mp3": "4.4", "amr_nb": "6", "pcm": "8"},
    "AudioPresentationCS": {"mono": "2", "stereo": "3", "5.1": "5", "5.1(side)": "5"},
    "RoleCS": {role: role.upper() for role in ("performer", "composer", "producer", "publisher")},
    "GenreCS": {},
}

# Where the fields of Media are in a MediaProfile. Terms also have their scheme.
_CODING = "MediaFormat/AudioCoding"
_MEDIA_TERMS = {
    "file_format": ("MediaFormat/FileFormat", "FileFormatCS"),
    "codec": (f"{_CODING}/Format", "AudioCodingFormatCS"),
    "channel_layout": (f"{_CODING}/Presentation", "AudioPresentationCS"),
}
_MEDIA_TEXTS = {
    "file_size": "MediaFormat/FileSize",
    "bit_rate": "MediaFormat/BitRate",
    "channels": f"{_CODING}/AudioChannels",
}
_NO_MEDIA = Media()
_SAMPLE_ATTRIBUTES = {"sample_rate": "rate", "bit_depth": "bitsPer"}

# And those of Creation in a CreationInformation. Titles have the types to read and to write.
_TITLES = {
    "title": ("main", None),
    "album": ("albumtitle", "albumTitle"),
    "track": ("track", "urn:x-mpeg7audio:cs:TitleTypeCS:track"),
}
_CREATION_TEXTS = {
    "abstract": "Creation/Abstract/FreeTextAnnotation",
    "date": "Creation/CreationCoordinates/Date/TimePoint",
    "rights": "Creation/CopyrightString",
    "language": "Classification/Language",
}


def _href(scheme: str, name: str) -> str:
    term = _TERMS[scheme].get(re.sub(r"^pcm_[suf]\d.*", "pcm", name))
    if term:
        return f"urn:mpeg:mpeg7:cs:{scheme}:2001:{term}"
    return f"urn:x-mpeg7audio:cs:{scheme}:{quote(name, safe='', errors='replace')}"


def put_term(term: Element, href: str, name: str | None) -> None:
    """Make an element another controlled term. The names of the old one do not apply to it."""
    term.set("href", href)
    for child in children(term):
        dissolve(child)
    if name is not None:
        add(term, "Name", name)


def _put_named_term(parent: Element, path: str, scheme: str, name: str | None) -> None:
    if name is None:
        put(parent, path, None)
    else:
        put_term(ensure(parent, path), _href(scheme, name), name)


def _differences(old: Media | Creation, new: Media | Creation) -> set[str]:
    return {each.name for each in fields(new) if getattr(old, each.name) != getattr(new, each.name)}


def write_media(segment: Element, media: Media | None) -> None:
    """Make a segment's element say this about its media."""
    old = read_media(segment)
    if media and media.time_reference is not None:
        # The time code is in the times, and not here.
        media = replace(media, time_reference=None)
    if media == old:
        return
    if media is None:
        for element in children(segment, "MediaInformation", "MediaLocator"):
            remove(element)
        return
    locator = find(segment, "MediaLocator")
    if locator is not None and media.uri and media == Media(media.uri):
        _put_uri(locator, media.uri)
        return
    profile = find(segment, "MediaInformation/MediaProfile")
    if profile is None:
        profile = _new_profile(segment)
        if locator is not None:
            add(profile, "MediaInstance/InstanceIdentifier", text_at(locator, "MediaUri"))
            place(ensure(profile, "MediaInstance"), locator)
    old = old or _NO_MEDIA
    changed = _differences(old, media)
    _write_format(profile, media, changed)
    if changed & {"uri", "checksum"}:
        _write_instance(profile, old, media)


def _new_profile(segment: Element) -> Element:
    # A segment has its media in place or by reference, and not both.
    put(segment, "MediaInformationRef", None)
    profile = ensure(segment, "MediaInformation/MediaProfile")
    add(profile, f"{_CODING}/Sample")
    return profile


def _write_format(profile: Element, media: Media, changed: set[str]) -> None:
    for name in changed & _MEDIA_TERMS.keys():
        _put_named_term(profile, *_MEDIA_TERMS[name], getattr(media, name))
    for name in changed & _MEDIA_TEXTS.keys():
        put(profile, _MEDIA_TEXTS[name], getattr(media, name))
    for name, attribute in _SAMPLE_ATTRIBUTES.items():
        if name in changed:
            put_attribute(ensure(profile, f"{_CODING}/Sample"), attribute, getattr(media, name))
    needs_content = (
        find(profile, "MediaFormat") is not None and find(profile, "MediaFormat/Content") is None
    )
    if "has_video" in changed or needs_content:
        content = "audiovisual" if media.has_video else "audio"
        _put_named_term(profile, "MediaFormat/Content", "ContentCS", content)


def _write_instance(profile: Element, old: Media, media: Media) -> None:
    uri = find(profile, "MediaInstance/MediaLocator/MediaUri")
    if media.uri is None and old.uri is not None:
        remove(uri)
    if media.uri is None and media.checksum is None and old.checksum is None:
        # The locator that stood in for an identifier goes too.
        if text_at(profile, "MediaInstance/InstanceIdentifier") == old.uri:
            put(profile, "MediaInstance", None)
        return
    instance = find(profile, "MediaInstance")
    stated = None if instance is None else text_at(instance, "InstanceIdentifier")
    # Somebody else's identifier is not replaced: a checksum gets an instance of its own.
    is_theirs = old.checksum is None and stated not in (None, old.uri)
    if instance is None or (is_theirs and media.checksum):
        others = children(profile, "MediaInstance")
        instance, is_theirs = add(profile, "MediaInstance"), False
        arrange([instance, *others])
    if not is_theirs:
        _put_identifier(ensure(instance, "InstanceIdentifier"), media)
    if media.uri is not None:
        if find(instance, "LocationDescription") is not None:
            instance = add(profile, "MediaInstance")
            _put_identifier(add(instance, "InstanceIdentifier"), media)
        _put_uri(ensure(instance, "MediaLocator"), media.uri)
    elif find(instance, "LocationDescription") is None:
        ensure(instance, "MediaLocator")


def _put_identifier(identifier: Element, media: Media) -> None:
    algorithm, _, digest = (media.checksum or "").partition(":")
    set_text(identifier, as_text(digest if media.checksum else media.uri or ""))
    put_attribute(identifier, "type", algorithm or None)
    put_attribute(identifier, "encoding", "base16" if media.checksum else None)


def _put_uri(locator: Element, uri: str) -> None:
    put(locator, "InlineMedia", None)
    put(locator, "MediaUri", uri)


def write_creation(segment: Element, creation: Creation | None) -> None:
    """Make a segment's element say this about its creation."""
    old = read_creation(segment)
    if creation == old:
        return
    if creation is None:
        put(segment, "CreationInformation", None)
        return
    put(segment, "CreationInformationRef", None)
    information = ensure(segment, "CreationInformation")
    element = ensure(information, "Creation")
    changed = _differences(old or Creation(""), creation)
    for name in _TITLES:
        if name in changed or (old is None and name == "title"):
            _put_title(element, name, getattr(creation, name))
    for name in changed & _CREATION_TEXTS.keys():
        put(information, _CREATION_TEXTS[name], getattr(creation, name))
    if "genre" in changed:
        _put_named_term(information, "Classification/Genre", "GenreCS", creation.genre)
    if "creators" in changed:
        _write_creators(element, creation.creators)
    if "tools" in changed:
        put_list(read_tools(element), creation.tools, partial(_add_tool, element))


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
            _put_named_term(credit, "Role", "RoleCS", present[credit].role)
    put_list(present, creators, partial(_add_creator, creation))


def _add_creator(creation: Element, creator: Creator) -> Element:
    credit = add(creation, "Creator")
    _put_named_term(credit, "Role", "RoleCS", creator.role)
    # A tag does not say whether its name is a person's, and a group may have one member.
    add(add(credit, "Agent", xsi_type="PersonGroupType"), "Name", creator.name)
    return credit


def _add_tool(creation: Element, name: str) -> Element:
    tool = add(creation, "CreationTool")
    add(tool, "Tool/Name", name)
    return tool
