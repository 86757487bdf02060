"""`mpeg7audio repair`"""

import sys
from collections import Counter
from functools import partial
from typing import TYPE_CHECKING

import click

from mpeg7audio.cli.console import print_error, print_message, print_result, with_progress
from mpeg7audio.cli.options import inputs_argument, jobs_option

if TYPE_CHECKING:
    from mpeg7audio.batch.inputs import Input
    from mpeg7audio.validation.repair import Repair
    from mpeg7audio.verbs.copies import Copies


@click.command()
@inputs_argument
@click.option(
    "--output",
    "-o",
    required=True,
    metavar="PATH",
    help="For one file: the corrected copy, or - for standard output. A .gz name is compressed. "
    "For more: a folder that mirrors them.",
)
@click.option(
    "--force", is_flag=True, help="Replace files in the output folder that have other content."
)
@jobs_option
def command(inputs: tuple[str, ...], output: str, force: bool, jobs: int | None) -> None:
    """Write corrected copies of descriptions, and list every change.

    INPUT is a description or a folder of them. Only faults with one possible correction are
    changed, and no data is invented. What remains is listed too, and the exit status is 1 if a
    copy is still invalid or could not be made.

    \b
    Examples:
      mpeg7audio repair theirs.xml -o repaired.xml
      mpeg7audio repair ingest/ -o repaired/
    """
    from mpeg7audio.batch.run import run
    from mpeg7audio.validation.formats import repair_lines
    from mpeg7audio.verbs.copies import plan

    copies, sources = plan(inputs, output)
    say = print_message if output == "-" else print_result
    outcomes = run(partial(_repair_copy, copies=copies, force=force), sources, jobs=jobs)
    counts: Counter[str] = Counter()
    for outcome in with_progress(outcomes, len(sources), "repairing"):
        if result := outcome.value:
            counts.update([result.report.status, *["changed"] * bool(result.changes)])
            for line in repair_lines(outcome.item.path, result):
                say(line)
        else:
            counts["failed"] += 1
            print_error(outcome.error)
    if copies.mirrored:
        say(
            f"{len(sources) - counts['failed']} copied ({counts['changed']} with changes), "
            f"{counts['failed']} failed; {counts['valid']} valid, {counts['invalid']} invalid, "
            f"{counts['incomplete']} incomplete"
        )
    sys.exit(int(counts["failed"] + counts["invalid"] > 0))


def _repair_copy(source: "Input", copies: "Copies", force: bool) -> "Repair":
    from mpeg7audio.validation.repair import repair

    return repair(source.path, copies.prepared(source), replace=force or not copies.mirrored)
