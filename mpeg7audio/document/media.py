"""MediaInformation and CreationInformation, written and read."""

import re
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import quote

from mpeg7audio.description.media import Creation, Creator, Media
from mpeg7audio.document.tree import Element
from mpeg7audio.document.writing.draft import add, add_known

Number = TypeVar("Number", int, float)

# Terms of the standard's classification schemes, by FFmpeg's names. Others get a URN of ours.
_TERMS = {
    "ContentCS": {"audio": "1", "audiovisual": "2"},
    "FileFormatCS": {"mpeg": "3", "mp4": "5", "wav": "9"},
    "AudioCodingFormatCS": {"ac3": "1", "dts": "2", "mp3": "4.4", "amr_nb": "6", "pcm": "8"},
    "AudioPresentationCS": {"mono": "2", "stereo": "3", "5.1": "5", "5.1(side)": "5"},
    "RoleCS": {role: role.upper() for role in ("performer", "composer", "producer", "publisher")},
    "GenreCS": {},
}
_TRACK = "urn:x-mpeg7audio:cs:TitleTypeCS:track"


def _href(scheme: str, name: str) -> str:
    term = _TERMS[scheme].get(re.sub(r"^pcm_[suf]\d.*", "pcm", name))
    if term:
        return f"urn:mpeg:mpeg7:cs:{scheme}:2001:{term}"
    return f"urn:x-mpeg7audio:cs:{scheme}:{quote(name, safe='', errors='replace')}"


def _term(parent: Element, tag: str, scheme: str, name: str | None) -> None:
    if name is not None:
        add(add(parent, tag, None, {"href": _href(scheme, name)}), "Name", name)


def write_media(segment: Element, media: Media) -> None:
    """Append MediaInformation."""
    profile = add(segment, "MediaInformation/MediaProfile")
    form = add(profile, "MediaFormat")
    _term(form, "Content", "ContentCS", "audiovisual" if media.has_video else "audio")
    _term(form, "FileFormat", "FileFormatCS", media.file_format)
    add_known(form, "FileSize", media.file_size)
    add_known(form, "BitRate", media.bit_rate)
    coding = add(form, "AudioCoding")
    _term(coding, "Format", "AudioCodingFormatCS", media.codec)
    add_known(coding, "AudioChannels", media.channels)
    add(coding, "Sample", None, {"rate": media.sample_rate, "bitsPer": media.bit_depth})
    _term(coding, "Presentation", "AudioPresentationCS", media.channel_layout)
    if media.uri is None:
        return
    instance = add(profile, "MediaInstance")
    if media.checksum:
        algorithm, _, digest = media.checksum.partition(":")
        add(instance, "InstanceIdentifier", digest, {"type": algorithm, "encoding": "base16"})
    else:
        add(instance, "InstanceIdentifier", media.uri)
    add(instance, "MediaLocator/MediaUri", media.uri)


def write_creation(segment: Element, creation: Creation) -> None:
    """Append CreationInformation."""
    information = add(segment, "CreationInformation")
    element = add(information, "Creation")
    for kind, title in (
        (None, creation.title),
        ("albumTitle", creation.album),
        (_TRACK, creation.track),
    ):
        if title is not None:
            add(element, "Title", title, {"type": kind})
    add_known(element, "Abstract/FreeTextAnnotation", creation.abstract)
    for creator in creation.creators:
        credit = add(element, "Creator")
        _term(credit, "Role", "RoleCS", creator.role)
        # A tag does not say whether its name is a person's, and a group may have one member.
        add(add(credit, "Agent", xsi_type="PersonGroupType"), "Name", creator.name)
    add_known(element, "CreationCoordinates/Date/TimePoint", creation.date)
    for tool in creation.tools:
        add(element, "CreationTool/Tool/Name", tool)
    add_known(element, "CopyrightString", creation.rights)
    if creation.genre or creation.language:
        classification = add(information, "Classification")
        _term(classification, "Genre", "GenreCS", creation.genre)
        add_known(classification, "Language", creation.language)


def _all(parent: Element, path: str) -> list[Element]:
    return list(parent.iterfind("/".join(f"{{*}}{tag}" for tag in path.split("/"))))


def _text(parent: Element, path: str, attribute: str | None = None) -> str | None:
    for element in _all(parent, path)[:1]:
        text = element.get(attribute) if attribute else element.text
        return str(text or "").strip() or None
    return None


def _number(kind: Callable[[str], Number], text: str | None) -> Number | None:
    return (
        kind(text)
        if text and re.fullmatch(r"\d{1,20}" + r"(\.\d*)?" * (kind is float), text)
        else None
    )


def _term_name(parent: Element, path: str) -> str | None:
    href = _text(parent, path, "href")
    return _text(parent, f"{path}/Name") or (href and href.rpartition(":")[2].lower())


def read_media(segment: Element) -> Media | None:
    """The first media profile of a segment, or its bare locator."""
    profiles = _all(segment, "MediaInformation/MediaProfile")
    if not profiles:
        uri = _text(segment, "MediaLocator/MediaUri")
        return Media(uri) if uri else None
    profile, coding = profiles[0], "MediaFormat/AudioCoding"
    identifier = "MediaInstance/InstanceIdentifier"
    is_digest = _text(profile, identifier, "encoding") == "base16"
    return Media(
        uri=_text(profile, "MediaInstance/MediaLocator/MediaUri"),
        file_format=_term_name(profile, "MediaFormat/FileFormat"),
        file_size=_number(int, _text(profile, "MediaFormat/FileSize")),
        bit_rate=_number(int, _text(profile, "MediaFormat/BitRate")),
        codec=_term_name(profile, f"{coding}/Format"),
        channels=_number(int, _text(profile, f"{coding}/AudioChannels")),
        channel_layout=_term_name(profile, f"{coding}/Presentation"),
        sample_rate=_number(float, _text(profile, f"{coding}/Sample", "rate")),
        bit_depth=_number(int, _text(profile, f"{coding}/Sample", "bitsPer")),
        has_video=(_term_name(profile, "MediaFormat/Content") or "").lower() == "audiovisual",
        checksum=f"{_text(profile, identifier, 'type')}:{_text(profile, identifier)}"
        if is_digest
        else None,
    )


def read_creation(segment: Element) -> Creation | None:
    """A segment's title, creators, date and rights."""
    for element in _all(segment, "CreationInformation/Creation")[:1]:
        titles = [
            (title.get("type", "main").rpartition(":")[2].lower(), (title.text or "").strip())
            for title in _all(element, "Title")
        ]
        by_type = dict(reversed(titles))
        return Creation(
            title=by_type.get("main") or (titles[0][1] if titles else ""),
            album=by_type.get("albumtitle"),
            track=by_type.get("track"),
            abstract=_text(element, "Abstract/FreeTextAnnotation"),
            creators=tuple(
                Creator(
                    " ".join(filter(None, map(str.strip, name.itertext()))),
                    _term_name(credit, "Role") or "",
                )
                for credit in _all(element, "Creator")
                for name in _all(credit, "Agent/Name")[:1]
            ),
            date=_text(element, "CreationCoordinates/Date/TimePoint"),
            tools=tuple(name.text or "" for name in _all(element, "CreationTool/Tool/Name")),
            rights=_text(element, "CopyrightString"),
            genre=_term_name(segment, "CreationInformation/Classification/Genre"),
            language=_text(segment, "CreationInformation/Classification/Language"),
        )
    return None
