"""`mpeg7audio export`"""

from typing import Any

import click

import mpeg7audio
from mpeg7audio.cli.console import print_message, print_result
from mpeg7audio.cli.flags import flags, inputs_argument
from mpeg7audio.cli.reporter import Reporter
from mpeg7audio.files import STANDARD_OUTPUT
from mpeg7audio.options import verbs
from mpeg7audio.text import printable


@click.command()
@inputs_argument
@flags(*verbs.EXPORT)
def command(inputs: tuple[str, ...], **options: Any) -> None:
    """Export descriptions as arrays or as one table.

    INPUT is a description, a recording, or a folder of them. A table has a row for each number,
    with its time, unit and band edges, and for each label and piece of metadata. A file that fails
    is left out, and the exit status is then 1.

    \b
    Examples:
      mpeg7audio export interview.wav.xml -o interview.npz
      mpeg7audio export interview.wav -d envelope,power --wide -o frames.csv
      mpeg7audio export descriptions/ -o archive.parquet
      mpeg7audio export descriptions/ --vectors -o files.csv
      mpeg7audio export interview.wav.xml -o labels.txt
    """
    reporter = Reporter("exporting", options)
    result = reporter.run(mpeg7audio.export, inputs)
    if result.corrected:
        first, *others = result.corrected
        where = f"{first} and {len(others)} more" if others else first
        print_message(
            f"note: {where}: parts were corrected, or are not in the table; `show` lists them"
        )
    if options["output"] != STANDARD_OUTPUT:
        line = printable(options["output"])
        if result.files + reporter.failed > 1:
            line += f": {result.files} exported, {reporter.failed} failed"
        print_result(line)
    reporter.exit()
