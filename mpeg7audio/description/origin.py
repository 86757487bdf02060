"""The XML that a description was read from, which it carries so that writing loses nothing.

A document is kept once, as text, so it pickles and threads can share it. Each segment, series,
annotation and event that was read from it has an `Origin`, which `dataclasses.replace` passes on.
"""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from mpeg7audio.description.contents import Contents
from mpeg7audio.description.media import Identifier

# The attribute that numbers the elements which were read as objects. It is never written.
MARK = "mpeg7audio-mark"
# The root stands in for the main segment of a document that has none.
ROOT_MARK = 0

_SMALL = 50_000


@dataclass(frozen=True)
class StoredSeries:
    """Where a series stands in its document, and what was read there."""

    name: str
    # The marks of the elements that hold it: one for each storage chunk, or for each timbre
    # scheme that repeats it.
    marks: tuple[int, ...]
    start: Fraction
    step: Fraction | None
    attributes: Mapping[str, str | float]
    # The digest of its numbers. None if their text was left out, to be made from the arrays.
    digest: int | None
    # It is the only series in its descriptor or scheme, which can therefore move with it.
    alone: bool
    # Its longest list was too long for a parser's default limits already.
    long: bool
    # Its number of elements in each storage chunk. Empty if it is not in chunks.
    chunks: tuple[int, ...] = ()
    # How many bases its element holds.
    blocks: int = 1


@dataclass(frozen=True)
class SoundTrack:
    """The only described track of a segment, whose series were read as the segment's too."""

    mark: int
    digests: Mapping[str, int]


@dataclass(eq=False, repr=False)
class SourceXml:
    """A document as the reader corrected it. Nothing changes it once reading has ended."""

    edition: int
    # The root element, without those lists of numbers that can be made again from the arrays.
    _stored: bytes = b""
    _is_compressed: bool = False
    # The document type, comments and processing instructions around the root.
    before: bytes = b""
    after: bytes = b""
    # The mark of the segment that is the description.
    main: int = ROOT_MARK
    series: list[StoredSeries] = field(default_factory=list)
    # These are keyed by the mark of a segment. `held` gives its keys' places in `series`.
    held: dict[int, dict[str, int]] = field(default_factory=dict)
    events: dict[int, list[int]] = field(default_factory=dict)
    tracks: dict[int, SoundTrack] = field(default_factory=dict)
    identifiers: dict[int, list[Identifier]] = field(default_factory=dict)
    rights: dict[int, list[Identifier]] = field(default_factory=dict)
    contents: dict[int, Contents] = field(default_factory=dict)

    @property
    def xml(self) -> bytes:
        """The root element."""
        return zlib.decompress(self._stored) if self._is_compressed else self._stored

    @property
    def has_xml(self) -> bool:
        """It has none if its description was read in part."""
        return bool(self._stored)

    def store(self, xml: bytes) -> None:
        """Set the root element, once."""
        # The markup of many segments shrinks to a tenth. Numbers would only take time.
        self._is_compressed = len(xml) > _SMALL and xml.count(b"<") > len(xml) / 100
        self._stored = zlib.compress(xml, 1) if self._is_compressed else xml

    # Parts that went to another process and came back still belong to their document.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, SourceXml) and self._stored == other._stored

    def __hash__(self) -> int:
        return hash(self._stored)


@dataclass(frozen=True, slots=True)
class Origin:
    """The mark of an object's element in `source`. For a series, its place in `source.series`."""

    source: SourceXml
    number: int
