"""`mpeg7audio repair`"""

import sys
from collections import Counter
from typing import TYPE_CHECKING, Any

import click

import mpeg7audio
from mpeg7audio.cli.console import print_message, print_result
from mpeg7audio.cli.flags import flags, inputs_argument
from mpeg7audio.cli.reporter import Reporter
from mpeg7audio.files import STANDARD_OUTPUT
from mpeg7audio.options import verbs

if TYPE_CHECKING:
    from mpeg7audio import Outcome, Repair


@click.command()
@inputs_argument
@flags(*verbs.REPAIR)
def command(inputs: tuple[str, ...], **options: Any) -> None:
    """Write corrected copies of descriptions, and list every change.

    INPUT is a description or a folder of them. Only faults with one possible correction are
    changed, and no data is invented. What remains is listed too, and the exit status is 1 if a
    copy is still invalid or could not be made.

    \b
    Examples:
      mpeg7audio repair theirs.xml -o repaired.xml
      mpeg7audio repair ingest/ -o repaired/
    """
    from mpeg7audio.validation.formats import repair_lines

    say = print_message if options["output"] == STANDARD_OUTPUT else print_result

    def show(outcome: "Outcome[Repair]") -> None:
        for line in repair_lines(outcome.file, outcome.value) if outcome.value else ():
            say(line)

    reporter = Reporter("repairing", options, show)
    copies = reporter.run(mpeg7audio.repair, inputs)
    statuses = Counter(copy.report.status for copy in copies)
    if [outcome.file for outcome in copies.outcomes] != [inputs[0]]:
        changed = sum(1 for copy in copies if copy.changes)
        say(
            f"{len(copies)} copied ({changed} with changes), {reporter.failed} failed; "
            f"{statuses['valid']} valid, {statuses['invalid']} invalid, "
            f"{statuses['incomplete']} incomplete"
        )
    sys.exit(1 if reporter.failed or statuses["invalid"] else 0)
