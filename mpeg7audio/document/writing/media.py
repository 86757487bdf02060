"""MediaInformation. Only the fields that differ are written."""

from copy import deepcopy
from dataclasses import replace
from functools import lru_cache
from typing import Any

from lxml import etree

from mpeg7audio.description.media import Media
from mpeg7audio.document.reading.media import ENTITY_IDENTIFIER, read_media
from mpeg7audio.document.tree import Element, children, find, namespace_of, set_text, text_at
from mpeg7audio.document.writing.draft import as_text
from mpeg7audio.document.writing.editing import (
    add,
    arrange,
    differences,
    ensure,
    place,
    put,
    put_attribute,
    remove,
)
from mpeg7audio.document.writing.terms import LOW_RATE_LAYER_II, put_named_term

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
_SHARED_FACTS = (*_MEDIA_TERMS, *_SAMPLE_ATTRIBUTES, "channels", "has_video")


def write_media(segment: Element, media: Media | None) -> None:
    """Make a segment's element say this about its media."""
    old = read_media(segment) if len(segment) else None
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
    if not len(segment):
        profile, old = _add_known_format(segment, media)
    elif profile is None:
        profile = _new_profile(segment)
        if locator is not None:
            add(profile, "MediaInstance/InstanceIdentifier", text_at(locator, "MediaUri"))
            place(ensure(profile, "MediaInstance"), locator)
    old = old or _NO_MEDIA
    changed = differences(old, media)
    _write_format(profile, media, changed)
    if changed & {"uri", "checksum"}:
        _write_instance(profile, old, media)
    if "identifier" in changed:
        put(segment, ENTITY_IDENTIFIER, media.identifier and media.identifier.text)
        if media.identifier:
            put_attribute(ensure(segment, ENTITY_IDENTIFIER), "type", media.identifier.type)


def _add_known_format(segment: Element, media: Media) -> tuple[Element, Media]:
    """Give an empty segment a profile with the format of `media`, and say what that states.

    The files of a collection share a few formats, and copying one is quicker than building it.
    """
    facts = tuple((name, getattr(media, name)) for name in _SHARED_FACTS)
    template, stated = _format_template(namespace_of(segment), facts)
    profile = add(segment, "MediaInformation/MediaProfile")
    profile.append(deepcopy(template))
    return profile, stated


@lru_cache(maxsize=64)
def _format_template(namespace: str, facts: tuple[tuple[str, Any], ...]) -> tuple[Element, Media]:
    media = Media(**dict(facts))
    profile = _new_profile(etree.Element(f"{{{namespace}}}Audio", nsmap={None: namespace}))
    _write_format(profile, media, differences(_NO_MEDIA, media))
    return profile[0], media


def _new_profile(segment: Element) -> Element:
    # A segment has its media in place or by reference, and not both.
    put(segment, "MediaInformationRef", None)
    profile = ensure(segment, "MediaInformation/MediaProfile")
    add(profile, f"{_CODING}/Sample")
    return profile


def _write_format(profile: Element, media: Media, changed: set[str]) -> None:
    for name in changed & _MEDIA_TERMS.keys():
        put_named_term(profile, *_MEDIA_TERMS[name], getattr(media, name))
    if "codec" in changed and media.codec == "mp2" and 0 < (media.sample_rate or 0) < 32000:
        ensure(profile, _MEDIA_TERMS["codec"][0]).set("href", LOW_RATE_LAYER_II)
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
        put_named_term(profile, "MediaFormat/Content", "ContentCS", content)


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
