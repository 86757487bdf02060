"""`mpeg7audio validate`"""

import os
import sys
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import click

from mpeg7audio.cli.console import print_json, print_message, print_result, with_progress
from mpeg7audio.cli.options import format_option, inputs_argument, jobs_option, scheduler_option
from mpeg7audio.text import printable

if TYPE_CHECKING:
    from mpeg7audio.validation.formats import Summary
    from mpeg7audio.validation.report import Report


@click.command()
@inputs_argument
@format_option("json", "junit", meaning="json prints one line for each file.")
@click.option(
    "--schema",
    metavar="XSD",
    help="Check against this copy of ISO's schema, or this profile, in place of our own.",
)
@jobs_option
@scheduler_option
def command(
    inputs: tuple[str, ...], form: str, schema: str | None, jobs: int | None, scheduler: str | None
) -> None:
    """Check descriptions against the schema, and their numbers against each other.

    INPUT is a description or a folder of them (.xml, .mp7, .mpeg7, plain or gzipped). Nothing is
    fetched from the network. The exit status is 1 if a file is invalid, and 3 if none is but
    something could not be checked.

    \b
    Examples:
      mpeg7audio validate interview.wav.xml
      mpeg7audio validate ingest/ --format junit > report.xml
      mpeg7audio validate video.xml --schema mpeg7-v2.xsd
    """
    from mpeg7audio.validation.formats import Summary, finding_lines, junit, verdict

    summary = Summary()
    reports = _reports(inputs, schema, jobs, scheduler, summary)
    if form == "junit":
        print_result(junit(reports))
    for report in reports:
        if form == "json":
            print_json(report.as_dict())
        else:
            last = printable(f"{report.file}: {verdict(report)}")
            print_result("\n".join([*finding_lines(report), last]))
    if summary.statuses.total() > 1:
        for line in ("", *summary.lines()) if form == "text" else summary.lines():
            (print_result if form == "text" else print_message)(line)
    sys.exit(1 if summary.statuses["invalid"] else 3 if summary.statuses["incomplete"] else 0)


def _reports(
    inputs: tuple[str, ...],
    schema: str | None,
    jobs: int | None,
    scheduler: str | None,
    summary: "Summary",
) -> Iterator["Report"]:
    from mpeg7audio.batch.inputs import find_documents
    from mpeg7audio.batch.run import run
    from mpeg7audio.validation.report import Report
    from mpeg7audio.validation.schemas import user_schema
    from mpeg7audio.validation.validate import validate

    if schema is not None:
        # A schema that cannot be used is wrong usage, whatever the documents are like.
        user_schema(schema).compiled  # noqa: B018
        schema = os.path.abspath(schema) if scheduler else schema
    files = find_documents(inputs)
    outcomes = run(partial(validate, schema=schema), files, jobs=jobs, scheduler=scheduler)
    for outcome in with_progress(outcomes, len(files), "validating"):
        report = outcome.value or Report.unreadable(outcome.item.path, outcome.error)
        summary.add(report)
        yield report
