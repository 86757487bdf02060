"""NumPy's npz, with arrays named like the attributes of a series. None of them needs pickle.

A piece is the name of an array and its next bytes.
"""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import BinaryIO
from urllib.parse import quote

import numpy as np

from mpeg7audio.description import arrays
from mpeg7audio.description.arrays import Array
from mpeg7audio.description.description import Description
from mpeg7audio.description.series import Series
from mpeg7audio.tables.formats import Format, Origin
from mpeg7audio.tables.records import Fact, facts, model_arrays, sound_models, spans
from mpeg7audio.tables.vector_rows import Row, tabled

Piece = tuple[str, bytes]


def _array(
    name: str, shape: tuple[int, ...], dtype: np.dtype, blocks: Iterable[Array]
) -> Iterator[Piece]:
    header = io.BytesIO()
    layout = {"descr": np.lib.format.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, layout)
    yield name, header.getvalue()
    for block in blocks:
        yield name, block.tobytes()


def _whole(name: str, values: Array) -> Iterator[Piece]:
    return _array(name, values.shape, values.dtype, arrays.blocks(np.atleast_1d(values)))


def _series(name: str, series: Series, *, is_timed: bool = True) -> Iterator[Piece]:
    yield from _whole(name, series.values)
    for field, values in series.fields.items():
        if field != "raw":
            yield from _whole(f"{name}.{field}", values)
    if series.hop is not None:
        layout = (series.elements,), np.dtype(float)
        starts = (times for _, times, _ in spans(series, is_timed=is_timed))
        yield from _array(f"{name}.times", *layout, starts)
        yield from _array(f"{name}.durations", *layout, (each for _, _, each in spans(series)))
    if (edges := series.band_edges) is not None:
        yield from _whole(f"{name}.band_edges", edges)
    yield from _whole(f"{name}.unit", np.array(series.unit))


def _table(found: list[Fact]) -> Array:
    """Facts as a structured array, without the descriptor that they share."""
    columns = dict(zip(Fact._fields, zip(*found, strict=True), strict=True))
    texts = {name: np.array([text or "" for text in columns[name]]) for name in ("field", "text")}
    numbers = ("time", "duration", "component", "value")
    table = {
        "segment": np.array(columns["segment"]),
        **texts,
        **{name: np.array(columns[name], float) for name in numbers},
    }
    return np.rec.fromarrays(list(table.values()), names=list(table))  # type: ignore[call-overload,no-any-return]


def _pieces(origin: Origin, description: Description) -> Iterator[Piece]:
    prefix = f"{origin.place}/" if origin.place else ""
    groups = defaultdict(list)
    for fact in facts(description):
        groups[fact.descriptor].append(fact)
    for descriptor, found in groups.items():
        yield from _whole(prefix + descriptor, _table(found))
    for number, segment in enumerate(description.walk()):
        folder = f"{prefix}segment_{number}/" if number else prefix
        for key, series in segment.descriptors.items():
            yield from _series(folder + key, series, is_timed=segment.is_timed)
    for name, model in sound_models(description):
        if model.basis:
            yield from _series(f"{prefix}{name}.basis", model.basis)
    for name, field, values in model_arrays(description):
        yield from _whole(f"{prefix}{name}.{quote(field, safe='')}", values)


def _write(pieces: Iterable[Piece], stream: BinaryIO) -> None:
    with zipfile.ZipFile(stream, "w") as archive:
        for name, parts in groupby(pieces, lambda piece: piece[0]):
            # A ZipInfo of its own has a fixed date, so the same input gives the same bytes.
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                for _, part in parts:
                    member.write(part)


NPZ = Format(_pieces, _write)


def write_vectors(rows: Iterable[Row], stream: BinaryIO) -> None:
    """`vectors` is files by `names`, and each other column is an array of its own."""
    _write(_vector_pieces(rows), stream)


def _vector_pieces(rows: Iterable[Row]) -> Iterator[Piece]:
    vectors = arrays.Spool()
    columns: dict[str, list[object]] = defaultdict(list)
    with tabled(rows) as table:
        for row in table.rows:
            vectors.append(row.vector[np.newaxis])
            cells = {"file": row.file, "start": row.start, "duration": row.duration}
            for name, cell in (*cells.items(), *row.texts.items()):
                columns[name].append(cell)
    yield from _whole("vectors", vectors.array())
    yield from _whole("names", np.array(table.names))
    for name, cells_of_column in columns.items():
        yield from _whole(quote(name, safe=" ()#"), np.array(cells_of_column))
