"""Audacity labels, WebVTT, SubRip and cue sheets as segments."""

import csv
import html
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from mpeg7audio.audio.chapters import chapter_segments
from mpeg7audio.audio.metadata.cue_sheets import first_unreadable_index, read_cue_sheet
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
_SECONDS = r"(\d{1,9}(?:[.,]\d{0,20})?(?:[eE](?:-\d\d?|\+?0?\d))?)"
_LABEL = re.compile(rf"\s*{_SECONDS}[\t ]+{_SECONDS}(?:[\t ]+(.*))?", re.ASCII)
_LABELS_HEADER = re.compile(r'\W*(start|begin)[\w ()]*"?[\t,;]"?(end|stop)\b.*', re.I)
# Two times with a wrong arrow between them.
_NEARLY_CUE_TIMES = re.compile(
    r"\s*\d+:[\d:]+[.,]\d+\s*[-\u2013\u2014\u2192> ]+\s*\d+:[\d:]+[.,]\d+\s*"
)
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
    name = printable(os.path.basename(path))
    # A file that was converted for Windows twice has two carriage returns.
    lines = re.split(r"\r\r?\n|\r|\n", read_text(path))
    text = "\n".join(lines)
    if text.lstrip().startswith("WEBVTT") or any(map(_CUE_TIMES.fullmatch, lines[:100])):
        found = list(_captions(path, lines, f"transcript from {name}"))
    elif _SHEET.search(text):
        if line := first_unreadable_index(lines):
            raise InputError(
                path, f"line {line}: the time is not minutes:seconds:frames, as 03:25:74"
            )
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
        if number == 1 and _LABELS_HEADER.fullmatch(line):
            continue
        cells = _label_cells(line.rstrip())
        if cells is None:
            cause = "is not a start and an end in seconds and a label, as Audacity writes them"
            raise InputError(
                path,
                f"line {number}: {line[:60]!r} {cause}; nor is this WebVTT, SubRip or a cue sheet",
            )
        start, end = (round(Fraction(each.replace(",", ".")), 6) for each in cells[:2])
        yield _segment(
            path, number, (start, end), Annotation(clean(cells[2]), keyword=True), criteria
        )


def _label_cells(line: str) -> tuple[str, str, str] | None:
    """A label's start, end and text, as Audacity writes them or as a spreadsheet saves them."""
    match = _LABEL.fullmatch(line)
    # Audacity quotes nothing, so quotation marks are the label's own unless some are doubled.
    if match and not re.fullmatch(r'".*(""|\t).*"', match[3] or ""):
        return match[1], match[2], match[3] or ""
    for separator in "\t;,":
        with suppress(csv.Error):
            start, end, text, *more = *next(csv.reader([line], delimiter=separator)), "", ""
            if (
                not any(more)
                and (times := _LABEL.fullmatch(f"{start}\t{end.strip()}"))
                and not times[3]
            ):
                return times[1], times[2], text
    return (match[1], match[2], match[3]) if match else None


def _captions(path: str, lines: list[str], criteria: str) -> Iterator[Segment]:
    starts = [index for index, line in enumerate(lines) if _is_meant_as_times(line)]
    is_webvtt = next(filter(str.strip, lines)).lstrip().startswith("WEBVTT")
    for index, following in zip(starts, [*starts[1:], len(lines) + 1], strict=False):
        match = _CUE_TIMES.fullmatch(lines[index])
        if not match:
            raise InputError(path, f"line {index + 1}: the times are not like 00:01:02.500 --> ...")
        body = [line.strip() for line in lines[index + 1 : following]]
        # WebVTT's text ends at an empty line. SubRip has nothing else between its captions.
        if is_webvtt and "" in body:
            body = body[: body.index("")]
        elif following <= len(lines) and body and body[-1].isdecimal():
            # This is the number of the next caption.
            body.pop()
        body = list(filter(None, body))
        words = _MARKUP.sub("", _VOICE.sub(r"\1: ", "\n".join(body)))
        times = _time(*match.groups()[:4]), _time(*match.groups()[4:])
        yield _segment(path, index + 1, times, Annotation(clean(html.unescape(words))), criteria)


def _is_meant_as_times(line: str) -> bool:
    return "-->" in line or bool(_NEARLY_CUE_TIMES.fullmatch(line[:100]))


def _time(hours: str | None, minutes: str, seconds: str, decimals: str | None) -> Fraction:
    return 3600 * int(hours or 0) + 60 * int(minutes) + Fraction(f"{seconds}.{decimals or 0}")
