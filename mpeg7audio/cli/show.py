"""`mpeg7audio show`"""

from typing import Any

import click

from mpeg7audio.cli.console import print_result
from mpeg7audio.cli.export import selection_option
from mpeg7audio.cli.options import jobs_option
from mpeg7audio.text import printable


@click.command()
@click.argument("file")
@click.option(
    "--output",
    "-o",
    metavar="PATH",
    help="An .html page, or a .png or .svg figure.  [default: a summary in the terminal]",
)
@selection_option
@click.option(
    "--audio",
    metavar="FILE",
    help="The recording that the page's player links to.  [default: FILE itself, or the file "
    "that it describes, if that is found from its folder]",
)
@jobs_option
def command(file: str, output: str | None, **options: Any) -> None:
    """Summarise or plot a description, or make a page of it.

    FILE is a description, a model or a recording. The page is one offline file with plots,
    segments, metadata, validation findings and a player.

    \b
    Examples:
      mpeg7audio show interview.wav.xml
      mpeg7audio show interview.wav -d waveform,envelope,fundamental -o interview.png
      mpeg7audio show interview.wav.xml --audio archive/interview.wav -o interview.html
    """
    from mpeg7audio.verbs.show import show

    text = show(file, output, **options)
    print_result(text if output is None else printable(output))
