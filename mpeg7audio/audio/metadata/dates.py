"""Typed dates as MPEG-7 time points. A range or a guess is never made definite."""

import re
from datetime import date

_DAY = r"(?P<year>\d{4})(?:(?P<mark>[-:./_ ]?)(?P<month>\d\d?)(?:(?P=mark)(?P<day>\d\d?))?)?"
_TIME = r"(?P<hour>\d\d)(?:[-:._ ]?(?P<minute>\d\d)(?:[-:._ ]?(?P<second>\d\d)(?:[.,]\d+)?)?)?"
_ZONE = r"(?P<utc>Z|UTC|GMT)|(?P<sign>[+-])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?"
_DATE = re.compile(rf"{_DAY}(?:[T _]{_TIME} ?(?:{_ZONE})?)?", re.ASCII)
_LARGEST_OFFSET = 14


def time_point(typed: str) -> str | None:
    """A date that starts with its year, as precise as it is written and no more, with its zone."""
    match = _DATE.fullmatch(typed.strip())
    if not match or not int(match["year"]) or _is_ambiguous(match):
        return None
    year, month, day = (int(match[name] or 0) for name in ("year", "month", "day"))
    if not month:
        return f"{year:04}"
    try:
        whole = date(year, month, day)
    except ValueError:
        return f"{year:04}-{month:02}" if month <= 12 else None
    return whole.isoformat() + _time_of_day(match)


def _is_ambiguous(match: re.Match[str]) -> bool:
    """Such as the season 1901/02, or 196839 with no marks between its parts."""
    if match["month"] is None:
        return False
    if not match["mark"]:
        return len(match["month"] + (match["day"] or "")) != len("mmdd")
    is_next_year = int(match["month"]) == int(match["year"]) % 100 + 1
    return match["mark"] == "/" and match["day"] is None and is_next_year


def _time_of_day(match: re.Match[str]) -> str:
    parts = [match[name] for name in ("hour", "minute", "second") if match[name]]
    if not parts or int(parts[0]) > 23 or any(int(part) > 59 for part in parts):
        return ""
    zone = "+00:00" if match["utc"] else ""
    if match["sign"] and int(match["hours"]) <= _LARGEST_OFFSET:
        zone = f"{match['sign']}{int(match['hours']):02}:{match['minutes'] or '00'}"
    return f"T{':'.join(parts)}{zone}"
