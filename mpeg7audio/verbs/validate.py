"""`validate`"""

import os
from collections.abc import Iterable
from functools import partial

from mpeg7audio.batch.inputs import Input
from mpeg7audio.batch.outcomes import Outcome, Results, Watch
from mpeg7audio.description.description import Description
from mpeg7audio.document.parsing import Keep, XmlError, load, load_blocks
from mpeg7audio.document.tree import Fault
from mpeg7audio.files import StrPath
from mpeg7audio.options import verbs
from mpeg7audio.options.option import takes
from mpeg7audio.threads import Progress
from mpeg7audio.validation.checking import check
from mpeg7audio.validation.report import Report
from mpeg7audio.validation.schemas import check_usable
from mpeg7audio.verbs.inputs import DOCUMENTS, Batch, OneOrMany


@takes(*verbs.VALIDATE)
def validate(
    source: Description | StrPath | Iterable[Description | StrPath],
    *,
    schema: StrPath | None = None,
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
    if schema is not None:
        # A schema that cannot be used is wrong usage, whatever the documents are like.
        check_usable(schema)
        schema = os.path.abspath(schema)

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
    work = partial(_validate, schema)
    return Results(map(_with_report, batch.outcomes(work))) if batch.many else batch.values(work)


def _with_report(outcome: Outcome[Report]) -> Outcome[Report]:
    """A file that could not be checked at all has a report too, and so is no failure."""
    if outcome.error:
        return Outcome(outcome.source, Report.unreadable(outcome.file, str(outcome.cause)))
    return outcome


def _validate(schema: StrPath | None, source: Input, threads: int) -> Report:
    return report_on(source.held or source.path, schema)


def report_on(source: Description | str, schema: StrPath | None = None) -> Report:
    """The report on one document. Raises InputError if it cannot be opened."""
    # A user's schema may restrict the number lists too, so it has to see them.
    keep: Keep = "summaries" if schema is None else "text"
    try:
        if isinstance(source, Description):
            from mpeg7audio.document.writing.writer import serialize

            name = source.source or "description"
            document = load_blocks(partial(serialize, source), name, keep)
        else:
            name = source
            document = load(name, keep)
    except XmlError as error:
        return Report.of(error.path, [Fault(error.rule, error.line, "/", error.problem)])
    check(document, schema)
    return Report.of(name, document.faults)
