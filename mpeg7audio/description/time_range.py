"""A stretch of a recording that a user asks for, and how a description records it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from mpeg7audio.description.times import as_seconds
from mpeg7audio.errors import UsageError

# The setting of a description that covers only a time range.
TIME_RANGE = "timeRange"
# The setting of one that was read in part. It names the descriptors that were taken.
READ_IN_PART = "readInPart"

# Bounds are whole microseconds, so that their decimals are exact.
TICKS = 10**6
LATEST = 10**9

_CLOCK = re.compile(r"(?:(?:([0-9]{1,6}):)?([0-9]{1,6}):)?([0-9]{0,12}\.?[0-9]{1,20})")
_ZERO = re.compile(r"0*\.?0+\s*(?:ms|s|min|h)")

# As a user gives it: "1:30,2:00", (90, 120), or (90, None) for the rest.
GivenRange = str | tuple[Fraction | float | str | None, Fraction | float | str | None]


class TimeRange(NamedTuple):
    """Seconds on the player's clock, from `start` up to but not including any `end`."""

    start: Fraction = Fraction(0)
    end: Fraction | None = None

    def __str__(self) -> str:
        return f"{_decimal(self.start)},{'' if self.end is None else _decimal(self.end)}"

    @classmethod
    def stated_in(cls, settings: Mapping[str, str]) -> "TimeRange | None":
        """The range that a description's settings record."""
        if TIME_RANGE in settings:
            with suppress(UsageError):
                return as_time_range(settings[TIME_RANGE], TIME_RANGE)
        return None

    def holds(self, time: Fraction | float) -> bool:
        """Whether an instant lies in it."""
        return self.start <= time and (self.end is None or time < self.end)

    def meets(self, start: Fraction | float, end: Fraction | float | None) -> bool:
        """Whether something starts in it, or lasts into it. An unknown end may be anywhere."""
        lasts_into = start < self.start and (end is None or end > self.start)
        return lasts_into or self.holds(start)

    def clipped(self, start: Fraction, end: Fraction | None) -> tuple[Fraction, Fraction | None]:
        """The start and the duration of what it holds of a stretch."""
        start = max(start, self.start)
        if end is None:
            return start, None
        if self.end is not None:
            end = min(end, self.end)
        return start, max(end - start, Fraction(0))

    def within(self, other: "TimeRange") -> "TimeRange":
        """What it shares with another that it meets."""
        ends = [end for end in (self.end, other.end) if end is not None]
        return TimeRange(max(self.start, other.start), min(ends, default=None))


def as_time_range(value: Any, flag: str) -> TimeRange:
    """Read `90,120`, `1:30,2min`, `90,` or a pair of times. Raises UsageError."""
    try:
        first, last = value.split(",") if isinstance(value, str) else value
        start, end = _bound(first) or Fraction(0), _bound(last)
    except (TypeError, ValueError, OverflowError):
        raise UsageError(
            f"{flag} must be a start and an end, such as 90,120 or 1:30,2:00, "
            f"or 90, for all the rest; not {value!r:.60}"
        ) from None
    if end is not None and end <= start:
        raise UsageError(f"{flag} must end after it starts, not {TimeRange(start, end)}")
    return TimeRange(start, end)


def to_ticks(seconds: Fraction) -> Fraction:
    """The nearest time that can be a bound."""
    return Fraction(round(seconds * TICKS), TICKS)


def _bound(value: Any) -> Fraction | None:
    if value is None:
        return None
    if isinstance(value, str):
        if not value.strip():
            return None
        seconds = _typed(value.strip().lower())
    else:
        seconds = value if isinstance(value, Fraction) else Fraction(float(value))
    if not 0 <= seconds <= LATEST:
        raise ValueError(value)
    return to_ticks(seconds)


def _typed(text: str) -> Fraction:
    if clock := _CLOCK.fullmatch(text):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2] or 0) + Fraction(clock[3])
    return Fraction(0) if _ZERO.fullmatch(text) else as_seconds(text, "")


def _decimal(seconds: Fraction) -> str:
    whole, ticks = divmod(round(seconds * TICKS), TICKS)
    return f"{whole}.{ticks:06}".rstrip("0").removesuffix(".")
