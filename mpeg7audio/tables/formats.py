"""What an export format is, and how its pieces wait on disk.

A format turns each description into small pieces, in a worker process if there are several files,
and then writes the pieces of all files as one output.
"""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any, BinaryIO, NamedTuple

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.description import Description
from mpeg7audio.tables.wide import Frames, frames

# The long table, which has a row for each number.
COLUMNS = (
    "file",
    "segment",
    "descriptor",
    "field",
    "time",
    "duration",
    "component",
    "low_hz",
    "high_hz",
    "value",
    "unit",
    "text",
)
WIDE_COLUMNS = ("file", "time", "duration", "label")


class Origin(NamedTuple):
    """Which input a description came from."""

    file: str
    # Its place in the tree of inputs, or an empty string if it is the only one.
    place: str = ""


class Format(NamedTuple):
    """Pieces must pickle."""

    pieces: Callable[[Origin, Description], Iterable[Any]]
    write: Callable[[Iterable[Any], BinaryIO], None]


def store(pieces: Iterable[Any], spool: IO[bytes]) -> None:
    """Put pieces in a temporary file that only this user can open."""
    for piece in pieces:
        pickle.dump(piece, spool, pickle.HIGHEST_PROTOCOL)


def restore(spool: IO[bytes]) -> Iterator[Any]:
    """The stored pieces, one at a time."""
    size = spool.seek(0, 2)
    spool.seek(0)
    while spool.tell() < size:
        yield pickle.load(spool)


def wide_pieces(origin: Origin, description: Description) -> Iterator[tuple[str, Frames]]:
    """The pieces of a wide table, in any format."""
    return ((origin.file, each) for each in frames(description))


@contextmanager
def aligned(
    pieces: Iterable[tuple[str, Frames]],
) -> Iterator[tuple[list[str], Iterator[tuple[str, Frames, Array]]]]:
    """The columns of all files, and each piece with its values in those columns.

    A header needs every file's columns, so the pieces wait on disk until the last has come.
    """
    places: dict[str, int] = {}

    def noted() -> Iterator[tuple[str, Frames]]:
        for file, each in pieces:
            for name in each.columns:
                places.setdefault(name, len(places))
            yield file, each

    def widened() -> Iterator[tuple[str, Frames, Array]]:
        for file, each in restore(spool):
            values = np.full((len(each.times), len(places)), np.nan, np.float32)
            values[:, [places[name] for name in each.columns]] = each.values
            yield file, each, values

    with tempfile.TemporaryFile() as spool:
        store(noted(), spool)
        yield list(places), widened()
