"""A table with one row for each file: its name, its time, its metadata and then its vector."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.description import Description
from mpeg7audio.tables.formats import restore, store
from mpeg7audio.tables.records import encodable, metadata

TIMES = ("start", "duration")
# Between the values of a field that has several, such as two artists.
SEPARATOR = "; "


class Row(NamedTuple):
    """One file. Its `texts` are keyed by their columns, and its `vector` has these `names`."""

    file: str
    start: float
    duration: float
    texts: dict[str, str]
    names: tuple[str, ...]
    vector: Array


class Table(NamedTuple):
    """Every row has a text, perhaps an empty one, for each of the `text_columns`, in that order."""

    text_columns: list[str]
    names: tuple[str, ...]
    rows: Iterator[Row]

    @property
    def columns(self) -> list[str]:
        """The name of each column."""
        return ["file", *TIMES, *self.text_columns, *self.names]


def row_of(file: str, description: Description, names: tuple[str, ...], vector: Array) -> Row:
    """A column is named by the long table's descriptor and field, such as `creation.title`."""
    texts = defaultdict(list, label=[description.label or ""])
    for note in description.annotations:
        texts["keywords" if note.keyword else "annotations"].append(note.text)
    for group, field, text in metadata(description):
        texts[encodable(f"{group}.{field}")].append(text)
    joined = {name: encodable(SEPARATOR.join(each)) for name, each in texts.items()}
    duration = float("nan" if description.duration is None else description.duration)
    return Row(file, float(description.start), duration, joined, names, vector)


@contextmanager
def tabled(rows: Iterable[Row]) -> Iterator[Table]:
    """A header needs every file's columns, so the rows wait on disk until the last has come."""
    # SQL engines take names that differ only in case for one.
    columns: dict[str, str] = {}
    names: tuple[str, ...] = ()

    def noted() -> Iterator[Row]:
        nonlocal names
        for row in rows:
            names = row.names
            for column in row.texts:
                columns.setdefault(column.casefold(), column)
            yield row

    def widened(row: Row) -> Row:
        texts: dict[str, list[str]] = {column: [] for column in columns.values()}
        for column, text in row.texts.items():
            texts[columns[column.casefold()]].append(text)
        return row._replace(texts={name: SEPARATOR.join(each) for name, each in texts.items()})

    with tempfile.TemporaryFile() as spool:
        store(noted(), spool)
        yield Table(list(columns.values()), names, map(widened, restore(spool)))
