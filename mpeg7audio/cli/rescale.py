"""`mpeg7audio rescale`"""

from typing import TYPE_CHECKING, Any

import click

import mpeg7audio
from mpeg7audio.cli.console import print_message, print_result
from mpeg7audio.cli.flags import flags, inputs_argument, with_output
from mpeg7audio.cli.reporter import Reporter
from mpeg7audio.options import verbs

if TYPE_CHECKING:
    from mpeg7audio import Outcome, Rescaled


@click.command()
@inputs_argument
@flags(*with_output(verbs.RESCALE, required=True))
def command(inputs: tuple[str, ...], **options: Any) -> None:
    """Make descriptions smaller, without their audio.

    INPUT is a description or a folder of them. By default a series keeps its means, or the fields
    that it has if it is scaled already. Everything else in the document stays. Recognition and
    search need the envelope unscaled, so keep the originals, or index them first.

    \b
    Examples:
      mpeg7audio rescale interview.xml --scale 1s --fields min,max,mean -o small.xml
      mpeg7audio rescale descriptions/ --scale 10s -o summaries/
    """
    reporter = Reporter("rescaling", options, _show)
    copies = reporter.run(mpeg7audio.rescale, inputs)
    if [outcome.file for outcome in copies.outcomes] != [inputs[0]]:
        print_result(f"{len(copies)} rescaled, {reporter.failed} failed")
    reporter.exit()


def _show(outcome: "Outcome[Rescaled]") -> None:
    for correction in outcome.value.corrections if outcome.value else ():
        print_message(f"note: {outcome.file}: {correction}")
