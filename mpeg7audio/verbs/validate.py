"""`validate`"""

import os
from collections.abc import Iterable, Sequence
from functools import partial

from mpeg7audio.batch.inputs import Input
from mpeg7audio.batch.outcomes import Outcome, Results, Watch
from mpeg7audio.description.description import Description
from mpeg7audio.document.limits import USUAL_MEGABYTES, Limits
from mpeg7audio.document.lists import Keep
from mpeg7audio.document.parsing import XmlError, load, load_blocks
from mpeg7audio.document.tree import Fault
from mpeg7audio.files import StrPath
from mpeg7audio.options import verbs
from mpeg7audio.options.option import takes
from mpeg7audio.threads import Progress
from mpeg7audio.validation.choosing import check_usable, restricts_series
from mpeg7audio.validation.files import check_file
from mpeg7audio.validation.report import Report
from mpeg7audio.validation.rules import MOST_OF_A_RULE
from mpeg7audio.verbs.inputs import DOCUMENTS, Batch, OneOrMany


@takes(*verbs.VALIDATE)
def validate(
    source: Description | StrPath | Iterable[Description | StrPath],
    *,
    schema: StrPath | Sequence[StrPath] | None = None,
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
    work = partial(_validate, schemas, memory)
    return Results(map(_with_report, batch.outcomes(work))) if batch.many else batch.values(work)


def _with_report(outcome: Outcome[Report]) -> Outcome[Report]:
    """A file that could not be checked at all has a report too, and so is no failure."""
    if outcome.error:
        return Outcome(outcome.source, Report.unreadable(outcome.file, str(outcome.cause)))
    return outcome


def _validate(schemas: Sequence[str], memory: int, source: Input, threads: int) -> Report:
    return report_on(source.held or source.path, schemas, memory)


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
