"""Descriptions as one file of arrays or one table, written a block at a time."""

import os
import tempfile
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from itertools import chain, islice
from typing import Any

from mpeg7audio.batch.inputs import Input, find, media_or_document
from mpeg7audio.batch.outputs import whole_file
from mpeg7audio.batch.run import attempt, run
from mpeg7audio.description.description import Description
from mpeg7audio.errors import InputError, Mpeg7AudioError, OutputError, UsageError
from mpeg7audio.files import STANDARD_OUTPUT, StrPath, is_gzipped
from mpeg7audio.tables.formats import Format, Origin, restore, store
from mpeg7audio.tables.records import encodable
from mpeg7audio.verbs.selection import Selection

# The module of each format, and the names of its layouts there.
FORMATS = {
    "npz": ("npz_format", "NPZ", None),
    "csv": ("csv_format", "LONG", "WIDE"),
    "json": ("json_format", "ARRAY", None),
    "jsonl": ("json_format", "LINES", None),
    "parquet": ("parquet_format", "LONG", "WIDE"),
}

Sources = StrPath | Description | Iterable[StrPath | Description]
Pieces = Generator[Any, None, None]
Watch = Callable[[Mpeg7AudioError | None, int, int], None]


@dataclass
class Exported:
    """How many inputs the output holds, and why each of the others failed."""

    files: int = 0
    errors: list[Mpeg7AudioError] = field(default_factory=list)
    # The inputs in which the reader skipped or corrected something.
    corrected: list[str] = field(default_factory=list)

    def add(self, file: str, corrected: bool) -> None:
        """Count an input that is in the output."""
        self.files += 1
        self.corrected += [file] * corrected


def export(
    inputs: Sources,
    output: StrPath,
    *,
    descriptors: str | Iterable[str] | None = None,
    format: str | None = None,
    wide: bool = False,
    jobs: int | None = None,
    progress: Watch | None = None,
) -> Exported:
    """Write descriptions, recordings or folders of them as npz, CSV, JSON or Parquet.

    The format follows the name of `output`. `descriptors` chooses what to keep, and what to
    measure in audio. A table has a row for each number, or with `wide` for each frame.
    Of several inputs, one that fails is left out and its error returned. If all fail, this raises.
    `progress` is called after each file with its error, if any, the files done and their total.

    >>> export("samples/classes", "classes.csv", descriptors="power").files
    18
    """
    job = _Job(_format(os.fspath(output), format, wide), Selection.checked(descriptors))
    given = [inputs] if isinstance(inputs, str | os.PathLike | Description) else list(inputs)
    held = [each for each in given if isinstance(each, Description)]
    paths = [os.fspath(each) for each in given if not isinstance(each, Description)]
    found = find(paths, media_or_document)
    if not found and not held:
        raise InputError(", ".join(paths) or "inputs", "holds no recordings or descriptions")
    result = Exported()
    if len(given) == 1 and all(each.named for each in found):
        pieces = job.only(held[0] if held else found[0], jobs, result)
    else:
        pieces = job.several(held, found, jobs, result, progress)
    with whole_file(output, [*found, *(each.source for each in held)]) as stream, closing(pieces):
        if media_or_document(os.fspath(output)) and os.path.isfile(output):
            raise OutputError(output, "is a recording or a description; choose another name")
        # Nothing reaches standard output, not even a header, unless an input can be read.
        first = list(islice(pieces, 1))
        if not result.files:
            example = "" if progress else f"; the first failure was {result.errors[0]}"
            raise InputError(", ".join(paths), f"nothing could be exported{example}")
        job.format.write(chain(first, pieces), stream)
    return result


def _format(output: str, name: str | None, wide: bool) -> Format:
    suffix = output.lower().removesuffix(".gz").rpartition(".")[2]
    name = (name or ("csv" if output == STANDARD_OUTPUT else suffix)).lower()
    if name not in FORMATS:
        legal = ", ".join(f".{each}" for each in FORMATS)
        raise UsageError(f"cannot export to {output} as {name!r}; the formats are {legal}")
    if is_gzipped(output) and name in ("npz", "parquet"):
        raise UsageError(f"nothing would open a gzipped {name} file; leave out the .gz")
    module, *layouts = FORMATS[name]
    if (layout := layouts[wide]) is None:
        raise UsageError(f"wide is for CSV and Parquet; {name} keeps each frame together already")
    chosen: Format = getattr(import_module(f"mpeg7audio.tables.{module}"), layout)
    return chosen


@dataclass(frozen=True)
class _Job:
    """Turns inputs into the pieces of a format."""

    format: Format
    selection: Selection

    def only(self, source: Description | Input, jobs: int | None, result: Exported) -> Pieces:
        """One input needs no worker and no spool."""
        if isinstance(source, Input):
            described = attempt(partial(self.selection.description, jobs=jobs), source).result()
        else:
            described = self.selection.description(source, jobs)
        origin = Origin(encodable(described.source or "0"))
        result.add(origin.file, bool(described.corrections))
        yield from self.format.pieces(origin, described)

    def several(
        self,
        held: list[Description],
        found: list[Input],
        jobs: int | None,
        result: Exported,
        progress: Watch | None,
    ) -> Pieces:
        """A worker leaves each file's pieces on disk, so a file arrives whole or not at all."""
        for number, description in enumerate(held):
            origin = Origin(encodable(description.source or str(number)), str(number))
            result.add(origin.file, bool(description.corrections))
            chosen = self.selection.description(description, jobs, every=False)
            yield from self.format.pieces(origin, chosen)
        with tempfile.TemporaryDirectory(prefix="mpeg7audio-") as folder:
            for done, outcome in enumerate(run(partial(self._spool, folder), found, jobs=jobs), 1):
                if outcome.error:
                    result.errors.append(outcome.error)
                else:
                    path, corrected = outcome.result()
                    result.add(outcome.item.path, corrected)
                    with open(path, "rb") as spool:
                        yield from restore(spool)
                    os.unlink(path)
                if progress:
                    progress(outcome.error, done, len(found))

    def _spool(self, folder: str, item: Input) -> tuple[str, bool]:
        description = self.selection.description(item.path, 1, every=False)
        origin = Origin(encodable(item.path), encodable(item.relative.replace(os.sep, "/")))
        try:
            with tempfile.NamedTemporaryFile(dir=folder, delete=False) as spool:
                store(self.format.pieces(origin, description), spool)
        except OSError as error:
            cause = f"cannot spool {item.path} here: {error.strerror}; set TMPDIR to elsewhere"
            raise OutputError(os.path.dirname(folder), cause) from error
        return spool.name, bool(description.corrections)
