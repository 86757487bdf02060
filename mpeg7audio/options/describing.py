"""The options that shape a description."""

import codecs
import re
from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise
from numbers import Integral
from typing import Any
from urllib.parse import quote

from mpeg7audio.description.bands import HI_EDGE, LO_EDGE, as_resolution
from mpeg7audio.description.kinds import (
    CATALOGUE_FAMILIES,
    DEFAULT_FAMILIES,
    FAMILIES,
    STANDARD_FAMILIES,
)
from mpeg7audio.description.scale import SUMMARIES
from mpeg7audio.description.time_range import as_time_range
from mpeg7audio.description.times import as_seconds
from mpeg7audio.errors import UsageError
from mpeg7audio.options import parsers, shared
from mpeg7audio.options.option import Option
from mpeg7audio.options.parsers import Choice, Number, Whole, words

SHORTEST_HOP, LONGEST_HOP = Fraction(1, 10_000), Fraction(10)
MAX_FILTERS = 256
LOWEST_RESAMPLING, HIGHEST_RESAMPLING = 1000, 768_000
LOWEST_PITCH, HIGHEST_PITCH = 30.0, 5000.0
LARGEST_RATIO = 10**9
LONGEST_SPAN = Fraction(10**6)

_GROUPS = {
    "all": STANDARD_FAMILIES,
    "default": DEFAULT_FAMILIES,
    "catalogue": CATALOGUE_FAMILIES,
    "catalog": CATALOGUE_FAMILIES,
    "none": (),
}
# An IPv6 address is the one place where a URI has square brackets.
_IPV6_HOST = re.compile(r"[a-z][a-z0-9+.-]*://(?:[\w.~:-]*@)?\[[0-9a-f:.]+(?:%25\w+)?\]", re.I)


def as_families(names: str | Iterable[str]) -> tuple[str, ...]:
    """Families in the order of the table, with groups such as `all` spelt out."""
    wanted = {family for name in words(names) for family in _GROUPS.get(name, (name,))}
    if not words(names) or wanted - set(FAMILIES):
        unknown = ", ".join(sorted(wanted - set(FAMILIES))) or "''"
        raise UsageError(
            f"no descriptor is called {unknown}; choose from {', '.join(FAMILIES)}, "
            "all, default, catalogue, none"
        )
    if "projection" in wanted:
        # A projection means nothing without the basis that it is on.
        wanted.add("basis")
    return tuple(family for family in FAMILIES if family in wanted)


def _descriptors(value: Any, flag: str) -> tuple[str, ...]:
    """`all` stays a word, since what it stands for depends on the schema's edition."""
    names = tuple(words(value))
    as_families(names)
    return names


def _hop(value: Any, flag: str) -> Fraction:
    hop = as_seconds(value, flag)
    if not SHORTEST_HOP <= hop <= LONGEST_HOP:
        raise UsageError(f"{flag} must be between 0.1ms and 10s, not {float(hop):g}s")
    return hop


def _resolution(value: Any, flag: str) -> Fraction:
    return as_resolution(value)


def _corners(value: Any, flag: str) -> tuple[float, ...]:
    try:
        corners = tuple(map(float, words(value)))
    except ValueError:
        corners = ()
    rising = all(0 <= low < high < 1e6 for low, high in pairwise(corners))
    if not rising or not 4 <= len(corners) <= MAX_FILTERS + 2:
        raise UsageError(f"{flag} must be 4 to {MAX_FILTERS + 2} rising frequencies in Hz")
    return corners


def _pitch_range(value: Any, flag: str) -> tuple[float, float]:
    try:
        low, high = map(float, words(value))
    except (TypeError, ValueError):
        raise UsageError(
            f"{flag} must be two frequencies in Hz, such as 60,600; not {value!r:.60}"
        ) from None
    if not LOWEST_PITCH <= low < high <= HIGHEST_PITCH:
        raise UsageError(
            f"{flag} must be a lower and a higher frequency between {LOWEST_PITCH:g} and "
            f"{HIGHEST_PITCH:g} Hz, not {low:g},{high:g}"
        )
    return low, high


def _channels(value: Any, flag: str) -> tuple[int, ...]:
    names = words(str(value) if isinstance(value, Integral) else value)
    if not names or not all(name.isdecimal() and int(name) for name in names):
        raise UsageError(f"{flag} are numbers counted from 1, such as 1,2; not {value!r:.60}")
    return tuple(sorted(set(map(int, names))))


def _scale(value: Any, flag: str) -> int | Fraction:
    """A ratio is an int, and a time is a Fraction."""
    if isinstance(value, str) and value.strip().lstrip("-").isdecimal():
        value = int(value)
    if isinstance(value, Integral):
        if not 1 <= int(value) <= LARGEST_RATIO:
            raise UsageError(f"{flag} must be a ratio from 1 to {LARGEST_RATIO:,}, not {value}")
        return int(value)
    seconds = as_seconds(value, flag)
    if seconds > LONGEST_SPAN:
        raise UsageError(f"{flag} must be at most {LONGEST_SPAN}s, not {value}")
    return seconds


def _fields(value: Any, flag: str) -> tuple[str, ...]:
    """Names as Python or XML spells them: `max_sq_dist` or `MaxSqDist`."""
    known = {name.replace("_", ""): name for name in SUMMARIES}
    fields = set()
    for name in words(value) or ["''"]:
        key = name.replace("_", "").replace("-", "")
        if key not in known:
            raise UsageError(f"no field is called {name}; choose from {', '.join(SUMMARIES)}")
        fields.add(known[key])
    return tuple(name for name in SUMMARIES if name in fields)


def _base_uri(value: Any, flag: str) -> str:
    """A prefix for locators. Characters that a URI cannot hold are escaped."""
    host = _IPV6_HOST.match(parsers.text(value, flag))
    start = host[0] if host else ""
    rest = re.sub("%(?![0-9A-Fa-f]{2})", "%25", value.removeprefix(start))
    base = start + quote(rest, safe="%/:@!$&'()*+,;=?", errors="replace")
    return base if not base or base.endswith(("/", ":", "=")) else f"{base}/"


def _encoding(value: Any, flag: str) -> str:
    try:
        b"a".decode(parsers.text(value, flag), "replace")
    except LookupError:
        raise UsageError(f"{flag} must be an encoding such as cp1251, not {value!r:.60}") from None
    return codecs.lookup(value).name


_FREQUENCY = Number(0.9, 1.1e6)
_BASES = Choice("svd", "pca", "ica", "nmf")
_EDITIONS = Choice(2001, 2004)

DESCRIPTORS = Option(
    "descriptors",
    _descriptors,
    f"Any of {', '.join(FAMILIES)}. `all` is every standard one, and `default` is "
    f"{','.join(DEFAULT_FAMILIES)}. Words can be rebuilt from those. To publish, use `none` for "
    "only the metadata, or `catalogue` for levels, silences, faults and coarse series too.",
    "NAME,...",
    "default",
    aliases=("-d",),
)
HOP = Option("hop", _hop, "Time between frames.", "TIME", "10ms")
RESOLUTION = Option(
    "resolution", _resolution, "Band width: 1/16, 1/8, 1/4, 1/2, 1, 2, 4 or 8.", "OCTAVES", "1/4"
)
LOW_EDGE = Option("lo_edge", _FREQUENCY, "Lowest band edge.", "HZ", LO_EDGE)
HIGH_EDGE = Option(
    "hi_edge", _FREQUENCY, "Highest band edge, lowered to fit the sample rate.", "HZ", HI_EDGE
)
BASIS = Option("basis", _BASES, "How a basis is learned.", str(_BASES), "svd")
DIMENSIONS = Option(
    "dimensions",
    Whole(1, 1000),
    "Basis functions, or cepstral coefficients.",
    "K",
    default_note="8, or 13",
)
FILTERS = Option("filters", Whole(2, MAX_FILTERS), "Filters of mfcc and nmfcc.", "N", 40)
CORNERS = Option(
    "corners",
    _corners,
    "Corners of the filters of nmfcc.",
    "HZ,...",
    default_note="fitted to each recording",
)
SIGNATURE_RUN = Option(
    "signature_run", Choice(2, 4, 8, 16, 32, 64, 128), "Frames in a signature's runs.", "N", 32
)
SIGNATURE_HIGH_EDGE = Option(
    "signature_hi_edge", Number(500, HI_EDGE), "A signature's top.", "HZ", 4000.0
)
PITCH_RANGE = Option(
    "pitch_range",
    _pitch_range,
    "Look for pitch only between these frequencies in Hz.",
    "LOW,HIGH",
    f"{LOWEST_PITCH:g},{HIGHEST_PITCH:g}",
)
CHANNELS = Option(
    "channels", _channels, "Mix only these channels, counted from 1.", "N,...", default_note="all"
)
TRACK = Option("track", Whole(1), "Only this audio track, counted from 1.", "N", default_note="all")
TIME_RANGE = Option(
    "time_range",
    as_time_range,
    "Only this stretch, such as 90,120 or 1:30,2:00 in seconds from the start of the recording. "
    "Either end may be left out.",
    "START,END",
)
RESAMPLE = Option(
    "resample", Whole(LOWEST_RESAMPLING, HIGHEST_RESAMPLING), "Analyse at this sample rate.", "HZ"
)
SCALE = Option(
    "scale",
    _scale,
    "Summarise series over a number of original frames (100) or a time (1s).",
    "RATIO|TIME",
)
FIELDS = Option(
    "fields",
    _fields,
    f"What each summary keeps: {', '.join(SUMMARIES)}.",
    "NAME,...",
    default_note="mean, or what a scaled series has",
)
SCHEMA_VERSION = Option(
    "schema_version",
    _EDITIONS,
    "Namespace to write.",
    str(_EDITIONS),
    default_note="2001, unless a descriptor needs 2004",
)
TAG_ENCODING = Option(
    "tag_encoding",
    _encoding,
    "The code page of tags and cue sheets that are not Unicode, such as cp1251 or shift_jis.",
    "NAME",
    default_note="Latin-1, as Windows writes it",
)

# These become the Settings of an analysis.
ANALYSIS = (
    *(DESCRIPTORS, HOP, RESOLUTION, LOW_EDGE, HIGH_EDGE, BASIS, DIMENSIONS, FILTERS, CORNERS),
    *(SIGNATURE_RUN, SIGNATURE_HIGH_EDGE, PITCH_RANGE, CHANNELS),
)
DESCRIBING = (
    *(*ANALYSIS, TRACK, TIME_RANGE, RESAMPLE, SCALE, FIELDS),
    shared.model("Add the class, state path and state histogram under this model."),
    SCHEMA_VERSION,
    Option("checksum", parsers.switch, "Record each media file's SHA-256."),
    Option("base_uri", _base_uri, "Put this before each locator.", "URI"),
    TAG_ENCODING,
    Option("strict", parsers.switch, "Fail on a recording that is cut off, damaged or has holes."),
)
