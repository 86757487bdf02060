"""Other producers' ways of spelling names, times and numbers, and their correction.

The reader, the validator and repair all run these rules. None of them needs a schema.
"""

import re

from mpeg7audio.description.times import format_duration, parse_time_point
from mpeg7audio.document.dialects.descriptors import (
    HOLDER_TAGS,
)
from mpeg7audio.document.dialects.habits import Habit
from mpeg7audio.document.dialects.naming import mend_names
from mpeg7audio.document.numbers import respell
from mpeg7audio.document.tree import (
    FIELD_TAGS,
    Document,
    Element,
    name_of,
    quoted,
    set_text,
    text_of,
)

# Media times. Those of the calendar have names that other tools use for other things.
POINT_TAGS = ("MediaTimePoint",)
DURATION_TAGS = ("MediaRelTimePoint", "MediaDuration")

_DECIMAL_POINT = re.compile(r"(.{0,40}T\d\d:\d\d:\d\d)\.(\d{1,9})((?:[+-]\d\d:\d\d|Z)?)")
_DECIMAL_DURATION = re.compile(r"(-?P(?:\d+D)?T(?:\d+H)?(?:\d+M)?\d+)\.(\d{1,9})S")


def mend_dialects(document: Document) -> None:
    """Correct the names in every descriptor, and then every number and time."""
    for holder in document.find_all(*HOLDER_TAGS):
        mend_names(document, holder)
    for element in document.find_all(*FIELD_TAGS, "Scalar", "Vector"):
        number_spelling(document, element)
    for element in document.find_all(*POINT_TAGS, *DURATION_TAGS):
        # ParametricMotion gives the same name to a count of units.
        if "motionModel" not in element.getparent().attrib:
            time_spelling(document, element, duration=name_of(element) in DURATION_TAGS)


def number_spelling(document: Document, element: Element) -> None:
    """`-1.#IND00`, `nan` and `inf`."""
    flaw = document.numbers(element).misspelt
    if not flaw:
        return
    meant = respell(flaw.word)
    others = f", and {flaw.occurrences - 1} more like it" if flaw.occurrences > 1 else ""
    message = f"{quoted(flaw.word)} must be written {meant}{others}"
    if "#" in flaw.word:
        message = Habit.HASHED_NAN.noted(message)
    document.fault(element, "number-spelling", message, f"wrote {meant} for {flaw.word}{others}")
    element.text = element.text and respell(element.text)
    if name_of(element) == "Scalar":
        # libxml2 would refuse NaN with white space after it.
        set_text(element, respell(text_of(element)).strip())
    for comment in element:
        comment.tail = comment.tail and respell(comment.tail)


def time_spelling(document: Document, element: Element, *, duration: bool) -> None:
    """A time in a notation that the schema refuses, but that can mean only one thing."""
    text = text_of(element)
    if correction := respell_time(text, duration=duration):
        meant, cause = correction
        message = f"{name_of(element)} {quoted(text)} {cause}; expected {meant}"
        document.fault(element, "time-spelling", message, f"wrote {meant} for {quoted(text)}")
        set_text(element, meant)


def respell_time(text: str, *, duration: bool) -> tuple[str, str] | None:
    """The standard's spelling of a time, and what was wrong; or None if there is no other."""
    bare = text.strip()
    if duration and re.fullmatch(r"T\d\d:[0-5]\d:[0-5]\d(:\d{1,9})?(F\d{1,9})?", bare, re.ASCII):
        try:
            length = parse_time_point(bare)
        except ValueError:
            return None
        cause = Habit.CLOCK_DURATION.noted("is a clock time, not a duration")
        return format_duration(length), cause
    if match := (_DECIMAL_DURATION if duration else _DECIMAL_POINT).fullmatch(bare):
        count, per_second = int(match[2]), 10 ** len(match[2])
        if duration:
            meant = f"{match[1]}S{count}N{per_second}F"
        else:
            meant = f"{match[1]}:{count}F{per_second}{match[3].replace('Z', '+00:00')}"
        return meant, "has decimal seconds, where MPEG-7 counts fractions"
    if bare != text and bare:
        return bare, "has white space around it, which the standard's schema does not trim"
    return None
