"""`mpeg7audio export`"""

import sys
from typing import Any

import click

from mpeg7audio.cli.console import ProgressBar, print_error, print_message, print_result
from mpeg7audio.cli.options import inputs_argument, jobs_option
from mpeg7audio.text import printable

selection_option = click.option(
    "--descriptors",
    "-d",
    multiple=True,
    metavar="NAME,...",
    help="Keep only these descriptors, and measure them in audio.  [default: all that a "
    "description holds, or the default set for audio]",
)


@click.command()
@inputs_argument
@click.option(
    "--output",
    "-o",
    required=True,
    metavar="PATH",
    help="A .npz, .csv, .json, .jsonl or .parquet file, or - for standard output. Add .gz to "
    "compress CSV or JSON.",
)
@selection_option
@click.option(
    "--format",
    metavar="npz|csv|json|jsonl|parquet",
    help="[default: by the output's name, or csv for standard output]",
)
@click.option(
    "--wide", is_flag=True, help="A row for each frame and a column for each band (CSV, Parquet)."
)
@jobs_option
def command(inputs: tuple[str, ...], output: str, **options: Any) -> None:
    """Export descriptions as arrays or as one table.

    INPUT is a description, a recording, or a folder of them. A table has a row for each number,
    with its time, unit and band edges, and for each label and piece of metadata. A file that fails
    is left out, and the exit status is then 1.

    \b
    Examples:
      mpeg7audio export interview.wav.xml -o interview.npz
      mpeg7audio export interview.wav -d envelope,power --wide -o frames.csv
      mpeg7audio export descriptions/ -o archive.parquet
    """
    from mpeg7audio.verbs.export import export

    with ProgressBar("exporting") as bar:

        def progress(error: Exception | None, done: int, total: int) -> None:
            if error:
                print_error(error)
            bar.update(done, total)

        result = export(inputs, output, progress=progress, **options)
    if result.corrected:
        first, *others = result.corrected
        where = f"{first}{f' and {len(others)} more' if others else ''}"
        print_message(f"note: {where}: parts were corrected or skipped; `show` lists them")
    if output != "-":
        counts = f": {result.files} exported, {len(result.errors)} failed"
        print_result(printable(output) + counts * (result.files + len(result.errors) > 1))
    sys.exit(int(bool(result.errors)))
