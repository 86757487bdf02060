"""Plain words for a description's keys, terms and numbers, and users' text made fit to show."""

import math
import os
import re
from urllib.parse import unquote_to_bytes

from mpeg7audio.text import printable

_ABBREVIATIONS = {"dc", "isrc", "mfcc", "nmfcc", "umid"}

# The terms of the standard's ErrorClassCS that are not plain words already.
_FAULT_NAMES = {
    "digitalclip": "clip",
    "digitalzero": "drop-out",
    "samplehold": "sample hold",
    "blockrepeating": "repeated block",
    "dropout": "drop-out",
    "clicksegment": "run of clicks",
}

# Subtitles in Arabic and Hebrew wrap their lines in these. Each text is laid out by itself here,
# so they are not needed. The two marks that override the direction are spelled out instead.
_DIRECTION_BRACKETS = re.compile("[\u202a-\u202c\u2066-\u2069]")


def shortened(text: str, length: int) -> str:
    """Users' text on one line of at most `length` characters."""
    line = _one_line(text[: 4 * length])
    return line if len(line) <= length else f"{line[: length - 1]}…"


def in_full(text: str) -> str:
    """Users' text whole, with its line breaks."""
    return "\n".join(map(_one_line, text.strip().splitlines()))


def _one_line(text: str) -> str:
    return printable(" ".join(_DIRECTION_BRACKETS.sub("", text).split()))


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def title(key: str) -> str:
    """The key of a descriptor or of a field as a heading."""
    words = key.replace("drop_out", "drop-out").replace("_", " ").replace("#", " #").split()
    return capitalised(" ".join(word.upper() if word in _ABBREVIATIONS else word for word in words))


def fault_name(error_class: str) -> str:
    """What people call a class of fault."""
    return _FAULT_NAMES.get(error_class.lower(), error_class) or "fault"


def number_text(value: float) -> str:
    """Five digits, or a word for what is no number."""
    if math.isnan(value):
        return "unknown"
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    return f"{value:.5g}"


def decoded(uri: str) -> str:
    """A locator with its percent signs turned back into letters."""
    return os.fsdecode(unquote_to_bytes(os.fsencode(uri)))
