"""`mpeg7audio validate`"""

import sys
from typing import TYPE_CHECKING, Any

import click

import mpeg7audio
from mpeg7audio.cli.console import print_json, print_message, print_result
from mpeg7audio.cli.flags import flags, format_flag, inputs_argument
from mpeg7audio.cli.reporter import Reporter
from mpeg7audio.options import verbs
from mpeg7audio.text import printable

if TYPE_CHECKING:
    from mpeg7audio import Outcome, Report


@click.command()
@inputs_argument
@format_flag("json", "junit", meaning="json prints one line for each file.")
@click.option("--schema", multiple=True, metavar=verbs.SCHEMA.unit, help=verbs.SCHEMA.explanation)
@flags(*(option for option in verbs.VALIDATE if option is not verbs.SCHEMA))
def command(inputs: tuple[str, ...], form: str, **options: Any) -> None:
    """Check descriptions against the schema, and their numbers against each other.

    INPUT is a description or a folder of them (.xml, .mp7, .mpeg7, plain or gzipped). MPEG-7
    inside METS, MPEG-21 DIDL, OAI-PMH or other XML is found too. Nothing is fetched from the
    network. The exit status is 1 if a file is invalid, and 3 if none is but something could not be
    checked.

    \b
    Examples:
      mpeg7audio validate interview.wav.xml
      mpeg7audio validate ingest/ --format junit > report.xml
      mpeg7audio validate descriptions/ --media archive/
      mpeg7audio validate ingest/ --schema profile-2001.xsd --schema profile-2004.xsd
    """
    from mpeg7audio.validation.formats import Summary, finding_lines, junit, verdict

    def show(outcome: "Outcome[Report]") -> None:
        report = outcome.result()
        if form == "json":
            print_json(report.as_dict())
        elif form == "text":
            last = printable(f"{report.file}: {verdict(report)}")
            print_result("\n".join([*finding_lines(report), last]))

    reporter = Reporter("validating", options, show)
    reports = reporter.run(mpeg7audio.validate, inputs)
    summary = Summary(reports, len(reports.skipped))
    if form == "junit":
        print_result(junit(reports))
    is_batch = len(reports) > 1 or reports.skipped
    if is_batch and form == "text":
        print_result("\n".join(["", *summary.lines()]))
    elif is_batch:
        for line in summary.lines():
            print_message(line)
    if summary.statuses["invalid"]:
        sys.exit(1)
    sys.exit(3 if summary.statuses["incomplete"] else 0)
