"""A document parsed without the long lists of its series, which stay in the file until needed.

Their bytes never reach the parser. They are only counted, at a small part of the cost of converting
them, and a word stands in for each run of them.
"""

import os
import re
import tempfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate
from typing import IO, NamedTuple

import numpy as np
from lxml import etree

from mpeg7audio.description.arrays import Array, placeholder
from mpeg7audio.document.limits import BYTES_PER_NUMBER
from mpeg7audio.document.lists import LIST_TAGS
from mpeg7audio.document.numbers import Numbers, is_blank, scan_numbers
from mpeg7audio.document.parsing import BLOCK, XmlError, file_blocks, load_blocks
from mpeg7audio.document.tree import Document, Element, text_of
from mpeg7audio.errors import InputError, OutputError
from mpeg7audio.files import is_gzipped

# A shorter list is converted as quickly as it is noted.
SHORTEST_RUN = 1000
# Consecutive ranges share the run at their boundary, in each field.
_REMEMBERED_RUNS = 32

_LIST_START = re.compile(
    rb"<(?:[\w.-]{1,80}:)?(?:%b)(?:\s[^<>]*)?(?<!/)>(?:\s*<!\[CDATA\[)?"
    % "|".join(LIST_TAGS).encode()
)
# It is random, so that no document can imitate it. The number of the run follows.
_STAND_IN = f"run{os.urandom(12).hex()}n"
_STAND_INS = re.compile(rf" {_STAND_IN}(\d+) ")
_WITH_STAND_INS = etree.XPath(f"//text()[contains(., '{_STAND_IN}')]")


class Run(NamedTuple):
    """So many numbers in a row, at these bytes of the file."""

    offset: int
    length: int
    size: int


class StoredList:
    """A list of numbers, of which some runs are still in the file."""

    def __init__(self, file: "DeferringFile", pieces: Sequence[Run | Array]) -> None:
        self._file, self.pieces = file, pieces
        self._starts = [0, *accumulate(piece.size for piece in pieces)]
        self.size = self._starts[-1]

    def values(self, first: int, stop: int) -> Array:
        """Numbers `first` to `stop`. Raises InputError."""
        values = np.empty(stop - first, np.float32)
        for index in range(bisect_right(self._starts, first) - 1, bisect_left(self._starts, stop)):
            piece, start = self.pieces[index], self._starts[index]
            numbers = self._file.numbers(piece) if isinstance(piece, Run) else piece
            wanted = numbers[max(first - start, 0) : stop - start]
            values[max(start - first, 0) :][: len(wanted)] = wanted
        return values


@dataclass(frozen=True, slots=True, kw_only=True)
class DeferredNumbers(Numbers):
    """Only the count is true. `values` is a placeholder, and `stored` has the numbers."""

    stored: StoredList


def is_deferred(document: Document, field: Element) -> bool:
    """Whether a field's numbers are still in the file."""
    return isinstance(document.lists.get(field), DeferredNumbers)


def fetch(document: Document, field: Element) -> None:
    """Give a field its true numbers, if they are still in the file."""
    numbers = document.lists.get(field)
    if isinstance(numbers, DeferredNumbers):
        values = numbers.stored.values(0, numbers.count)
        is_paired = np.array_equal(values[::2], values[1::2])
        document.lists[field] = Numbers(values, len(values), 0, 0, 0, is_paired)


class DeferringFile(ExitStack):
    """A context in which a document's file stays open. A gzipped one is unpacked to a spool."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self.path = path
        self.numbers = lru_cache(_REMEMBERED_RUNS)(self._numbers)
        self._runs: list[Run] = []
        # For each run, its line as the parser sees it, and the lines left out up to its end.
        self._lines: list[int] = []
        self._hidden_lines = [0]
        self._file: IO[bytes]

    def load(self) -> Document:
        """Parse it, once. Raises InputError."""
        try:
            document = load_blocks(self._markup, self.path, "values", again=False)
        except XmlError as error:
            line = self.true_line(error.line)
            raise XmlError(self.path, error.problem, error.rule, line) from error
        for text in _WITH_STAND_INS(document.root):
            element = text.getparent()
            if element in document.lists and not text.is_tail and not len(element):
                document.lists[element] = self._deferred(text_of(element))
                element.text = None
            else:
                self._restore(document, element, is_tail=text.is_tail)
        return document

    def true_line(self, line: int) -> int:
        """The line in the file, for one that the parser has named."""
        return line + self._hidden_lines[bisect_left(self._lines, line)]

    def _restore(self, document: Document, element: Element, *, is_tail: bool) -> None:
        """Put back what was not simply a series' list, such as the numbers of a model."""
        place = "tail" if is_tail else "text"
        texts = _STAND_INS.split(getattr(element, place))
        texts[1::2] = [self._text(self._runs[int(number)]) for number in texts[1::2]]
        try:
            setattr(element, place, "".join(texts))
        except ValueError as error:
            raise InputError(self.path, "is not well-formed XML: it has control codes") from error
        owner = element.getparent() if is_tail else element
        if owner in document.lists:
            document.lists[owner] = scan_numbers(text_of(owner))

    def _deferred(self, text: str) -> Numbers:
        pieces: list[Run | Array] = []
        unreadable = None
        for place, piece in enumerate(_STAND_INS.split(text)):
            if place % 2:
                pieces.append(self._runs[int(piece)])
            elif not is_blank(piece):
                numbers = scan_numbers(piece)
                assert numbers.values is not None
                pieces.append(numbers.values)
                unreadable = unreadable or numbers.unreadable
        stored = StoredList(self, pieces)
        values = placeholder((stored.size,))
        deferred = DeferredNumbers(values, stored.size, 0, 0, 0, paired=False, stored=stored)
        return replace(deferred, unreadable=unreadable) if unreadable else deferred

    def _text(self, run: Run) -> str:
        try:
            self._file.seek(run.offset)
            return self._file.read(run.length).decode("latin-1")
        except OSError as error:
            raise InputError(self.path, error) from error

    def _numbers(self, run: Run) -> Array:
        numbers = scan_numbers(self._text(run))
        if flaw := numbers.unreadable:
            raise InputError(self.path, f"{flaw.word!r} in a series is not a number")
        if numbers.count != run.size or numbers.values is None:
            raise InputError(self.path, "is damaged, or changed while it was being read")
        return numbers.values

    def _markup(self) -> Iterator[bytes]:
        """The document's bytes, with a stand-in for each run."""
        offset, line, is_list = 0, 1, False
        for block in _cut_between_words(self._blocks()):
            kept, place = [], 0
            while place < len(block):
                stop = _end_of_text(block, place) if is_list else _start_of_list(block, place)
                piece = block[place:stop]
                if is_list and len(piece) >= SHORTEST_RUN:
                    piece = self._stand_in(piece, offset + place, line)
                kept.append(piece)
                line += piece.count(b"\n")
                if stop is None:
                    break
                place, is_list = stop, not is_list
            offset += len(block)
            yield b"".join(kept)

    def _stand_in(self, text: bytes, offset: int, line: int) -> bytes:
        """Text that is more than words, or is mostly padding, is left for the parser to judge."""
        if b"&" in text or b">" in text or not text.isascii():
            return text
        codes = np.frombuffer(text, np.uint8)
        spaces = codes <= ord(" ")
        count = int(np.count_nonzero(spaces[:-1] > spaces[1:])) + int(not spaces[0])
        if count * BYTES_PER_NUMBER < len(text):
            return text
        self._runs.append(Run(offset, len(text), count))
        self._lines.append(line)
        newlines = int(np.count_nonzero(codes == ord("\n")))
        self._hidden_lines.append(self._hidden_lines[-1] + newlines)
        return f" {_STAND_IN}{len(self._runs) - 1} ".encode()

    def _blocks(self) -> Iterator[bytes]:
        if os.path.isfile(self.path) and not is_gzipped(self.path):
            self._file = self.enter_context(open(self.path, "rb"))  # noqa: SIM115
            while block := self._file.read(BLOCK):
                yield block
            return
        self._file = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        for block in file_blocks(self.path):
            try:
                self._file.write(block)
                self._file.flush()
            except OSError as error:
                cause = f"cannot unpack {self.path} here: {error.strerror}; set TMPDIR to elsewhere"
                raise OutputError(tempfile.gettempdir(), cause) from error
            yield block


def _start_of_list(block: bytes, place: int) -> int | None:
    found = _LIST_START.search(block, place)
    return found.end() if found else None


def _end_of_text(block: bytes, place: int) -> int | None:
    """Where markup begins, or a CDATA section ends."""
    tag = block.find(b"<", place)
    bracket = block.find(b"]", place, len(block) if tag < 0 else tag)
    end = tag if bracket < 0 else bracket
    return None if end < 0 else end


def _cut_between_words(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """The same bytes, in blocks that end neither inside a tag nor inside a number."""
    rest = b""
    for block in blocks:
        block = rest + block
        tag = block.rfind(b"<")
        if tag >= 0 and block.find(b">", tag) < 0:
            cut = tag
        else:
            tail = max(len(block) - SHORTEST_RUN - 100, 0)
            cut = max(block.rfind(each, tail) for each in b"> \t\r\n") + 1
        cut = cut or len(block)
        yield block[:cut]
        rest = block[cut:]
    yield rest
