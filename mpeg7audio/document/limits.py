"""How large a document may be. Its bytes are counted before any of them becomes a tree."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

MAX_DEPTH = 256
# lxml takes time in the square of these.
MAX_ATTRIBUTES = 256
MAX_NAMESPACES = 256
# lxml puts the namespace in the tag of each element.
LONGEST_NAMESPACE = 200
# libxml2's own limit on one text, tag or comment.
LONGEST_TEXT = 10_000_000

USUAL_MEGABYTES = 300

# What an element or attribute may take up with its name and indentation, and a number in a series.
BYTES_PER_ITEM = 32
BYTES_PER_NUMBER = 64

_DECLARATION = re.compile(rb"""<!(ENTITY|ATTLIST)\s(?:[^"'>]|"[^"]*+"|'[^']*+')*+(>?)""")
# A parameter entity, another entity, or a character that becomes markup.
_NESTED_REFERENCE = re.compile(
    rb"%\s|%\w+;|&(?!amp;|quot;|apos;|lt;|gt;|#)|&#(?:0*(?:38|60)|x0*(?:26|3[cC]));"
)
# The most that libxml2 lets entities multiply a document, and the fewest bytes in an element.
_AMPLIFICATION, _SHORTEST_ELEMENT = 5, 4


class LimitError(Exception):
    """A document is past a limit, which the message names."""


@dataclass(frozen=True)
class Limits:
    """The most elements and attributes, and the most text besides the numbers of series."""

    items: int
    text_bytes: int
    # The memory that they hold validation to, if they do.
    megabytes: int | None = None

    @classmethod
    def within(cls, megabytes: int) -> "Limits":
        """The limits under which validation fits in this much memory."""
        scale = megabytes / USUAL_MEGABYTES
        return cls(int(300_000 * scale), int(20_000_000 * scale), megabytes)

    @property
    def advice(self) -> str:
        """What a refusal adds to the word "limit"."""
        return f" for {self.megabytes} MB of memory; --memory raises it" if self.megabytes else ""

    @property
    def allows_long_texts(self) -> bool:
        """Whether one text may be over LONGEST_TEXT."""
        return self.text_bytes > 2 * LONGEST_TEXT


# `read` and `repair` hold all of a document, so their memory grows with it in any case.
WHOLE_DOCUMENT = Limits(6_000_000, 100_000_000)


def items_in(block: bytes) -> int:
    """The elements and attributes in some UTF-8. Comments and stray equals signs count too."""
    if b"<" not in block and b"=" not in block:
        return 0
    codes = np.frombuffer(block, np.uint8)
    opening = codes == ord("<")
    closing = opening[:-1] & (codes[1:] == ord("/"))
    counts = (np.count_nonzero(each) for each in (opening, closing, codes == ord("=")))
    tags, end_tags, attributes = map(int, counts)
    return tags - end_tags + attributes


class Meter:
    """Adds up what a document will cost, block by block. Its methods raise LimitError."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.items = 0
        # Bytes that are not accounted for as the numbers of a series.
        self.text_bytes = 0
        self._entities, self._defaults = b"", b""
        self._unbounded = False

    @property
    def has_markup_entities(self) -> bool:
        """Whether an entity may hold elements, which are copied wherever it is used."""
        return self._unbounded or self._entities.count(b"<") > self._entities.count(b"<!ENTITY")

    def count_ahead(self, blocks: Iterable[bytes]) -> None:
        """Look through a whole file for too many items, without keeping any of it."""
        total = 0
        for block in blocks:
            total += items_in(block)
            self._check_items(total)

    def add(self, block: bytes) -> None:
        """Count a block that is about to be parsed."""
        items, size = items_in(block), len(block)
        if items and b"<!" in block:
            self._note_declarations(block)
        if self._unbounded:
            items, size = items + size * _AMPLIFICATION // _SHORTEST_ELEMENT, size * _AMPLIFICATION
        elif self._entities or self._defaults:
            # Any reference may bring in every entity, and any tag may get every default.
            references, tags = block.count(b"&"), block.count(b"<") - block.count(b"</")
            size += references * len(self._entities) + tags * len(self._defaults)
            items += references * items_in(self._entities.replace(b"<!ENTITY", b""))
            items += tags * (self._defaults.count(b'"') + self._defaults.count(b"'")) // 2
        self.text_bytes += size
        self.add_items(items)
        # The block itself may yet turn out to be numbers.
        if self.text_bytes - len(block) > self.limits.text_bytes + BYTES_PER_ITEM * self.items:
            raise LimitError(
                f"has over {self.limits.text_bytes / 1e6:g} MB of text and white space besides the "
                f"numbers of its series, which is the limit{self.limits.advice}"
            )

    def add_items(self, count: int) -> None:
        """Count elements and attributes, or what costs as much."""
        self.items += count
        self._check_items(self.items)

    def _check_items(self, count: int) -> None:
        if count > self.limits.items:
            cause = ", counting what its DTD may add" if self._entities or self._defaults else ""
            raise LimitError(
                f"has over {self.limits.items:,} elements and attributes{cause}, "
                f"which is the limit{self.limits.advice}"
            )

    def _note_declarations(self, block: bytes) -> None:
        found = {b"ENTITY": [self._entities], b"ATTLIST": [self._defaults]}
        for match in _DECLARATION.finditer(block):
            found[match[1]].append(match[0])
            # One that is cut by the block's end, or that uses another, could be of any size.
            if not match[2] or _NESTED_REFERENCE.search(match[0]):
                self._unbounded = True
        self._entities, self._defaults = map(b"".join, found.values())
