"""Audacity labels, WebVTT, SubRip and cue sheets as segments."""

import html
import os
import re
from collections.abc import Iterator
from fractions import Fraction

from mpeg7audio.audio.chapters import chapter_segments
from mpeg7audio.audio.metadata.cue_sheets import read_cue_sheet
from mpeg7audio.audio.metadata.texts import clean
from mpeg7audio.description.description import Annotation, Segment
from mpeg7audio.errors import InputError
from mpeg7audio.tables.spreadsheets import read_text
from mpeg7audio.text import printable

SUFFIXES = (".txt", ".vtt", ".srt", ".cue")
MOST_SEGMENTS = 200_000

# The `criteria` of added segments is one of these, " from " and the name of their file.
_KINDS = ("labels", "transcript", "cue sheet")

_CLOCK = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[.,](\d{1,9}))?"
_CUE_TIMES = re.compile(rf"\s*{_CLOCK}\s*-->\s*{_CLOCK}(?:\s.*)?", re.ASCII)
_SECONDS = r"(\d{1,9}(?:[.,]\d{0,20})?(?:[eE]-\d\d?)?)"
_LABEL = re.compile(rf"\s*{_SECONDS}[\t ]+{_SECONDS}(?:[\t ]+(.*))?", re.ASCII)
_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]+)>")
# WebVTT's own tags and inner time stamps, and the styles that SubRip files have.
_MARKUP = re.compile(r"</?(?:[cibuv]|ruby|rt|lang|font)\b[^<>]*>|<[\d:.]+>|\{\\[^{}]*\}", re.I)
_SHEET = re.compile(r"^[ \t]*TRACK[ \t]+\d+[ \t]+\w+", re.I | re.M)


def is_added(segment: Segment) -> bool:
    """Whether `annotate` has added a segment."""
    kind, separator, _ = (segment.criteria or "").partition(" from ")
    return bool(separator) and kind in _KINDS


def read_timed_text(path: str, recording: str) -> list[Segment]:
    """The segments in a file, whose content tells its format. Raises InputError."""
    text, name = read_text(path), printable(os.path.basename(path))
    lines = re.split(r"\r\n|\r|\n", text)
    if text.lstrip().startswith("WEBVTT") or any(map(_CUE_TIMES.fullmatch, lines[:100])):
        found = list(_captions(path, lines, f"transcript from {name}"))
    elif _SHEET.search(text):
        found = chapter_segments(read_cue_sheet(text, recording)[1], None, f"cue sheet from {name}")
    else:
        found = list(_labels(path, lines, f"labels from {name}"))
    if not found:
        raise InputError(path, f"has no labels, captions or tracks for {recording}")
    if len(found) > MOST_SEGMENTS:
        raise InputError(path, f"has over {MOST_SEGMENTS:,} segments, which is the limit")
    return sorted(found, key=lambda segment: segment.start)


def _segment(
    path: str, line: int, times: tuple[Fraction, Fraction], note: Annotation, criteria: str
) -> Segment:
    start, end = times
    if end < start:
        raise InputError(path, f"line {line}: the end lies before the start")
    return Segment(start, end - start, annotations=(note,) if note.text else (), criteria=criteria)


def _labels(path: str, lines: list[str], criteria: str) -> Iterator[Segment]:
    for number, line in enumerate(lines, 1):
        # A line that starts with a backslash has the frequencies of the label above it.
        if not line.strip() or line.startswith("\\"):
            continue
        match = _LABEL.fullmatch(line.rstrip())
        if not match:
            cause = "is not a start and an end in seconds and a label, as Audacity writes them"
            raise InputError(
                path, f"line {number} {cause}; nor is this WebVTT, SubRip or a cue sheet"
            )
        start, end = (round(Fraction(match[each].replace(",", ".")), 6) for each in (1, 2))
        label = Annotation(clean(match[3] or ""), keyword=True)
        yield _segment(path, number, (start, end), label, criteria)


def _captions(path: str, lines: list[str], criteria: str) -> Iterator[Segment]:
    starts = [index for index, line in enumerate(lines) if "-->" in line]
    for index, following in zip(starts, [*starts[1:], len(lines) + 1], strict=False):
        match = _CUE_TIMES.fullmatch(lines[index])
        if not match:
            raise InputError(path, f"line {index + 1}: the times are not like 00:01:02.500 --> ...")
        body = []
        for line in lines[index + 1 : following]:
            if not line.strip():
                break
            body.append(line.strip())
        # Without an empty line, the number of the next caption follows at once.
        if len(body) == following - index - 1 and body and body[-1].isdecimal():
            body.pop()
        words = _MARKUP.sub("", _VOICE.sub(r"\1: ", "\n".join(body)))
        times = _time(*match.groups()[:4]), _time(*match.groups()[4:])
        yield _segment(path, index + 1, times, Annotation(clean(html.unescape(words))), criteria)


def _time(hours: str | None, minutes: str, seconds: str, decimals: str | None) -> Fraction:
    return 3600 * int(hours or 0) + 60 * int(minutes) + Fraction(f"{seconds}.{decimals or 0}")
