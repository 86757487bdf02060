"""Lists of numbers as text, and back without loss."""

import math
import re
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import orjson

from mpeg7audio.description.arrays import Array

_AS_XML = bytes.maketrans(b",]", b" \n")

# The one float32 whose shortest text, read as a double first, rounds to its neighbour.
_DOUBLY_ROUNDED = np.uint32(0x15AE43FD).view(np.float32)

_FLOAT = re.compile(rb"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|-?INF|NaN")
_SPACE = re.compile(r"[ \t\r\n]")
_WORD = re.compile(r"[^ \t\r\n]+")

# libxml2 takes a float with an empty exponent, such as 1e, which the XSD specification does not.
EMPTY_EXPONENT = re.compile(r"(?<!\S)[+-]?[0-9.]++[eE][+-]?(?!\S)")
# And it refuses white space after NaN and INF, which the specification allows.
PADDED_SPECIAL = re.compile(r"[ \t\r\n]*+(?:NaN|-?INF)[ \t\r\n]+")

# How C runtimes, Matlab, Java and Python print what XML spells NaN and INF.
_FOREIGN_NAN = re.compile(r"[+-]?(?:nan(?:\(\w*\))?|1\.#(?:ind|qnan|snan)0*(?:e[+-]0+)?)", re.I)
_FOREIGN_INFINITY = re.compile(r"(?:\+|(-))?(?:inf|infinity|1\.#inf0*(?:e[+-]0+)?)", re.I)

# Each of those has an n or a #. Passing over all other words spares a list of them.
_MAYBE_FOREIGN = re.compile(r"(?<![^ \t\r\n])[^ \t\r\nnN#]*+[nN#][^ \t\r\n]*+")

# Characters converted at a time. The Python floats of such a block stay in the processor's cache.
_BLOCK = 1 << 16
# Characters at each end of a list that show who wrote it.
_END = 200


class Flaw(NamedTuple):
    """The first word of its sort in a list, its position from 1, and how many there are."""

    word: str
    position: int
    occurrences: int = 1


@dataclass(frozen=True, slots=True)
class Numbers:
    """A list as it was read. The summary remains when the values are dropped to save memory."""

    values: Array | None
    count: int
    # The extremes of the finite values, and the count of the rest.
    low: float
    high: float
    non_finite: int
    # Each value is followed by its copy.
    paired: bool
    # Foreign spellings of NaN and INF, which are read as meant.
    misspelt: Flaw | None = None
    # Words that are not numbers, which are read as zero.
    unreadable: Flaw | None = None


def format_numbers(values: Array) -> bytes:
    """The shortest text that reads back exactly, with a line for each row of a matrix."""
    values = np.ascontiguousarray(values)
    text = orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY)
    sizes = np.abs(values)
    if (sizes == _DOUBLY_ROUNDED).any():
        text = text.replace(b"7.038531e-26", b"7.0385307e-26")
    if not np.isfinite(sizes.max(initial=0)):
        text = _name_nulls(text, values)
    return text.translate(_AS_XML, b"[")[: -values.ndim]


def ends_as_formatted(text: str, numbers: Numbers) -> bool:
    """Whether a list begins and ends with the words that `format_numbers` gives for it.

    Formatting all of it would double the time that reading takes.
    """
    if numbers.values is None or not numbers.count or numbers.unreadable or numbers.misspelt:
        return False
    if len(text) <= 2 * _END:
        return format_numbers(numbers.values).decode().split() == text.split()
    first, last = text[:_END].split()[:-1], text[-_END:].split()[1:]
    if not first or not last:
        return False
    ends = np.concatenate([numbers.values[: len(first)], numbers.values[-len(last) :]])
    return format_numbers(ends).decode().split() == first + last


def _name_nulls(text: bytes, values: Array) -> bytes:
    """JSON has only null for what is not finite."""
    if not np.isinf(values).any():
        return text.replace(b"null", b"NaN")
    names = {"nan": b"NaN", "inf": b"INF", "-inf": b"-INF"}
    odd = [names[str(value)] for value in values[~np.isfinite(values)]]
    return b"".join(a + b for a, b in zip(text.split(b"null"), [*odd, b""], strict=True))


def parse_numbers(text: str, dtype: type = np.float32) -> Array:
    """A flat array from an XML list. Raises ValueError."""
    numbers = scan_numbers(text, dtype)
    if numbers.unreadable:
        raise ValueError(f"{numbers.unreadable.word!r} is not a number")
    assert numbers.values is not None
    return numbers.values


def scan_numbers(text: str, dtype: type = np.float32) -> Numbers:
    """Read an XML list, whatever it holds."""
    parts: list[Array] = []
    numbers = Scanner(dtype, parts.append).finish(text)
    if len(parts) == 1:
        return replace(numbers, values=parts[0])
    return replace(numbers, values=np.concatenate(parts) if parts else np.empty(0, dtype))


class Scanner:
    """Reads a list in pieces and keeps its summary. Any `receiver` gets the values."""

    def __init__(self, dtype: type, receiver: Callable[[Array], None] | None) -> None:
        self._dtype, self._receiver = dtype, receiver
        self.count = 0
        self._low, self._high, self._non_finite = math.inf, -math.inf, 0
        self._paired, self._last = True, math.nan
        self._flaws: dict[str, Flaw] = {}
        # The start of a word that the next piece may continue.
        self._unfinished: list[str] = []

    def feed(self, text: str) -> None:
        """Read a piece, which may end in the middle of a word."""
        tail = text[-_BLOCK:]
        last_space = max(map(tail.rfind, " \t\r\n"))
        if last_space < 0:
            self._unfinished.append(text)
            return
        cut = len(text) - len(tail) + last_space
        self._read("".join([*self._unfinished, text[:cut]]))
        self._unfinished = [text[cut:]]

    def finish(self, text: str) -> Numbers:
        """Read the last piece, and give the summary."""
        self._read("".join([*self._unfinished, text]))
        paired = self._paired and self.count > 1 and self.count % 2 == 0
        return Numbers(
            None, self.count, self._low, self._high, self._non_finite, paired, **self._flaws
        )

    def _read(self, text: str) -> None:
        with np.errstate(over="ignore"):
            for block in _blocks(text):
                values = _read_as_json(block)
                if values is None:
                    values = _read_by_word(block, self.count, self._flaws)
                self._add(values.astype(self._dtype))

    def _add(self, values: Array) -> None:
        low, high = float(values.min()), float(values.max())
        if not (-math.inf < low and high < math.inf):
            finite = values[np.isfinite(values)]
            self._non_finite += len(values) - len(finite)
            low, high = float(finite.min(initial=np.inf)), float(finite.max(initial=-np.inf))
        self._low, self._high = min(self._low, low), max(self._high, high)
        if self._paired:
            self._paired = self._continues_pairs(values)
            self._last = values[-1]
        self.count += len(values)
        if self._receiver:
            self._receiver(values)

    def _continues_pairs(self, values: Array) -> bool:
        if self.count % 2:
            if values[0] != self._last:
                return False
            values = values[1:]
        if len(values) > 1 and values[0] != values[1]:
            return False
        return np.array_equal(values[:-1:2], values[1::2])


def iter_words(text: str) -> Iterator[str]:
    """The items of an XML list. Only XML's own four white space characters divide them."""
    return (word[0] for word in _WORD.finditer(text))


def is_blank(text: str) -> bool:
    """Whether a text has only XML's white space."""
    return _WORD.search(text) is None


def respell(text: str) -> str:
    """The same text, with NaN and infinities spelt as XML spells them."""
    return _MAYBE_FOREIGN.sub(lambda word: _respell_word(word[0]), text)


def _respell_word(word: str) -> str:
    if infinity := _FOREIGN_INFINITY.fullmatch(word):
        return f"{infinity[1] or ''}INF"
    return "NaN" if _FOREIGN_NAN.fullmatch(word) else word


def _blocks(text: str) -> Iterator[bytes]:
    start = 0
    while start < len(text):
        space = _SPACE.search(text, start + _BLOCK)
        stop = space.start() if space else len(text)
        if block := text[start:stop].encode(errors="replace").strip():
            yield block
        start = stop


def _read_as_json(block: bytes) -> Array | None:
    """Four times as fast as NumPy's own reader. Every JSON number is also an XML float."""
    # These letters rule out true, false and null.
    if b"u" in block or b"l" in block:
        return None
    array = bytearray(b"[%b]" % block)
    codes = np.frombuffer(array, np.uint8)
    spaces = codes <= ord(" ")
    word_ends = spaces[1:] > spaces[:-1]
    np.maximum(codes[1:], word_ends.view(np.uint8) * np.uint8(ord(",")), out=codes[1:])
    try:
        # The count does not match if the text had commas of its own.
        return np.frombuffer(
            struct.pack(f"{np.count_nonzero(word_ends) + 1}d", *orjson.loads(array))
        )
    except (orjson.JSONDecodeError, struct.error):
        return None


def _read_by_word(block: bytes, before: int, flaws: dict[str, Flaw]) -> Array:
    items = block.split()
    for index, item in enumerate(items):
        if _FLOAT.fullmatch(item):
            continue
        word = item.decode()
        meant = _respell_word(word)
        sort = "unreadable" if meant == word else "misspelt"
        first = flaws.get(sort) or Flaw(word[:40], before + index + 1, 0)
        flaws[sort] = Flaw(first.word, first.position, first.occurrences + 1)
        items[index] = b"0" if meant == word else meant.encode()
    return np.fromiter(map(float, items), np.float64, len(items))
