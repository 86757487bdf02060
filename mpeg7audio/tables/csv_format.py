"""CSV in UTF-8, as RFC 4180 quotes it. Text is always quoted, and what is unknown is empty."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import BinaryIO

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.description import Description
from mpeg7audio.document.numbers import format_numbers
from mpeg7audio.tables.formats import COLUMNS, WIDE_COLUMNS, Format, Origin, aligned, wide_pieces
from mpeg7audio.tables.records import Block, blocks, facts
from mpeg7audio.tables.vector_rows import Row, tabled
from mpeg7audio.tables.wide import Frames
from mpeg7audio.text import csv_cell


@lru_cache(maxsize=256, typed=True)
def _cell(value: str | float | None) -> bytes:
    if value is None or value == "":
        return b""
    return (csv_cell(value) if isinstance(value, str) else str(value)).encode()


def _numbers(values: Array) -> list[bytes]:
    return format_numbers(values).replace(b"NaN", b"").split(b" ")


def _block_rows(file: str, block: Block) -> bytes:
    """The rows of one element differ from the next's only in time and value, so fill a pattern."""
    head = b",".join(map(_cell, (file, block.segment, block.descriptor, block.field)))
    head, unit = head.replace(b"%", b"%%"), _cell(block.unit).replace(b"%", b"%%")
    bands = enumerate(zip(_numbers(block.low_hz), _numbers(block.high_hz), strict=True))
    pattern = b"".join(
        b"%s,\0,%d,%s,%s,%%s,%s,\n" % (head, index, *edges, unit) for index, edges in bands
    ).split(b"\0")
    spans = map(b",".join, zip(_numbers(block.times), _numbers(block.durations), strict=True))
    return b"".join([span.join(pattern) for span in spans]) % tuple(_numbers(block.values.ravel()))


def _pieces(origin: Origin, description: Description) -> Iterator[bytes]:
    for fact in facts(description):
        row = {"file": origin.file, **fact._asdict()}
        yield b",".join(_cell(row.get(column)) for column in COLUMNS) + b"\n"
    for block in blocks(description):
        yield _block_rows(origin.file, block)


def _write(pieces: Iterable[bytes], stream: BinaryIO) -> None:
    stream.write(",".join(COLUMNS).encode() + b"\n")
    for piece in pieces:
        stream.write(piece)


def _write_wide(pieces: Iterable[tuple[str, Frames]], stream: BinaryIO) -> None:
    with aligned(pieces) as (columns, parts):
        stream.write(",".join([*WIDE_COLUMNS, *columns]).encode() + b"\n")
        for file, frames, values in parts:
            rows = zip(
                [_cell(file)] * len(values),
                _numbers(frames.times),
                _numbers(frames.durations),
                map(_cell, frames.labels),
                format_numbers(values).replace(b" ", b",").replace(b"NaN", b"").split(b"\n,"),
                strict=True,
            )
            stream.write(b"\n".join(map(b",".join, rows)) + b"\n")


LONG = Format(_pieces, _write)
WIDE = Format(wide_pieces, _write_wide)


def write_vectors(rows: Iterable[Row], stream: BinaryIO) -> None:
    """A row for each file. The names of its columns may be users' own text."""
    with tabled(rows) as table:
        stream.write(b",".join(map(_cell, table.columns)) + b"\n")
        for row in table.rows:
            times = _numbers(np.array([row.start, row.duration]))
            cells = _cell(row.file), *times, *map(_cell, row.texts.values()), *_numbers(row.vector)
            stream.write(b",".join(cells) + b"\n")
