"""`rescale`"""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from mpeg7audio.batch.destination import Destination
from mpeg7audio.batch.inputs import Input
from mpeg7audio.batch.outcomes import Watch
from mpeg7audio.description.description import Description
from mpeg7audio.description.scale import Scale
from mpeg7audio.description.scaling import scaled
from mpeg7audio.description.times import Seconds
from mpeg7audio.errors import InputError
from mpeg7audio.files import StrPath
from mpeg7audio.options import verbs
from mpeg7audio.options.describing import SCALE
from mpeg7audio.options.option import takes
from mpeg7audio.threads import Progress
from mpeg7audio.verbs.inputs import DOCUMENTS, Batch, OneOrMany
from mpeg7audio.verbs.outputs import Sealed, output_for
from mpeg7audio.verbs.read import read_document
from mpeg7audio.verbs.write import write_document


@dataclass(frozen=True)
class Rescaled:
    """Where a smaller copy was written, and what the reader put right in the original."""

    output: str
    corrections: tuple[str, ...]


@takes(*verbs.RESCALE)
def rescale(
    source: Description | StrPath | Iterable[Description | StrPath],
    scale: int | Seconds,
    fields: str | Iterable[str] | None = None,
    *,
    output: StrPath | None = None,
    force: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
) -> OneOrMany[Description]:
    """Summarise every series of a description, without its audio. All the rest of it stays.

    With `output`, the result is written there, and a Rescaled is returned in its place. A folder
    or a list gives Results.

    >>> small = mpeg7audio.rescale("bell.wav.xml", "1s", fields="min,max,mean")
    >>> small["envelope"].fields["max"].shape
    (2, 34)
    """
    summaries = Scale(SCALE.parse(scale), tuple(fields) if fields else None)
    batch = Batch(source, DOCUMENTS, jobs, progress, watch, objects=(Description,))
    if output is None:
        return batch.values(partial(_smaller, summaries))
    destination = batch.destination(os.fspath(output), "")
    return batch.written(partial(_write_smaller, summaries, destination, force), destination)


def _smaller(scale: Scale, source: Input, threads: int) -> Description:
    description = source.held or read_document(source.path)
    # It has lost numbers, so it may not be saved back over the original.
    return replace(scaled(description, scale), stored_in=None).result_of("rescale")


def _write_smaller(
    scale: Scale, destination: Destination, force: bool, source: Input, threads: int
) -> Rescaled:
    output = output_for(source, destination, Sealed("rescale"), force)
    smaller = _smaller(scale, source, threads)
    if not any(segment.descriptors for segment in smaller.walk()):
        raise InputError(source, "holds no audio descriptors to rescale")
    destination.prepare(source)
    write_document(smaller, output, "rescale", threads)
    return Rescaled(output.path, smaller.corrections)
