"""Title, creators, date and rights from ID3, Vorbis, MP4, ASF, RIFF INFO and BWF bext tags.

FFmpeg gives most of them common names. Where two names mean one thing, the first present wins.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from fractions import Fraction

from mpeg7audio.description.media import Creation, Creator

# Lyrics and pictures also travel as tags. No title or credit is this long.
LONGEST_TAG = 10_000

_ROLES = {
    "performer": ("artist", "author", "performer", "album_artist"),
    "composer": ("composer",),
    "publisher": ("publisher",),
    # FFmpeg's name for the Originator of a bext chunk.
    "producer": ("producer", "encoded_by", "originator"),
}
_DATE = re.compile(
    r"(\d{4})(?:[-:./_ ]?(\d\d)(?:[-:./_ ]?(\d\d)(?:[T ](\d\d)\D(\d\d)(?:\D(\d\d))?)?)?)?(?!\d)",
    re.ASCII,
)
# What stands before each part of 2001-05-17T10:30:00.
_DATE_MARKS = ("", "-", "-", "T", ":", ":")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def clean(text: str) -> str:
    """A tag without the control characters that XML forbids."""
    return _CONTROL.sub("", text[:LONGEST_TAG].replace("\r\n", "\n")).strip()


def normalize(*sources: Mapping[str, str]) -> dict[str, str]:
    """Tags with lower-case names and clean, non-empty text. Later sources win."""
    pairs = ((name.lower(), clean(text)) for tags in sources for name, text in tags.items())
    return {name: text for name, text in pairs if text}


def creation_of(tags: Mapping[str, str], file_name: str) -> Creation | None:
    """What normalized tags say. The standard requires a title, so the file name stands in."""

    def first(*names: str) -> str | None:
        return next((tags[name] for name in names if name in tags), None)

    creators = (
        Creator(tags[name], role)
        for role, names in _ROLES.items()
        for name in names
        if name in tags
    )
    typed_date = first("date", "year", "wm/year", "origination_date")
    date = _date(f"{typed_date} {first('creation_time', 'origination_time')}" if typed_date else "")
    date = date or _date(first("creation_time") or "")
    remarks = [first("description"), first("comment")]
    if typed_date and not _date(typed_date):
        remarks.append(f"Date: {typed_date}")
    language = first("language") or ""
    creation = Creation(
        title=first("title") or "",
        album=first("album"),
        track=first("track"),
        abstract="\n".join(dict.fromkeys(filter(None, remarks))) or None,
        creators=tuple(dict.fromkeys(creators)),
        date=date,
        tools=tuple(filter(None, [first("encoder", "software"), first("coding_history")])),
        rights=first("copyright", "license"),
        genre=first("genre"),
        language=language if re.fullmatch("(?!und)[a-z]{2,3}", language) else None,
    )
    if creation == Creation(""):
        return None
    return replace(creation, title=creation.title or clean(file_name))


def time_reference_of(tags: Mapping[str, str], rate: int) -> Fraction | None:
    """The bext time reference, a count of samples since midnight, if it is one."""
    samples = tags.get("time_reference", "")
    if re.fullmatch("[0-9]{1,12}", samples) and 0 < int(samples) < 86400 * rate:
        return Fraction(int(samples), rate)
    return None


def _date(text: str) -> str | None:
    """A date that starts with its year, as precise as it is written and no more."""
    match = _DATE.match(text)
    if not match:
        return None
    parts = [part for part in match.groups() if part]
    while parts:
        # 1 is a possible value of every part that is not given.
        padded = parts + ["1"] * (len(_DATE_MARKS) - len(parts))
        year, month, day, hour, minute, second = map(int, padded)
        try:
            datetime(year, month, day, hour, minute, second)
        except ValueError:
            parts.pop()
            continue
        return "".join(mark + part for mark, part in zip(_DATE_MARKS, parts, strict=False))
    return None
