"""`read` and `read_parts`"""

import os
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial

from mpeg7audio.batch.contents import state_of
from mpeg7audio.batch.inputs import Input
from mpeg7audio.batch.outcomes import Watch
from mpeg7audio.description.conversion import settle
from mpeg7audio.description.description import Description
from mpeg7audio.description.provenance import StoredFile
from mpeg7audio.description.time_range import GivenRange, TimeRange
from mpeg7audio.description.times import Seconds, as_seconds
from mpeg7audio.document.reading import reader
from mpeg7audio.files import StrPath
from mpeg7audio.options import parsers, verbs
from mpeg7audio.options.describing import TIME_RANGE
from mpeg7audio.options.option import takes
from mpeg7audio.threads import Progress
from mpeg7audio.verbs.inputs import DOCUMENTS, Batch, OneOrMany, Paths


@takes(*verbs.READ)
def read(
    path: Paths,
    *,
    descriptors: str | Iterable[str] | None = None,
    time_range: GivenRange | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
) -> OneOrMany[Description]:
    """Read a description, plain or gzipped. A folder or a list gives Results.

    Its `corrections` list what was put right in another producer's document. With `descriptors`
    or a `time_range`, the other numbers are never converted or held. The result then says that it
    is a part, and cannot be written over its file.

    >>> mpeg7audio.read("bell.wav.xml")["envelope"].values.shape
    (198, 34)
    >>> mpeg7audio.read("bell.wav.xml", time_range=(0.5, 1))["envelope"].times[[0, -1]].tolist()
    [0.5, 0.99]
    """
    batch = Batch(path, DOCUMENTS, jobs, progress, watch)
    if descriptors is None and time_range is None:
        return batch.values(_read)
    return batch.values(partial(_read_part, descriptors, _parsed(time_range), batch.is_one))


@takes(*verbs.READ_PARTS)
def read_parts(
    path: StrPath,
    length: Seconds = "60s",
    *,
    descriptors: str | Iterable[str] | None = None,
    time_range: GivenRange | None = None,
) -> Iterator[Description]:
    """Go through a description of any length in flat memory, as consecutive time ranges.

    Each part is what `read` gives for its range, and every element of a series is in exactly one.

    >>> [len(part["envelope"].values) for part in mpeg7audio.read_parts("bell.wav.xml", "1s")]
    [100, 98]
    """
    name, seconds = parsers.path(path, "an input"), as_seconds(length, "length")
    return _consecutive(name, descriptors, seconds, _parsed(time_range) or TimeRange())


def _parsed(time_range: GivenRange | None) -> TimeRange | None:
    return None if time_range is None else TIME_RANGE.parse(time_range)


def _consecutive(
    path: str, descriptors: Iterable[str] | None, length: Fraction, time_range: TimeRange
) -> Iterator[Description]:
    from mpeg7audio.verbs.parts import parts_of

    with parts_of(path, descriptors, every=True) as parts:
        yield from parts.consecutive(length, time_range)


def _read_part(
    descriptors: Iterable[str] | None,
    time_range: TimeRange | None,
    every: bool,
    source: Input,
    threads: int,
) -> Description:
    from mpeg7audio.verbs.parts import parts_of

    with parts_of(source.path, descriptors, every=every) as parts:
        return parts.part(time_range)


def _read(source: Input, threads: int) -> Description:
    return read_document(source.path)


def read_document(path: str) -> Description:
    """One description, which remembers its file so that it can be saved back."""
    stored = StoredFile(os.path.realpath(path), state_of(path))
    description, is_whole_file = reader.read_file(path)
    # Saving back would put plain MPEG-7 in the place of a package or a dialect.
    if is_whole_file:
        settle(description, stored_in=stored)
    return description
