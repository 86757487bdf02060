"""Parquet. Text columns are dictionaries, which pandas opens as categories."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, BinaryIO

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.description import Description
from mpeg7audio.errors import import_extra
from mpeg7audio.tables.formats import COLUMNS, WIDE_COLUMNS, Format, Origin, aligned, wide_pieces
from mpeg7audio.tables.records import Block, Fact, blocks, facts
from mpeg7audio.tables.vector_rows import Row, tabled
from mpeg7audio.tables.wide import Frames

pa = import_extra("pyarrow", "tables")
parquet = import_extra("pyarrow.parquet", "tables")

GROUP_BYTES = 32 << 20
GROUP_BATCHES = 2000
BATCH_FILES = 4096
# A fifth faster than the default of 1024 at a time.
ENCODED_ROWS = 32768

_TEXT = pa.dictionary(pa.int32(), pa.string())
_TYPES = {
    **dict.fromkeys(("file", "descriptor", "field", "unit", "text", "label"), _TEXT),
    **dict.fromkeys(("time", "duration", "low_hz", "high_hz"), pa.float64()),
    **dict.fromkeys(("segment", "component"), pa.int32()),
}


def _schema(names: Iterable[str]) -> Any:
    return pa.schema([(name, _TYPES.get(name, pa.float32())) for name in names])


_LONG = _schema(COLUMNS)


def _numbers(values: Array) -> Any:
    """An Arrow array with null for NaN."""
    values = np.ascontiguousarray(values)
    known = pa.py_buffer(np.packbits(~np.isnan(values), bitorder="little"))
    buffers = [known, pa.py_buffer(values)]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def _repeated(text: str, count: int) -> Any:
    if not text:
        return pa.nulls(count, _TEXT)
    indices = _numbers(np.zeros(count, np.int32))
    return pa.DictionaryArray.from_arrays(indices, pa.array([text]), safe=False)


def _block_batch(file: str, block: Block) -> Any:
    length, width = block.values.shape
    count = length * width
    columns = [
        _repeated(file, count),
        _numbers(np.full(count, block.segment, np.int32)),
        _repeated(block.descriptor, count),
        _repeated(block.field, count),
        _numbers(block.times.repeat(width)),
        _numbers(block.durations.repeat(width)),
        _numbers(np.tile(np.arange(width, dtype=np.int32), length)),
        _numbers(np.tile(block.low_hz, length)),
        _numbers(np.tile(block.high_hz, length)),
        _numbers(block.values.astype(np.float32).ravel()),
        _repeated(block.unit, count),
        _repeated("", count),
    ]
    return pa.record_batch(columns, schema=_LONG)


def _pieces(origin: Origin, description: Description) -> Iterator[tuple[str, list[Fact] | Block]]:
    """Blocks are a tenth of the size of their rows, so they become rows only when written."""
    yield origin.file, list(facts(description))
    for block in blocks(description):
        yield origin.file, block


def _batch(file: str, piece: list[Fact] | Block) -> Any:
    if isinstance(piece, Block):
        return _block_batch(file, piece)
    return pa.RecordBatch.from_pylist([{"file": file, **fact._asdict()} for fact in piece], _LONG)


def _save(batches: Iterable[Any], schema: Any, stream: BinaryIO) -> None:
    """Gather small batches into row groups of a useful size."""
    # Measurements hardly ever repeat, so a dictionary of them would only cost time.
    repeating = [name for name in schema.names if name in _TYPES]
    options = {"use_dictionary": repeating, "write_batch_size": ENCODED_ROWS}
    with parquet.ParquetWriter(stream, schema, **options) as writer:
        waiting, size = [], 0
        for batch in batches:
            waiting.append(batch)
            size += batch.get_total_buffer_size()
            if size > GROUP_BYTES or len(waiting) >= GROUP_BATCHES:
                writer.write_table(pa.Table.from_batches(waiting).combine_chunks())
                waiting, size = [], 0
        if waiting:
            writer.write_table(pa.Table.from_batches(waiting).combine_chunks())


def _write(pieces: Iterable[tuple[str, list[Fact] | Block]], stream: BinaryIO) -> None:
    _save((_batch(*piece) for piece in pieces), _LONG, stream)


def _wide_batch(file: str, frames: Frames, values: Array, schema: Any) -> Any:
    columns = [
        _repeated(file, len(values)),
        _numbers(frames.times),
        _numbers(frames.durations),
        pa.array([label or None for label in frames.labels], _TEXT),
        *map(_numbers, values.T),
    ]
    return pa.record_batch(columns, schema=schema)


def _write_wide(pieces: Iterable[tuple[str, Frames]], stream: BinaryIO) -> None:
    with aligned(pieces) as (columns, parts):
        schema = _schema([*WIDE_COLUMNS, *columns])
        _save((_wide_batch(*part, schema) for part in parts), schema, stream)


LONG = Format(_pieces, _write)
WIDE = Format(wide_pieces, _write_wide)


def write_vectors(rows: Iterable[Row], stream: BinaryIO) -> None:
    """A row for each file. A text that it lacks is null."""
    with tabled(rows) as table:
        types = [pa.string(), pa.float64(), pa.float64()]
        types += [pa.string()] * len(table.text_columns) + [pa.float32()] * len(table.names)
        schema = pa.schema(zip(table.columns, types, strict=True))
        groups = iter(lambda: list(islice(table.rows, BATCH_FILES)), [])
        _save((_vector_batch(group, schema) for group in groups), schema, stream)


def _vector_batch(rows: list[Row], schema: Any) -> Any:
    times = np.array([(row.start, row.duration) for row in rows])
    texts = zip(*(row.texts.values() for row in rows), strict=True)
    columns = [
        pa.array([row.file for row in rows], pa.string()),
        *map(_numbers, times.T),
        *(pa.array([text or None for text in column], pa.string()) for column in texts),
        *map(_numbers, np.stack([row.vector for row in rows]).T),
    ]
    return pa.record_batch(columns, schema=schema)
