"""`mpeg7audio train`"""

from typing import TYPE_CHECKING, Any

import click

import mpeg7audio
from mpeg7audio.cli.console import print_message
from mpeg7audio.cli.flags import flags, with_output
from mpeg7audio.cli.reporter import Reporter
from mpeg7audio.files import STANDARD_OUTPUT
from mpeg7audio.options import recognizing

if TYPE_CHECKING:
    from mpeg7audio import Model


@click.command()
@click.argument("data")
@flags(*with_output(recognizing.TRAIN, required=True))
def command(data: str, **options: Any) -> None:
    """Train sound models, and store them as MPEG-7 XML.

    DATA is a folder with a subfolder of recordings or descriptions for each class; a folder of
    recordings with Audacity labels or WebVTT beside them; or a CSV table with the columns `file`
    and `label`, and perhaps `start` and `end`. If it has a `split` column, only `train` rows are
    used.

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
        print_message(f"{options['output']}: {_summary(model)}")


def _summary(model: "Model") -> str:
    count, settings = len(model.labels), model.stored.settings
    if count == 1:
        return "1 class"
    summary = f"{count} classes, {settings['topology']} with {settings['states']} states"
    if model.held_out is None:
        return f"{summary}; too few clips to measure its accuracy"
    right, clips = model.held_out
    return f"{summary}; accuracy {right / clips:.1%} on {clips} held-out clips"
