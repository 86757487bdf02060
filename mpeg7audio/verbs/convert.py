"""Describe a file, or mirror a whole archive, doing only what is missing or stale."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import asdict, replace
from importlib import import_module
from typing import Unpack

from mpeg7audio.batch.inputs import Input, maybe_media, media_or_document, survey
from mpeg7audio.batch.outputs import check_folder, whole_file
from mpeg7audio.batch.run import run
from mpeg7audio.document.names import is_document
from mpeg7audio.errors import UsageError
from mpeg7audio.files import STANDARD_OUTPUT, StrPath, is_gzipped
from mpeg7audio.threads import job_count, threads_each
from mpeg7audio.verbs import mirror
from mpeg7audio.verbs.job import Job, Record
from mpeg7audio.verbs.request import Options, Request

# Opening a file and writing a header cost about as much as this many bytes of audio.
FILE_COST = 200_000


class Watcher:
    """Is told how a conversion goes. This one ignores it all."""

    def waiting(self, folder: str) -> None:
        """Another run holds the output folder, and this one starts when that ends."""

    def finished(self, record: Record) -> None:
        """One input is dealt with."""

    def files_done(self, done: int, total: int, share: float) -> None:
        """So many of the files that needed work are done, with this share of their bytes."""

    def seconds_done(self, done: float, total: float | None) -> None:
        """So much of the audio is analysed, when there is only one file."""


def convert(
    inputs: StrPath | Iterable[StrPath],
    output: StrPath | None = None,
    *,
    gzip: bool = False,
    relative_to_output: bool = False,
    force: bool = False,
    dry_run: bool = False,
    report: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    watcher: Watcher | None = None,
    **options: Unpack[Options],
) -> list[Record]:
    """What the `describe` command does, with `describe`'s options. Returns a record for each input.

    A file that fails is recorded, not raised. `report` names a file for the records as JSON lines.

    >>> records = convert("samples/classes", "descriptions")
    >>> [record.file for record in records if record.outcome == "failed"]
    []
    """
    request, jobs = Request.checked(**options), job_count(jobs)
    if relative_to_output and request.base_uri:
        raise UsageError("a locator is either under base-uri or relative to the output, not both")
    paths = [
        os.fspath(path) for path in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)
    ]
    place, suffix = destination(paths, output, gzip, report)
    if scheduler:
        if place == STANDARD_OUTPUT:
            raise UsageError("a cluster's workers cannot write to standard output")
        place = os.path.abspath(place)
    job = Job(request, place, suffix, relative_to_output, force)
    watcher = watcher or Watcher()
    sources = [source for source in survey(paths, maybe_media) if not _is_output(source, job)]
    with ExitStack() as stack:
        if suffix is not None and not dry_run and not _is_one_file(paths):
            folders = {os.path.dirname(job.target(source)) or "." for source in sources}
            stack.enter_context(mirror.occupy(place, folders, lambda: watcher.waiting(place)))
        # The report is written last, but a name that cannot be written must fail first.
        file = report and stack.enter_context(whole_file(report, [*sources, request.model_file]))
        records = {}
        for record in _records(sources, job, dry_run, jobs, scheduler, watcher):
            records[record.file] = record
            watcher.finished(record)
        in_order = [records[source.path] for source in sources]
        if file:
            file.writelines(f"{json.dumps(asdict(record))}\n".encode() for record in in_order)
    return in_order


def _is_one_file(paths: list[str]) -> bool:
    return len(paths) == 1 and not os.path.isdir(paths[0])


def destination(
    paths: list[str], output: StrPath | None, gzip: bool, report: StrPath | None
) -> tuple[str, str | None]:
    """The output folder and the suffix of the names in it, or the one output file and None."""
    place = os.curdir if output is None else os.fspath(output)
    if report is not None and os.path.abspath(report) == os.path.abspath(place):
        raise UsageError("the report and the descriptions need different outputs")
    if report is not None and media_or_document(os.fspath(report)):
        raise UsageError(
            f"{os.fspath(report)} is the name of a recording or a description; "
            "the report needs one such as report.jsonl"
        )
    if not _is_one_file(paths):
        if place == STANDARD_OUTPUT or (is_document(place) and not os.path.isdir(place)):
            raise UsageError(f"several files need a folder for their descriptions, not {place}")
    elif not (os.path.isdir(place) or place.endswith(("/", os.sep))):
        if gzip and not is_gzipped(place):
            raise UsageError(f"a gzipped description needs a name that ends in .gz, not {place}")
        check_folder(place)
        return place, None
    return place, ".xml.gz" if gzip else ".xml"


def _is_output(source: Input, job: Job) -> bool:
    """Whether this is a description in an output folder that lies inside the input."""
    if not source.skipped or not is_document(source.path):
        return False
    return os.path.abspath(source.path).startswith(os.path.join(os.path.abspath(job.output), ""))


def _records(
    sources: list[Input],
    job: Job,
    dry_run: bool,
    jobs: int,
    scheduler: str | None,
    watcher: Watcher,
) -> Iterator[Record]:
    due = []
    for source in sources:
        if record := job.settled(source):
            yield record
        else:
            due.append(source)
    if not due:
        return
    job = replace(job, threads=threads_each(jobs, len(due), scheduler))
    if len(due) == 1 and due[0].named and not scheduler:
        job = replace(job, progress=watcher.seconds_done)
    # Not before there is work to do, but before workers are forked.
    for module in ("verbs.describe", "document.writing.writer"):
        import_module(f"mpeg7audio.{module}")
    # The largest go first, so that no core is left alone with one at the end.
    due.sort(key=lambda source: -source.size)
    total, done = sum(source.size + FILE_COST for source in due), 0
    work = job.plan if dry_run else job.describe
    outcomes = run(work, due, jobs=jobs, scheduler=scheduler, ordered=False)
    for count, outcome in enumerate(outcomes, 1):
        source = outcome.item
        record = Record.of_error(source, outcome.error) if outcome.error else outcome.result()
        yield replace(record, file=source.path)
        done += source.size + FILE_COST
        if len(due) > 1:
            watcher.files_done(count, len(due), done / total)
