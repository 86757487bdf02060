"""`mpeg7audio show`"""

from typing import TYPE_CHECKING, Any

import click

import mpeg7audio
from mpeg7audio.cli.console import print_result
from mpeg7audio.cli.flags import flags, inputs_argument
from mpeg7audio.cli.reporter import Reporter
from mpeg7audio.options import verbs
from mpeg7audio.text import printable

if TYPE_CHECKING:
    from mpeg7audio import Outcome


@click.command()
@inputs_argument
@flags(*verbs.SHOW)
def command(inputs: tuple[str, ...], **options: Any) -> None:
    """Summarise or plot a description, or make a page of it.

    INPUT is a description, a model, a recording, or a folder of them. The page is one offline file
    with plots, segments, metadata, validation findings and a player.

    \b
    Examples:
      mpeg7audio show interview.wav.xml
      mpeg7audio show interview.wav -d waveform,envelope,fundamental -o interview.png
      mpeg7audio show interview.wav.xml --audio archive/interview.wav -o interview.html
    """

    def show(outcome: "Outcome[str]") -> None:
        if outcome.value and options["output"] is None:
            print_result(outcome.value)

    reporter = Reporter("showing", options, show)
    shown = reporter.run(mpeg7audio.show, inputs)
    if shown and options["output"] is not None:
        print_result(printable(options["output"]))
    reporter.exit()
