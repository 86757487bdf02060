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


def _write_array(pieces: Iterable[bytes], stream: BinaryIO) -> None:
    stream.write(b"[")
    for index, piece in enumerate(_with_example(pieces)):
        stream.write(b",\n" if index else b"\n")
        stream.write(piece)
    stream.write(b"\n]\n")


def _write_lines(pieces: Iterable[bytes], stream: BinaryIO) -> None:
    for piece in _with_example(pieces):
        stream.write(piece + b"\n")


ARRAY = Format(_pieces, _write_array)
LINES = Format(_pieces, _write_lines)
