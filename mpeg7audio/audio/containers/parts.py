"""What the structure of any container comes to."""

from dataclasses import dataclass
from fractions import Fraction

from mpeg7audio.audio.containers.chunks import Chunk
from mpeg7audio.audio.splices import Splice

# Real files have a few dozen chunks and one part. A day of radio has a few hundred links.
MOST_PARTS = 20_000


class LayoutError(Exception):
    """A file holds audio that cannot be reached. The text is the cause."""


@dataclass(frozen=True)
class PlainSamples:
    """Interleaved little-endian samples of 16 bits, in one or two channels."""

    content: Splice
    rate: int
    channels: int


@dataclass(frozen=True)
class Part:
    """A stretch of a file that FFmpeg can read as one whole, ordinary file."""

    content: Splice
    # FFmpeg's name for the format, where that spares it a trial of every other.
    form: str | None = None
    # The structure promises more than the file holds.
    cut_off: bool = False
    # The sizes have settled whether it is whole, so a stated duration need not.
    is_settled: bool = False
    # How many bits of each sample count, if a header says so and FFmpeg does not.
    valid_bits: int | None = None
    # Its length, if the sizes alone give it.
    seconds: Fraction | None = None
    # In an MPEG-TS that changes, the stream to read. Its stamps run on from the part before.
    pid: int | None = None
    # Its samples, if it is whole and they are all that FFmpeg would find in it.
    plain: PlainSamples | None = None


@dataclass(frozen=True)
class Layout:
    """A file's parts in the order of their sound, and the chunks around them."""

    parts: tuple[Part, ...]
    chunks: tuple[Chunk, ...] = ()
    # Oddities that cost no sound, and those that may have.
    notes: tuple[str, ...] = ()
    damage: tuple[str, ...] = ()
