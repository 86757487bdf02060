"""What FFmpeg reads of any container: tags, chapters and the time code."""

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction

from mpeg7audio.audio.demuxing import Demuxed
from mpeg7audio.audio.metadata.creation import creation_of
from mpeg7audio.audio.metadata.texts import decoded
from mpeg7audio.audio.stream import Chapter
from mpeg7audio.description.media import Creation, Tag

# These are about the container's mechanics.
_MECHANICS = re.compile(
    r"(major_brand|minor_version|compatible_brands|vendor_id|handler_name|duration|bps"
    r"|number_of_\w+|_statistics_\w+|id3v2_priv\..*|encoding params)(-\w+)?",
    re.I | re.S,
)
_TIME_CODE = re.compile(r"(\d\d):(\d\d):(\d\d)([:;.])(\d{2,3})", re.ASCII)
_USUAL_FRAME_RATE = Fraction(25)


def container_tags(opened: Demuxed, source: str, encoding: str | None) -> Iterator[tuple[Tag, str]]:
    """Each tag of the whole, with its text as it reads if it is taken for UTF-8."""
    own = opened.stream.metadata
    # Ogg keeps all tags on the track. Elsewhere a track's title is not the recording's.
    shared = {name: own[name] for name in own if opened.form == "ogg" or name == "language"}
    yield from _tags(source, opened.container.metadata, encoding)
    yield from _tags(source, shared, encoding)
    if opened.form != "ogg":
        names = {name: own[name] for name in own if name.lower() in ("title", "name")}
        yield from _tags("track", names, encoding)


def _tags(source: str, found: Mapping[str, str], encoding: str | None) -> Iterator[tuple[Tag, str]]:
    for name, text in found.items():
        if not _MECHANICS.fullmatch(name) and (name, text) != ("language", "und"):
            raw = text.encode(errors="surrogateescape")
            yield Tag(source, name, decoded(raw, encoding)), raw.decode(errors="replace")


def own_creation(found: Mapping[str, str], title: str, encoding: str | None) -> Creation | None:
    """What the tags of one track, chapter or link say. `title` stands in for a missing one."""
    return creation_of([tag for tag, _ in _tags("tags", found, encoding)], title)


def link_creation(opened: Demuxed) -> Creation | None:
    """What a link of a chained Ogg file says of itself, if it has a title."""
    creation = own_creation(opened.stream.metadata, "", None)
    return creation if creation and creation.title else None


def container_chapters(opened: Demuxed, origin: Fraction, encoding: str | None) -> list[Chapter]:
    """The chapters, counted from the time stamp `origin`."""
    chapters = []
    for chapter in opened.container.chapters():
        unit = chapter["time_base"] or Fraction(0)
        start, end = (max(chapter[name] * unit - origin, Fraction(0)) for name in ("start", "end"))
        creation = own_creation(chapter["metadata"], "", encoding)
        chapters.append(Chapter(start, end if end > start else None, creation))
    return chapters


def time_code(opened: Demuxed) -> tuple[str, Fraction] | None:
    """A video's SMPTE time code, and its seconds since midnight, counted as a bext chunk does."""
    container = opened.container
    owners = (container.metadata, *(stream.metadata for stream in container.streams))
    texts = (text for each in owners for name, text in each.items() if name.lower() == "timecode")
    match = next(filter(None, map(_TIME_CODE.fullmatch, texts)), None)
    if match is None:
        return None
    rates = (video.base_rate or video.average_rate for video in container.streams.video)
    rate = next((each for each in rates if each and 1 <= each <= 1000), _USUAL_FRAME_RATE)
    minutes = 60 * int(match[1]) + int(match[2])
    frames = (60 * minutes + int(match[3])) * round(rate) + int(match[5])
    if match[4] != ":":
        # Drop-frame code skips two numbers in 30 at the start of nine minutes in ten.
        frames -= round(rate) // 15 * (minutes - minutes // 10)
    return match[0], frames / Fraction(rate)
