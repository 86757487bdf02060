"""`mpeg7audio annotate`"""

from typing import Any

import click

import mpeg7audio
from mpeg7audio.cli.console import print_message, print_result
from mpeg7audio.cli.flags import flags
from mpeg7audio.cli.reporter import Reporter
from mpeg7audio.files import STANDARD_OUTPUT
from mpeg7audio.options.archiving import ANNOTATE


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="DESCRIPTION...")
@flags(*ANNOTATE)
def command(inputs: tuple[str, ...], **options: Any) -> None:
    """Add catalogue data or segments to descriptions.

    DESCRIPTION is a document of any producer's, or a folder of them. Nothing else in it changes,
    and what is added survives a later `describe`. Running the same command again changes nothing.

    \b
    Examples:
      mpeg7audio annotate descriptions/ --metadata catalogue.csv
      mpeg7audio annotate interview.wav.xml --segments interview.vtt
    """
    reporter = Reporter("annotating", options)
    result = reporter.run(mpeg7audio.annotate, inputs)
    if result.unknown_columns:
        names = ", ".join(result.unknown_columns)
        print_message(f"note: {options['metadata']}: these columns are not understood: {names}")
    for note in (*result.notes, *result.unmatched):
        print_message(f"note: {note}")
    counts = f"{len(result.changed)} annotated, {len(result.unchanged)} unchanged"
    say = print_message if options["output"] == STANDARD_OUTPUT else print_result
    say(f"{counts}, {reporter.failed} failed")
    reporter.exit()
