"""The number lists of series, converted while the parser runs and taken out of the tree."""

import re
from dataclasses import replace
from typing import Literal

import numpy as np

from mpeg7audio.description.arrays import Array, Spool
from mpeg7audio.document.limits import BYTES_PER_NUMBER, Meter
from mpeg7audio.document.names import TOOL
from mpeg7audio.document.numbers import Numbers, Scanner, ends_as_formatted, scan_numbers
from mpeg7audio.document.tree import (
    FIELD_TAGS,
    SERIES_TAGS,
    Element,
    children,
    name_of,
    text_at,
    text_of,
)

# What stays of a series: its arrays, and its text unless they give that again; only what the rules
# need; that and its text; or that, its text, and CDATA as it is.
# The first and the last also keep comments and processing instructions.
Keep = Literal["values", "summaries", "text", "everything"]

# Some producers write the names in lower case, and their lists are no shorter.
LIST_TAGS = (*FIELD_TAGS, *(tag.lower() for tag in FIELD_TAGS))
_SERIES = tuple(tag.lower() for tag in SERIES_TAGS)
# The fields whose values the rules compare one by one.
_COMPARED = ("min", "max", "mean", "random", "first", "last", "covariance")
# A list's summary takes the memory of this many elements.
_ITEMS_PER_LIST = 4
# A list that stays in the tree is told from padding only once it is this long.
_LONG_LIST_BYTES = 8 << 20
# A start tag, and then a CDATA section that has not ended.
_OPENS_CDATA = re.compile(rb">\s*<!\[CDATA\[[^\]<]*\Z")
_CDATA_SEAM = b"]]><![CDATA["


class Lifter:
    """Follows the parser from field to field, and tells the meter which bytes were numbers."""

    def __init__(self, keep: Keep, meter: Meter) -> None:
        self._keep, self._meter = keep, meter
        self._lists: dict[Element, Numbers] = {}
        # The field that the parser is in, and how much of it has been read and accounted for.
        self._open: Element | None = None
        self._scanner: Scanner | None = None
        self._open_bytes = self._credited = 0
        # Compared values share one spool, so that no number of lists can fill the memory.
        self._spool, self._spooled = Spool(), 0
        self._spooled_from: dict[Element, int] = {}
        self._in_cdata = False
        self._may_be_ours: bool | None = None

    def started(self, field: Element) -> None:
        """The parser has entered an element with a field's name."""
        if self._open is None and _is_in_series(field):
            self._open, self._scanner = field, None
            self._open_bytes = self._credited = 0

    def ended(self, field: Element) -> None:
        """The parser has left one."""
        if self._open is None or field != self._open:
            return
        self._open = None
        if self._scanner is None and children(field):
            return
        self._meter.add_items(_ITEMS_PER_LIST)
        text = text_of(field)
        if self._keep == "values":
            numbers = scan_numbers(text)
            if self._is_ours(field, text, numbers):
                field.text = None
        else:
            numbers = self._scanner_of(field).finish(text)
            if self._drops_text:
                field.text = None
        self._lists[field] = numbers
        self._credit(len(text) + (self._open_bytes if self._drops_text else 0), numbers.count)

    def seam(self, block: bytes) -> bytes:
        """What to give the parser after a block. It holds back a CDATA section until that ends."""
        if self._open is None or not self._drops_text:
            self._in_cdata = False
        elif b"<" in block or b"]" in block:
            self._in_cdata = _OPENS_CDATA.search(block) is not None
        return _CDATA_SEAM if self._in_cdata and block[-1:].isascii() else b""

    def after(self, block: bytes) -> None:
        """The parser has had a block. Deal with the part of a list that it has brought."""
        field = self._open
        if field is None:
            return
        if self._drops_text and not len(field):
            # libxml2 starts a new text node when it finds that the last one has gone.
            text, field.text = field.text or "", None
            scanner = self._scanner_of(field)
            scanner.feed(text)
            self._open_bytes += len(text)
            self._credit(self._open_bytes, scanner.count)
        elif not self._drops_text:
            self._open_bytes += len(block)
            if self._open_bytes > _LONG_LIST_BYTES:
                spaces = np.frombuffer(block, np.uint8) <= ord(" ")
                words = int(np.count_nonzero(spaces[1:] > spaces[:-1]))
                self._credit(self._credited + min(len(block), words * BYTES_PER_NUMBER), None)

    def lists(self) -> dict[Element, Numbers]:
        """Every list. Call it once, at the end."""
        values = self._spool.array() if self._spooled else np.empty(0, np.float32)
        for field, first in self._spooled_from.items():
            numbers = self._lists[field]
            self._lists[field] = replace(numbers, values=values[first : first + numbers.count])
        return self._lists

    @property
    def _drops_text(self) -> bool:
        return self._keep == "summaries" and not self._meter.has_markup_entities

    def _credit(self, size: int, count: int | None) -> None:
        """So far, the open list has `size` bytes and `count` numbers."""
        # Where validation has to hold a list, it costs what any other text does.
        if self._meter.limits.megabytes and not self._drops_text:
            return
        allowed = size if count is None else min(size, count * BYTES_PER_NUMBER)
        self._meter.text_bytes -= allowed - self._credited
        self._credited = allowed

    def _scanner_of(self, field: Element) -> Scanner:
        if self._scanner is None:
            is_compared = name_of(field).lower() in _COMPARED
            if is_compared:
                self._spooled_from[field] = self._spooled
            self._scanner = Scanner(np.float32, self._spool_values if is_compared else None)
        return self._scanner

    def _spool_values(self, values: Array) -> None:
        self._spool.append(values)
        self._spooled += len(values)

    def _is_ours(self, field: Element, text: str, numbers: Numbers) -> bool:
        """The array of a list that we wrote gives the same text again."""
        if self._may_be_ours is None:
            root = field.getroottree().getroot()
            tool = text_at(root, "DescriptionMetadata/Instrument/Tool/Name") or ""
            self._may_be_ours = tool.startswith(TOOL) and not self._meter.has_markup_entities
        return self._may_be_ours and not len(field) and ends_as_formatted(text, numbers)


def _is_in_series(field: Element) -> bool:
    series = field.getparent()
    if series is None or name_of(series).lower() not in _SERIES:
        return False
    # A model keeps all its numbers as text, its basis too.
    return series.getparent() is None or name_of(series.getparent()) != "SpectrumBasis"
