"""JSON records with the long table's columns, each holding a whole block of a series.

Every record has every key, with the same type, so that a reader can infer one schema. A long
series takes several records, since DuckDB refuses an object over 16 MB.
"""

from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import numpy as np
import orjson

from mpeg7audio.description.description import Description
from mpeg7audio.tables.formats import Format, Origin
from mpeg7audio.tables.records import blocks, facts
from mpeg7audio.tables.vector_rows import Row, tabled

VERSION = "1"

_KEYS = (
    "file",
    "segment",
    "descriptor",
    "field",
    "unit",
    "text",
    "component",
    "low_hz",
    "high_hz",
    "times",
    "durations",
    "values",
)


def _record(**known: Any) -> bytes:
    return orjson.dumps(dict.fromkeys(_KEYS) | known, option=orjson.OPT_SERIALIZE_NUMPY)


def _pieces(origin: Origin, description: Description) -> Iterator[bytes]:
    for segment, descriptor, field, time, duration, component, value, text in facts(description):
        yield _record(
            file=origin.file,
            segment=segment,
            descriptor=descriptor,
            field=field,
            text=text,
            component=component,
            times=None if time is None else [time],
            durations=None if time is None else [duration],
            values=None if value is None else [[float(value)]],
        )
    for block in blocks(description):
        known = vars(block) | {
            "values": np.ascontiguousarray(block.values),
            "unit": block.unit or None,
        }
        if np.isnan(block.low_hz).all():
            known |= {"low_hz": None, "high_hz": None}
        yield _record(file=origin.file, **known)


def _with_example(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """DuckDB takes types from the first records, and silently drops what was null in all of them.

    So the first record has a value for every key, and tells the version of this layout.
    """
    for index, piece in enumerate(pieces):
        if index == 0:
            lists = dict.fromkeys(("low_hz", "high_hz", "times", "durations"), (0.0,))
            named = {"descriptor": "export", "field": "version", "unit": "", "text": VERSION}
            file = orjson.loads(piece)["file"]
            yield _record(file=file, segment=0, component=0, values=[[0.0]], **named, **lists)
        yield piece


def _as_array(records: Iterable[bytes], stream: BinaryIO) -> None:
    stream.write(b"[")
    for index, piece in enumerate(records):
        stream.write(b",\n" if index else b"\n")
        stream.write(piece)
    stream.write(b"\n]\n")


def _as_lines(records: Iterable[bytes], stream: BinaryIO) -> None:
    for piece in records:
        stream.write(piece + b"\n")


def _write_array(pieces: Iterable[bytes], stream: BinaryIO) -> None:
    _as_array(_with_example(pieces), stream)


def _write_lines(pieces: Iterable[bytes], stream: BinaryIO) -> None:
    _as_lines(_with_example(pieces), stream)


ARRAY = Format(_pieces, _write_array)
LINES = Format(_pieces, _write_lines)


def _vector_records(rows: Iterable[Row]) -> Iterator[bytes]:
    with tabled(rows) as table:
        for row in table.rows:
            cells = row.file, row.start, row.duration, *row.texts.values(), *row.vector
            record = dict(zip(table.columns, cells, strict=True))
            yield orjson.dumps(record, option=orjson.OPT_SERIALIZE_NUMPY)


def write_vector_array(rows: Iterable[Row], stream: BinaryIO) -> None:
    """A record for each file. A text that it lacks is empty, so that each key has one type."""
    _as_array(_vector_records(rows), stream)


def write_vector_lines(rows: Iterable[Row], stream: BinaryIO) -> None:
    """The same with a line for each."""
    _as_lines(_vector_records(rows), stream)
