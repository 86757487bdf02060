"""Telling a series that has lost rows from one whose count is merely wrong.

A count alone may be a producer's slip, and is corrected. Two statements of the length that agree
with each other are believed, and then it is the data that is short.
"""

import math
from fractions import Fraction
from itertools import islice

from mpeg7audio.description.times import parse_duration
from mpeg7audio.document.timing import Clock, segment_above
from mpeg7audio.document.tree import Document, Element, children, count_in, name_of
from mpeg7audio.text import counted

DEFAULT_HOP = "PT10N1000F"
# A series may stop this many elements and seconds before its segment does, for want of a whole
# window; and it may outlast it by one element and this many seconds, by rounding.
_SHORT_ELEMENTS, _SHORT_SECONDS, _LONG_SECONDS = 3, 0.2, 0.05
_MOST_BEFORE_TIME = 200


def lacks_rows(
    document: Document, series: Element, dims: list[list[int]], *, rows: int, width: int
) -> bool:
    """Whether rows are missing, which is then recorded. `dims` are those of its matrices."""
    claims = _claims(series, dims, rows, width)
    for claimed in claims.values():
        if claimed <= rows:
            continue
        witnesses = [each for each, count in claims.items() if count == claimed]
        room = _room(series)
        if room and room[0] <= claimed <= room[1]:
            witnesses.append("the segment's duration")
        elif room and room[0] <= rows <= room[1]:
            # The segment was cut along with its data, and only the counts were left behind.
            continue
        if len(witnesses) > 1:
            missing = claimed - rows
            message = (
                f"{counted(missing, 'row')} {'is' if missing == 1 else 'are'} missing: the data "
                f"has {rows}, but {', '.join(witnesses[:-1])} and {witnesses[-1]} agree on "
                f"{claimed}; get another copy, or describe the recording again"
            )
            document.fault(series, "missing-rows", message)
            return True
    return False


def _claims(series: Element, dims: list[list[int]], rows: int, width: int) -> dict[str, int]:
    """The number of rows by each attribute that gives one."""
    claims = {}
    if shaped := [dim[0] for dim in dims if len(dim) > 1 and dim[-1] == width]:
        claims["mpeg7:dim"] = max(shaped)
    runs = children(series, "Scaling")
    if runs:
        claims["numOfElements"] = sum(count_in(run.get("numOfElements")) or 0 for run in runs)
    total = count_in(series.get("totalNumOfSamples"))
    if not total:
        return claims
    # A producer that counts the numbers, not the vectors, says the same in another unit.
    counts_numbers = [each for each in (rows, *claims.values()) if total == each * width]
    if width > 1 and counts_numbers:
        claims["totalNumOfSamples"] = counts_numbers[0]
    elif len(runs) < 2:
        claims["totalNumOfSamples"] = math.ceil(Fraction(total, _ratio(series)))
    return claims


def _ratio(series: Element) -> int:
    return max((count_in(run.get("ratio")) or 1 for run in children(series, "Scaling")), default=1)


def _room(series: Element) -> tuple[float, float] | None:
    """The fewest and the most rows that would fill the series' segment."""
    segment = segment_above(series)
    # A segment's time comes before its descriptors, of which there may be very many.
    first_children = () if segment is None else islice(segment, _MOST_BEFORE_TIME)
    time = next((child for child in first_children if name_of(child) == "MediaTime"), None)
    if time is None or len(children(series, "Scaling")) > 1:
        return None
    try:
        span = Clock().span(time)
        step = float(parse_duration(series.get("hopSize", DEFAULT_HOP)) * _ratio(series))
        if not span.duration or step <= 0:
            return None
        duration = float(span.duration)
    except (ValueError, OverflowError):
        return None
    fewest = (duration - _SHORT_SECONDS) / step - _SHORT_ELEMENTS
    return fewest, (duration + _LONG_SECONDS) / step + 1
