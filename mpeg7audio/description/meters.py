"""A tempo's meter, which is the attribute "Meter" of its series in Python, such as "3/4"."""

import re

METER = "Meter"
# In XML it is an element of that name, with these children.
METER_PARTS = ("Numerator", "Denominator")

_MOST_BEATS = 128
_FORM = re.compile(r"([1-9][0-9]{0,2})/(?:1|2|4|8|16|32|64|128)")


def is_meter(value: object) -> bool:
    """Whether this is the text of a meter that the standard allows."""
    match = _FORM.fullmatch(value) if isinstance(value, str) else None
    return match is not None and int(match[1]) <= _MOST_BEATS
