"""A description whose long series are still in its file, from which parts are taken."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.excerpts import copied_rows
from mpeg7audio.description.origin import StoredSeries
from mpeg7audio.description.series import FIELDS, Series
from mpeg7audio.document.deferring import (
    DeferredNumbers,
    DeferringFile,
    Run,
    StoredList,
    is_deferred,
)
from mpeg7audio.document.reading.carrying import Carrier
from mpeg7audio.document.reading.descriptors import Found
from mpeg7audio.document.reading.reader import read_loaded
from mpeg7audio.document.tree import Document, Element, children


class Outline:
    """`description` has every fact and shape, but only `rows` gives the numbers of its series."""

    def __init__(self, file: DeferringFile) -> None:
        self.file = file
        # Keyed by the identity of a series, which is kept alive beside its fields.
        self.stored: dict[int, tuple[Series, dict[str, StoredList]]] = {}
        self.description, _ = read_loaded(file.load(), file.path, self._carrier, check=False)

    def _carrier(self, document: Document, edition: int) -> Carrier:
        return _Noter(document, edition, self)

    def rows(self, series: Series, field: str, elements: range) -> Array:
        """Some elements of a field of one of the description's series. Raises InputError."""
        if id(series) not in self.stored:
            return copied_rows(series, field, elements)
        element = series.fields[field][0]
        stored = self.stored[id(series)][1][field]
        values = stored.values(elements.start * element.size, elements.stop * element.size)
        return values.reshape(-1, *element.shape)


@contextmanager
def outline_of(path: str) -> Iterator[Outline]:
    """Raises InputError."""
    with DeferringFile(path) as file:
        yield Outline(file)


class _Noter(Carrier):
    """Notes where each series' numbers are, and keeps none of the document."""

    def __init__(self, document: Document, edition: int, outline: Outline) -> None:
        super().__init__(document, edition)
        self._outline = outline

    def stored(self, found: Found) -> StoredSeries:
        series, elements = found.series, found.elements[: len(found.chunks) or 1]
        fields = {
            name: [field for data in elements for field in children(data, FIELDS[name])]
            for name in series.fields
        }
        if any(is_deferred(self.document, each) for same in fields.values() for each in same):
            lists = {name: self._joined(same) for name, same in fields.items()}
            self._outline.stored[id(series)] = series, lists
        return StoredSeries(series.name, (), series.start, None, {}, None, alone=False, long=False)

    def _joined(self, fields: list[Element]) -> StoredList:
        pieces: list[Run | Array] = []
        for numbers in map(self.document.numbers, fields):
            if isinstance(numbers, DeferredNumbers):
                pieces += numbers.stored.pieces
            elif numbers.values is not None:
                pieces.append(numbers.values)
        return StoredList(self._outline.file, pieces)

    def finish(self, parsed_root: Element, *, check: bool) -> None:
        self.note_identifiers()
        true_line = self._outline.file.true_line
        faults = self.document.faults
        faults[:] = [replace(fault, line=true_line(fault.line)) for fault in faults]
