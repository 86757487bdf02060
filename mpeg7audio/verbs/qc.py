"""`qc`"""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import partial

from numpy.typing import ArrayLike

from mpeg7audio.analysis.settings import Settings
from mpeg7audio.audio.file_objects import content_of, is_file_object
from mpeg7audio.audio.samples import open_samples
from mpeg7audio.batch.inputs import Input, files_of
from mpeg7audio.batch.outcomes import Outcome, Results, Watch, Work
from mpeg7audio.batch.outputs import Output, Receipted
from mpeg7audio.description.description import Description
from mpeg7audio.document.names import EDITIONS, is_document
from mpeg7audio.errors import InputError, UsageError
from mpeg7audio.files import STANDARD_OUTPUT, StrPath, suffix_of
from mpeg7audio.options import archiving
from mpeg7audio.options.option import takes
from mpeg7audio.threads import Progress
from mpeg7audio.triage import rows
from mpeg7audio.triage.inspection import Inspection
from mpeg7audio.triage.judging import FAMILIES, Thresholds, inspection_of
from mpeg7audio.verbs.inputs import RECORDINGS, Batch, OneOrMany
from mpeg7audio.verbs.measuring import describe_stream, describe_tracks
from mpeg7audio.verbs.outputs import output_of
from mpeg7audio.verbs.request import Request

_FORMATS = {"csv": "csv", "json": "json", "jsonl": "json", "txt": "text", "html": "html"}


@takes(*archiving.QC)
def qc(
    inputs: StrPath | Iterable[StrPath] | ArrayLike,
    sample_rate: float | None = None,
    *,
    output: StrPath | None = None,
    format: str | None = None,
    threshold: str | Mapping[str, float] | None = None,
    force: bool = False,
    scheduler: str | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
) -> OneOrMany[Inspection]:
    """Measure a recording's levels, and flag its faults. A folder or a list gives Results.

    With `output`, the table is written there too. A file that fails then gets a row with its error.
    A table named `NAME.html` links to a page for each recording, in the folder `NAME-pages`.

    >>> row = mpeg7audio.qc("samples/bell.wav")
    >>> -30 < row.loudness < -5, row.flags
    (True, ())
    """
    thresholds = archiving.THRESHOLDS | (threshold if isinstance(threshold, dict) else {})
    batch = Batch(inputs, RECORDINGS, jobs, progress, watch, scheduler=scheduler, objects=(object,))
    examine = partial(_examine, thresholds, sample_rate, batch.progress_within())
    work = partial(_inspect, examine)
    if output is None:
        return batch.values(work)
    name = os.fspath(output)
    form = format or ("text" if name == STANDARD_OUTPUT else _FORMATS.get(suffix_of(name)))
    if form is None:
        raise UsageError(f"the table needs a name that ends in .{', .'.join(_FORMATS)}, not {name}")
    batch.leave_out(name)
    table = output_of(name, Receipted("qc"), files_of(batch.inputs), force)
    table.check_folder()
    if form == "html":
        from mpeg7audio.verbs.qc_pages import write_pages

        outcomes = write_pages(batch, examine, table)
    else:
        outcomes = _write_lines(batch, work, table, form)
    return Results(outcomes) if batch.many else outcomes[0].result()


def _write_lines(
    batch: Batch, work: Work[Inspection], table: Output, form: str
) -> list[Outcome[Inspection]]:
    """Each row is written as soon as it is known."""
    outcomes: list[Outcome[Inspection]] = []
    start = rows.header(form)
    with table.opened() as stream, closing(batch.outcomes(work)) as running:
        for outcome in running:
            outcomes.append(outcome)
            if not outcome.skipped:
                stream.write((start + rows.line(row_of(outcome), form)).encode())
                stream.flush()
                start = ""
    return outcomes


def row_of(outcome: Outcome[Inspection]) -> Inspection:
    """The row of an input that was not skipped. One that cannot be read counts as damaged."""
    return outcome.value or Inspection(outcome.file, ("damaged",), error=outcome.cause)


def _inspect(
    examine: Callable[[Input, int], tuple[Inspection, Description]], source: Input, jobs: int
) -> Inspection:
    return examine(source, jobs)[0]


def _examine(
    thresholds: Thresholds,
    rate: float | None,
    progress: Progress | None,
    source: Input,
    jobs: int,
    also: tuple[str, ...] = (),
) -> tuple[Inspection, Description]:
    """A row, and the description that it was judged from, which `also` holds these families."""
    request = Request(Settings((*FAMILIES, *also)), EDITIONS[-1])
    if source.held is not None and not is_file_object(source.held):
        opener = partial(open_samples, source.held, rate, None)
        described, _ = describe_stream(opener, request, jobs, progress)
        return inspection_of(source.path, described, {}, thresholds), described
    if rate is not None:
        raise UsageError("sample_rate is for arrays; a file states its own")
    if is_document(source.path):
        raise InputError(source, "is a description; qc needs the recording")
    with nullcontext() if source.held is None else content_of(source.held) as content:
        tracks = describe_tracks(
            source.path, request, jobs, progress, until_sound=False, content=content
        )
    row = inspection_of(source.path, tracks.description, tracks.damage, thresholds)
    return row, replace(tracks.description, source=source.path)
