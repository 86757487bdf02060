"""`validate`"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from mpeg7audio.batch.inputs import Input, Wanted, gather
from mpeg7audio.batch.outcomes import Outcome, Results, Watch
from mpeg7audio.description.description import Description
from mpeg7audio.document.limits import USUAL_MEGABYTES, Limits
from mpeg7audio.document.lists import Keep
from mpeg7audio.document.names import TOOL, is_document
from mpeg7audio.document.parsing import XmlError, load, load_blocks
from mpeg7audio.document.seal import head_of, seal_of
from mpeg7audio.document.tree import Fault
from mpeg7audio.errors import UsageError
from mpeg7audio.files import StrPath
from mpeg7audio.options import verbs
from mpeg7audio.options.option import takes
from mpeg7audio.threads import Progress
from mpeg7audio.validation.choosing import check_usable, restricts_series
from mpeg7audio.validation.files import check_file
from mpeg7audio.validation.report import Report
from mpeg7audio.validation.rules import MOST_OF_A_RULE
from mpeg7audio.verbs.inputs import DOCUMENTS, Batch, OneOrMany

if TYPE_CHECKING:
    from mpeg7audio.verification.locating import Shelf


@takes(*verbs.VALIDATE)
def validate(
    source: Description | StrPath | Iterable[Description | StrPath],
    *,
    schema: StrPath | Sequence[StrPath] | None = None,
    media: StrPath | None = None,
    memory: int = USUAL_MEGABYTES,
    scheduler: str | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
) -> OneOrMany[Report]:
    """Report everything that is wrong with a file, or with a description as it would be written.

    Nothing is ever fetched. One file that cannot be opened raises InputError. A folder or a list
    gives Results, in which such a file has a report with the rule `unreadable`.

    >>> report = mpeg7audio.validate("bell.wav.xml")
    >>> report.status, report.schema_valid, report.findings
    ('valid', True, ())
    """
    schemas = tuple(map(os.path.abspath, verbs.SCHEMA.parse(schema or ())))
    # A schema that cannot be used is wrong usage, whatever the documents are like.
    check_usable(schemas)
    shelf = None if media is None else _shelf_of(os.fspath(media))

    def watch_reports(outcome: Outcome[Report]) -> None:
        if watch:
            watch(_with_report(outcome))

    batch = Batch(
        source,
        DOCUMENTS,
        jobs,
        progress,
        watch_reports,
        scheduler=scheduler,
        objects=(Description,),
    )
    work = partial(_validate, schemas, memory, shelf)
    return Results(map(_with_report, batch.outcomes(work))) if batch.many else batch.values(work)


def _with_report(outcome: Outcome[Report]) -> Outcome[Report]:
    """A file that could not be checked at all has a report too, and so is no failure."""
    if outcome.error:
        return Outcome(outcome.source, Report.unreadable(outcome.file, str(outcome.cause)))
    return outcome


def _shelf_of(folder: str) -> "Shelf":
    from mpeg7audio.verification.locating import Shelf

    if not os.path.exists(folder):
        raise UsageError(f"media must be the folder of the recordings, and {folder} does not exist")
    files = gather([folder], Wanted(lambda name: not is_document(name), "a description", ""))
    return Shelf(folder, (each.path for each in files if not each.skipped))


def _validate(
    schemas: Sequence[str], memory: int, shelf: "Shelf | None", source: Input, threads: int
) -> Report:
    report = report_on(source.held or source.path, schemas, memory)
    faults = []
    is_read = not any(each.layer == "xml" for each in report.errors)
    if is_read and source.held is None and not report.package and _has_broken_seal(source.path):
        faults.append(("broken-seal", "it has been changed since mpeg7audio wrote it"))
    if is_read and shelf is not None:
        from mpeg7audio.verbs.verifying import media_faults

        faults += media_faults(source, shelf, threads)
    more = Report.of(report.file, (Fault(rule, 0, "/", message) for rule, message in faults))
    return replace(report, findings=report.findings + more.findings)


def _has_broken_seal(path: str) -> bool:
    # The start tells whose it is, which spares reading other producers' files again.
    is_ours = os.path.isfile(path) and f"<Name>{TOOL} ".encode() in head_of(path)
    return is_ours and seal_of(path).state != "intact"


def report_on(
    source: Description | str, schemas: Sequence[str] = (), memory: int = USUAL_MEGABYTES
) -> Report:
    """The report on one file or description. Raises InputError if it cannot be opened."""
    # A profile may restrict the number lists too, and then it has to see them.
    keep: Keep = "text" if restricts_series(schemas) else "summaries"
    limits = Limits.within(memory)
    try:
        if isinstance(source, Description):
            from mpeg7audio.document.writing.writer import serialize

            name = source.source or "description"
            file = load_blocks(partial(serialize, source), name, keep, limits)
        else:
            name = source
            file = load(name, keep, limits)
    except XmlError as error:
        prefix = error.undeclared_prefix
        change = prefix and f"declared the prefix {prefix}"
        return Report.of(error.path, [Fault(error.rule, error.line, "/", error.problem, change)])
    file.most_of_a_rule = MOST_OF_A_RULE
    package, _ = check_file(file, schemas)
    return Report.of_checked(name, file, package)
