"""Additions to a stored document, anyone's, that leave all the rest of it as it is.

Unlike reading and writing, this mends no dialect and converts no number. Long lists of numbers do
not even reach the parser: they wait in a temporary file, and go back in byte for byte.
"""

import os
import re
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from mpeg7audio.description.description import Segment
from mpeg7audio.description.media import Creation
from mpeg7audio.description.time_range import TimeRange
from mpeg7audio.document.dialects.namespaces import edition_of
from mpeg7audio.document.names import MEDIAINFO_NAMESPACE, NAMESPACES
from mpeg7audio.document.parsing import BLOCK, file_blocks, load_blocks
from mpeg7audio.document.reading.carrying import Carrier
from mpeg7audio.document.reading.creation import read_creation
from mpeg7audio.document.reading.metadata import metadata_element, read_metadata
from mpeg7audio.document.reading.segments import main_segment
from mpeg7audio.document.timing import Clock, Span
from mpeg7audio.document.tree import Element, children, find, name_of
from mpeg7audio.document.writing.creation import write_creation
from mpeg7audio.document.writing.decompositions import TEMPORAL, Division, Placed, add_part
from mpeg7audio.document.writing.draft import Draft
from mpeg7audio.document.writing.editing import add, remove
from mpeg7audio.document.writing.segments import SegmentWriter
from mpeg7audio.document.writing.sources import Carried
from mpeg7audio.document.writing.times import Times
from mpeg7audio.errors import InputError

MOST_MARKUP = 256 << 20
IN_MEMORY = 8 << 20

_STANDARD, _DIALECT = NAMESPACES[2004].encode(), MEDIAINFO_NAMESPACE.encode()
_LONG_LIST = 1000
_NUMBERS = re.compile(rb"\d[-+.\deE\s]{%d,}\d" % _LONG_LIST)
_AROUND_DIGITS = b"-+.eE \t\r\n"
_IN_LISTS = b"0123456789" + _AROUND_DIGITS
# A list is replaced by a number, which the schema takes for one. It is random, so that no document
# can imitate it, and ends in the place and the length of the list.
_STAND_IN = b"1%030d" % int.from_bytes(os.urandom(12))
_STOOD_IN = re.compile(_STAND_IN + rb"(\d{15})(\d{9})")


class Amendment:
    """A context in which the main segment of a document gains words and parts."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._lists = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115 - closed on exit

    def __enter__(self) -> "Amendment":
        try:
            self._open()
        except BaseException:
            self._lists.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._lists.close()

    def _open(self) -> None:
        markup = self._markup()
        # MediaInfo's dialect is the 2004 edition under another name, which it gets back at the end.
        self._is_dialect = _DIALECT in markup and _STANDARD not in markup
        if self._is_dialect:
            markup = markup.replace(_DIALECT, _STANDARD)
        starts = range(0, len(markup), BLOCK)
        document = load_blocks(
            lambda: (markup[at : at + BLOCK] for at in starts), self.path, "everything"
        )
        edition = edition_of(document)
        if edition is None or name_of(document.root) != "Mpeg7":
            cause = (
                "its root is not Mpeg7 in one of the standard's namespaces; `repair` may mend it"
            )
            raise InputError(self.path, cause)
        main = main_segment(document.root)
        if main is None and find(document.root, "DescriptionUnit") is not None:
            raise InputError(self.path, "is one free-standing tool, with no segment to add to")
        carrier = Carrier(document, edition)
        mark = None if main is None else carrier.mark(main)
        carrier.finish(document.root, check=False)
        self._draft = Draft(edition, source=carrier.source)
        elements = Carried(carrier.source, self._draft.root).elements
        self._main = self._new_segment() if mark is None else elements[mark]
        self.creation = read_creation(self._main)
        self.span = Span(Fraction(0))
        with suppress(ValueError):
            self.span = Clock().stated(self._main, Fraction(0)) or self.span
        self.time_range = None
        with suppress(ValueError):
            settings = read_metadata(metadata_element(self._draft.root)).settings
            self.time_range = TimeRange.stated_in(settings)

    def _markup(self) -> bytes:
        blocks, size = [], 0
        try:
            for block in file_blocks(self.path):
                blocks.append(b"<".join(map(self._without_lists, block.split(b"<"))))
                size += len(blocks[-1])
                if size > MOST_MARKUP:
                    raise InputError(
                        self.path, f"has over {MOST_MARKUP >> 20} MB of markup, the limit"
                    )
        except (EOFError, zlib.error) as error:
            raise InputError(self.path, f"cannot be unzipped: {error}") from error
        except OSError as error:
            raise InputError(self.path, error) from error
        return b"".join(blocks)

    def _without_lists(self, piece: bytes) -> bytes:
        """What lies between one `<` and the next, with stand-ins for its long lists."""
        if len(piece) < _LONG_LIST:
            return piece
        tag, bracket, text = piece.rpartition(b">")
        numbers = text.strip(_AROUND_DIGITS)
        if len(numbers) < _LONG_LIST or numbers.translate(None, _IN_LISTS):
            return _NUMBERS.sub(lambda found: self._put_aside(found[0]), piece)
        # Nearly every list is all of its text, which takes a tenth of the pattern's time to see.
        first = len(text) - len(text.lstrip(_AROUND_DIGITS))
        return (
            tag + bracket + text[:first] + self._put_aside(numbers) + text[first + len(numbers) :]
        )

    def _put_aside(self, numbers: bytes) -> bytes:
        place = self._lists.tell()
        return b"%b%015d%09d" % (_STAND_IN, place, self._lists.write(numbers))

    def _new_segment(self) -> Element:
        entity = add(self._draft.root, "Description", xsi_type="ContentEntityType")
        return add(add(entity, "MultimediaContent", xsi_type="AudioType"), "Audio")

    def set_creation(self, creation: Creation) -> bool:
        """Gives whether that changes anything."""
        for name in ("CreationInformationRef", *["UsageInformationRef"] * bool(creation.licence)):
            if find(self._main, name) is not None:
                raise InputError(self.path, f"has a {name}, so its catalogue data is elsewhere")
        write_creation(self._main, creation)
        return creation != self.creation

    def set_parts(self, parts: Sequence[Segment]) -> bool:
        """Put in segments that share one `criteria`, in place of any that have it already.

        Their times count from the start of the recording. Gives whether that changes anything.
        """
        criteria = parts[0].criteria
        earlier = [
            each for each in children(self._main, TEMPORAL) if each.get("criteria") == criteria
        ]
        decomposition = add(self._main, TEMPORAL, None, {"criteria": criteria})
        start = (self.time_range or TimeRange()).start
        writer = SegmentWriter(self._draft, Times(self.span.start - start, start), 1)
        for part in parts:
            writer.write(Placed(part, add_part(decomposition), None), start)
        writer.finish()
        whole = Segment(start, self.span.duration)
        Division(whole, criteria, decomposition, list(parts)).state_coverage()
        is_same = [_content(each) for each in earlier] == [_content(decomposition)]
        for element in [decomposition] if is_same else earlier:
            remove(element)
        return not is_same

    def pieces(self) -> Iterator[bytes]:
        """The document's bytes, without any seal. Raises InvalidOutputError."""
        for written in self._draft.pieces():
            piece = written.replace(_STANDARD, _DIALECT) if self._is_dialect else written
            position = 0
            for match in _STOOD_IN.finditer(piece):
                yield piece[position : match.start()]
                self._lists.seek(int(match[1]))
                yield self._lists.read(int(match[2]))
                position = match.end()
            yield piece[position:]


def _content(top: Element) -> list[tuple[object, ...]]:
    return [(each.tag, sorted(each.items()), (each.text or "").strip()) for each in top.iter()]
