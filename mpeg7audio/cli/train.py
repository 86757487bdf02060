"""`mpeg7audio train`"""

from typing import Any

import click

import mpeg7audio
from mpeg7audio.cli.console import print_message
from mpeg7audio.cli.flags import flags, with_output
from mpeg7audio.cli.reporter import Reporter
from mpeg7audio.files import STANDARD_OUTPUT
from mpeg7audio.options import recognizing


@click.command()
@click.argument("data")
@flags(*with_output(recognizing.TRAIN, required=True))
def command(data: str, **options: Any) -> None:
    """Train sound models, and store them as MPEG-7 XML.

    DATA is a folder with a subfolder of recordings or descriptions for each class, or a CSV table
    with the columns `file` and `label`. If it has a `split` column, only `train` rows are used.

    \b
    Examples:
      mpeg7audio train sounds/ -o model.xml
      mpeg7audio train labels.csv -o model.xml --recipe paper --basis ica
    """
    reporter = Reporter("describing", options)
    model = reporter.run(mpeg7audio.train, data)
    for note in model.stored.notes:
        print_message(f"note: {note}")
    if options["output"] != STANDARD_OUTPUT:
        count = len(model.labels)
        print_message(f"{options['output']}: {count} {'class' if count == 1 else 'classes'}")
