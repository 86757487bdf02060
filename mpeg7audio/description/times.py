"""Times as exact fractions of a second, and their MPEG-7 spellings."""

import re
from datetime import date
from fractions import Fraction
from functools import lru_cache

from mpeg7audio.errors import UsageError

Seconds = Fraction | float | str

DAY = 86400

_NUMBER = "([0-9]{1,20})"
_DURATION = re.compile(
    rf"(-)?P(?:{_NUMBER}D)?(?:T(?:{_NUMBER}H)?(?:{_NUMBER}M)?(?:{_NUMBER}S)?(?:{_NUMBER}N)?)?"
    rf"(?:{_NUMBER}F)?"
)
_TIME_POINT = re.compile(
    rf"(?:(-?[0-9]{{1,20}})(?:-([0-9]{{2}})(?:-([0-9]{{2}}))?)?)?"
    rf"(?:T{_NUMBER}(?::{_NUMBER}(?::{_NUMBER}(?::{_NUMBER})?)?)?)?(?:F{_NUMBER})?"
)
_TYPED = re.compile(r"([0-9]{0,12}\.?[0-9]{1,12})\s*(ms|s|min|h|)")
_UNITS: dict[str, Fraction | int] = {"ms": Fraction(1, 1000), "s": 1, "": 1, "min": 60, "h": 3600}


def _seconds(text: str, *parts: str | int | None) -> Fraction:
    hours, minutes, seconds, count, per_second = (int(part or 0) for part in parts)
    if count and not per_second:
        raise ValueError(f"{text!r} counts fractions of a second without saying how many make one")
    per_second = per_second or 1
    return Fraction((3600 * hours + 60 * minutes + seconds) * per_second + count, per_second)


# Documents repeat a few hops and durations many times.
@lru_cache(maxsize=256)
def parse_duration(text: str) -> Fraction:
    """Read a media duration such as `PT1M3S10N1000F`. Raises ValueError."""
    match = _DURATION.fullmatch(text.strip())
    if not match:
        raise ValueError(f"{text!r} is not a duration such as PT1M30S or PT10N1000F")
    sign, days, *parts = match.groups()
    duration = _seconds(text, *parts) + DAY * int(days) if days else _seconds(text, *parts)
    return -duration if sign else duration


def time_point_parts(text: str) -> list[int | None]:
    """Year, month, day, hour, minute, second, fractions and fractions a second, where given.

    Raises ValueError.
    """
    match = _TIME_POINT.fullmatch(text.strip())
    if not match:
        raise ValueError(f"{text!r} is not a time point such as T00:01:30 or T00:00:00:10F1000")
    return [None if part is None else int(part) for part in match.groups()]


def parse_time_point(text: str) -> Fraction:
    """Read the time of day in a media time point such as `T00:01:03:10F1000`. Raises ValueError."""
    return _seconds(text, *time_point_parts(text)[3:])


def day_number(text: str) -> int | None:
    """The day of a time point that has a whole and possible date, counted from year 1."""
    try:
        return date(*(part or 0 for part in time_point_parts(text)[:3])).toordinal()
    except (ValueError, OverflowError):
        return None


def _clock(time: Fraction) -> tuple[int, int, int, int, int]:
    """Hours, minutes, seconds, fractions and fractions a second, whatever the sign."""
    # In integers, which is five times as fast as in fractions.
    per_second = 1000 if 1000 % time.denominator == 0 else time.denominator
    whole, count = divmod(abs(time.numerator) * per_second // time.denominator, per_second)
    return whole // 3600, whole // 60 % 60, whole % 60, count, per_second


def format_duration(duration: Fraction) -> str:
    """Spell a duration exactly."""
    *counts, per_second = _clock(duration)
    text = "".join(f"{count}{unit}" for count, unit in zip(counts, "HMSN", strict=True) if count)
    sign = "-" if duration.numerator < 0 else ""
    fractions = f"{per_second}F" if counts[-1] else ""
    return f"{sign}PT{text or '0S'}{fractions}"


def format_time_point(time: Fraction) -> str:
    """Spell a time within the first day exactly."""
    hours, minutes, seconds, count, per_second = _clock(time)
    return f"T{hours:02}:{minutes:02}:{seconds:02}{f':{count}F{per_second}' if count else ''}"


def as_seconds(value: Seconds, option: str) -> Fraction:
    """Read a length of time as a user gives it: `10ms`, `1.5s`, `PT10N1000F` or seconds."""
    try:
        if not isinstance(value, str):
            seconds = value if isinstance(value, Fraction) else Fraction(float(value))
        elif typed := _TYPED.fullmatch(value.strip().lower()):
            seconds = Fraction(typed[1]) * _UNITS[typed[2]]
            if not typed[2] and seconds >= 1:
                raise UsageError(f"{option} {value} needs a unit: write {value}ms or {value}s")
        else:
            seconds = parse_duration(value)
    except UsageError:
        raise
    except (ValueError, OverflowError):
        raise UsageError(f"{option} must be a time such as 10ms or 1.5s, not {value!r}") from None
    seconds = seconds.limit_denominator(10**6)
    if seconds <= 0:
        raise UsageError(f"{option} must be longer than zero, not {value!r}")
    return seconds
