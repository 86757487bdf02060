"""Cue sheets, which list the tracks of a disc image. The files that one names are never opened."""

import codecs
import os
import re
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import PureWindowsPath

from mpeg7audio.audio.metadata.creation import creation_of
from mpeg7audio.audio.metadata.texts import decoded
from mpeg7audio.audio.stream import Chapter
from mpeg7audio.description.media import Tag

SOURCE = "cue sheet"
FRAMES_A_SECOND = 75

_LINE = re.compile(r"\s*(?:REM\s+)?(\w+)\s+(.*?)\s*", re.I)
_FILE = re.compile(r'"?(.*?)"?(?:\s+\w+)?')
_INDEX = re.compile(r"0*1\s+(\d{1,5}):(\d\d?):(\d\d?)", re.ASCII)
_MECHANICS = ("FLAGS", "PREGAP", "POSTGAP", "CDTEXTFILE")
_LONGEST_LINE = 2000


@dataclass
class _Track:
    number: str
    tags: list[Tag] = field(default_factory=list)
    # These two are known from its INDEX 01, which may follow another FILE than its TRACK does.
    file: str = ""
    start: Fraction | None = None


def sheet_text(raw: bytes, encoding: str | None) -> str:
    """A cue sheet's bytes as text."""
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return raw.decode("utf-16", "replace")
    return decoded(raw.removeprefix(codecs.BOM_UTF8), encoding)


def read_cue_sheet(text: str, recording: str) -> tuple[list[Tag], list[Chapter]]:
    """The disc's tags, and the tracks. Of several files, only those in `recording` count."""
    disc: list[Tag] = []
    tracks: list[_Track] = []
    file = ""
    for line in text.splitlines():
        match = _LINE.fullmatch(line[:_LONGEST_LINE])
        if not match:
            continue
        name, value = match[1].upper(), match[2]
        if name == "FILE" and (named := _FILE.fullmatch(value)):
            file = _stem(named[1])
        elif name == "TRACK" and value:
            tracks.append(_Track(value.split()[0].lstrip("0")))
        elif name == "INDEX":
            if tracks and (index := _INDEX.fullmatch(value)):
                minutes, seconds, frames = map(int, index.groups())
                tracks[-1].start = 60 * minutes + seconds + Fraction(frames, FRAMES_A_SECOND)
                tracks[-1].file = file
        elif name not in _MECHANICS:
            value = value[1:-1] if value[:1] == value[-1:] == '"' else value
            (tracks[-1].tags if tracks else disc).append(Tag(SOURCE, name, value))
    # An image that was compressed or renamed keeps its sheet, so a lone file's name is not checked.
    is_image = len({track.file for track in tracks if track.start is not None}) == 1
    chapters = []
    for track in tracks:
        if track.start is not None and (is_image or track.file == _stem(recording)):
            tags = [*track.tags, Tag(SOURCE, "track", track.number)]
            chapters.append(Chapter(track.start, None, creation_of(tags, f"Track {track.number}")))
    return disc if chapters else [], chapters


def first_unreadable_index(lines: list[str]) -> int | None:
    """The number of the first line that starts a track at a time which cannot be read."""
    for number, line in enumerate(lines, 1):
        match = _LINE.fullmatch(line[:_LONGEST_LINE])
        is_start = match and match[1].upper() == "INDEX" and re.match(r"0*1\b", match[2])
        if match and is_start and not _INDEX.fullmatch(match[2]):
            return number
    return None


def _stem(name: str) -> str:
    return os.path.splitext(PureWindowsPath(name).name)[0].casefold()
