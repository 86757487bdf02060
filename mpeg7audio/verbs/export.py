"""`export`"""

import os
import tempfile
from collections import Counter
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from itertools import chain, islice
from typing import Any

from mpeg7audio.batch.inputs import Input, files_of
from mpeg7audio.batch.outcomes import Watch
from mpeg7audio.batch.outputs import Receipted
from mpeg7audio.description.description import Description
from mpeg7audio.description.tracks import sounding_track
from mpeg7audio.errors import InputError, Mpeg7AudioError, OutputError, UsageError
from mpeg7audio.files import STANDARD_OUTPUT, StrPath, is_gzipped, suffix_of
from mpeg7audio.options import verbs
from mpeg7audio.options.option import takes
from mpeg7audio.tables.formats import Format, Origin, restore, store
from mpeg7audio.tables.records import encodable
from mpeg7audio.tables.vector_rows import Row, row_of
from mpeg7audio.threads import Progress
from mpeg7audio.verbs.describing import selected
from mpeg7audio.verbs.inputs import SOUNDS, Batch
from mpeg7audio.verbs.outputs import output_of
from mpeg7audio.verbs.selection import Selection

# The module of each format, and the names there of its long and its wide layout.
_FORMATS = {
    "npz": ("npz_format", "NPZ", None),
    "csv": ("csv_format", "LONG", "WIDE"),
    "json": ("json_format", "ARRAY", None),
    "jsonl": ("json_format", "LINES", None),
    "parquet": ("parquet_format", "LONG", "WIDE"),
    "labels": ("markers", "LABELS", None),
    "vtt": ("markers", "WEBVTT", None),
}
# The name there of what writes a row for each file.
_VECTOR_WRITERS = {
    **dict.fromkeys(("npz", "csv", "parquet"), "write_vectors"),
    "json": "write_vector_array",
    "jsonl": "write_vector_lines",
}
# These hold the places in one recording. Audio is measured for what has places.
_MARKERS, _MARKED = ("labels", "vtt"), ("silence", "quality")

Pieces = Generator[Any, None, None]


@dataclass
class Exported:
    """How many inputs the output holds, and why it lacks each of the others."""

    files: int = 0
    errors: list[Mpeg7AudioError] = field(default_factory=list)
    # The inputs in which the reader put something right.
    corrected: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)

    def add(self, file: str, corrected: bool) -> None:
        """Count an input that is in the output."""
        self.files += 1
        if corrected:
            self.corrected.append(file)


@takes(*verbs.EXPORT)
def export(
    inputs: StrPath | Description | Iterable[StrPath | Description],
    output: StrPath,
    *,
    descriptors: str | Iterable[str] | None = None,
    format: str | None = None,
    wide: bool = False,
    vectors: bool = False,
    force: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
) -> Exported:
    """Write descriptions, recordings or folders of them as one file of arrays, or one table.

    A table has a row for each number, or with `vectors` for each file. Audacity labels and WebVTT
    hold the segments, chapters, silences and faults of one input. Of several inputs, one that fails
    is left out and its error returned. If all fail, this raises.

    >>> mpeg7audio.export("samples/classes", "classes.csv", descriptors="power").files
    18
    """
    name = os.fspath(output)
    form = format or (
        "csv" if name == STANDARD_OUTPUT else suffix_of(name).replace("txt", "labels")
    )
    layout, selection = _format(name, form, wide), Selection.of(descriptors)
    if vectors:
        if wide or descriptors is not None or form in _MARKERS:
            raise UsageError(
                "vectors gives a table of files, so it cannot go with wide, descriptors, "
                "labels or WebVTT"
            )
        layout, selection = _vector_format(form), Selection(families=("envelope",))
    batch = Batch(inputs, SOUNDS, jobs, progress, watch, objects=(Description,))
    if form in _MARKERS:
        if not batch.is_one:
            raise UsageError("labels and WebVTT have the times of one recording, so give one input")
        selection = replace(selection, families=selection.families or _MARKED)
    batch.leave_out(name)
    file = output_of(name, Receipted("export"), files_of(batch.inputs), force)
    file.check_folder()
    result = Exported()
    pieces = (_of_one if batch.is_one else _of_many)(batch, layout, selection, result)
    with file.opened() as stream, closing(pieces):
        # Nothing reaches standard output, not even a header, unless an input can be read.
        first = list(islice(pieces, 1))
        if not result.files:
            cause = "nothing could be exported"
            if result.errors and not watch:
                cause += f"; the first failure was {result.errors[0]}"
            raise InputError(", ".join(batch.paths) or "inputs", cause)
        layout.write(chain(first, pieces), stream)
    return result


def _format(output: str, name: str, wide: bool) -> Format:
    if name not in _FORMATS:
        legal = ", ".join(f".{each}" for each in _FORMATS).replace("labels", "txt")
        raise UsageError(f"cannot export to {output} as {name!r}; the formats are {legal}")
    if is_gzipped(output) and name in ("npz", "parquet"):
        raise UsageError(f"nothing would open a gzipped {name} file; leave out the .gz")
    module, long_layout, wide_layout = _FORMATS[name]
    layout = wide_layout if wide else long_layout
    if layout is None:
        raise UsageError(f"wide is for CSV and Parquet; {name} keeps each frame together already")
    found: Format = getattr(import_module(f"mpeg7audio.tables.{module}"), layout)
    return found._replace(pieces=partial(_some_rows, found)) if wide else found


def _vector_format(name: str) -> Format:
    module = import_module(f"mpeg7audio.tables.{_FORMATS[name][0]}")
    # Workers are forked with this loaded.
    import_module("mpeg7audio.verbs.vectors")
    return Format(_vector_row, getattr(module, _VECTOR_WRITERS[name]))


def _vector_row(origin: Origin, description: Description) -> list[Row]:
    from mpeg7audio.retrieval.scale import Scale
    from mpeg7audio.verbs.vectors import vectors_of

    found = vectors_of(sounding_track(description), Scale())
    return [row_of(origin.file, description, found.names, found.values[0])]


def _some_rows(layout: Format, origin: Origin, description: Description) -> Iterable[Any]:
    every_series = (each for part in description.walk() for each in part.descriptors.values())
    if not any(series.hop for series in every_series):
        cause = "has no series over time, so a wide table would have no rows; leave out --wide"
        raise InputError(origin.file, cause)
    return layout.pieces(origin, description)


def _file_name(source: Input) -> str:
    """A description in memory that came from no file goes by its number."""
    return encodable(source.held.source or source.relative if source.held else source.path)


def _of_one(batch: Batch, layout: Format, selection: Selection, result: Exported) -> Pieces:
    """One input needs no worker and no spool."""
    batch.watch = None
    (outcome,) = batch.outcomes(partial(selected, selection))
    description = outcome.result()
    pieces = layout.pieces(Origin(_file_name(outcome.source)), description)
    result.add(outcome.file, bool(description.corrections))
    yield from pieces


def _of_many(batch: Batch, layout: Format, selection: Selection, result: Exported) -> Pieces:
    """A worker leaves each file's pieces on disk, so a file arrives whole or not at all."""
    batch.inputs = _with_distinct_places(batch.inputs)
    with (
        tempfile.TemporaryDirectory(prefix="mpeg7audio-") as folder,
        closing(batch.outcomes(partial(_spool, folder, layout, selection))) as outcomes,
    ):
        for outcome in outcomes:
            if outcome.error:
                result.errors.append(outcome.error)
            elif outcome.skipped:
                result.skipped[outcome.file] = outcome.skipped
            else:
                path, corrected = outcome.result()
                result.add(outcome.file, corrected)
                with open(path, "rb") as spool:
                    yield from restore(spool)
                os.unlink(path)


def _with_distinct_places(inputs: list[Input]) -> list[Input]:
    """The keys of an npz start with the place, so a file that is listed again gets a number."""
    counts: Counter[str] = Counter()
    distinct = []
    for source in inputs:
        counts[source.relative] += 1
        count = counts[source.relative]
        distinct.append(
            source if count == 1 else replace(source, relative=f"{source.relative}#{count}")
        )
    return distinct


def _spool(
    folder: str, layout: Format, selection: Selection, source: Input, threads: int
) -> tuple[str, bool]:
    description = selected(selection, source, threads, every=False)
    origin = Origin(_file_name(source), encodable(source.relative.replace(os.sep, "/")))
    try:
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as spool:
            store(layout.pieces(origin, description), spool)
    except OSError as error:
        cause = f"cannot spool {source.path} here: {error.strerror}; set TMPDIR to elsewhere"
        raise OutputError(os.path.dirname(folder), cause) from error
    return spool.name, bool(description.corrections)
