"""`mpeg7audio segment`"""

from typing import Any

import click

import mpeg7audio
from mpeg7audio.cli.flags import flags, inputs_argument, with_output
from mpeg7audio.cli.reporter import Reporter
from mpeg7audio.files import STANDARD_OUTPUT
from mpeg7audio.options import recognizing


@click.command()
@click.argument("model_path", metavar="MODEL")
@inputs_argument
@flags(*with_output(recognizing.SEGMENT, default_note="standard output"))
def command(model_path: str, inputs: tuple[str, ...], **options: Any) -> None:
    """Label a recording or a sound track over time.

    MODEL is a file that `train` wrote, or the built-in `speech-music`.

    INPUT is an audio or video file, a description, or a folder of them. The output is MPEG-7
    segments, JSON or Audacity labels.

    \b
    Examples:
      mpeg7audio segment speech-music film.mp4 -o timeline.xml
      mpeg7audio segment model.xml field.wav -o audacity.txt --silence -60
    """
    if options["output"] is None:
        options["output"] = STANDARD_OUTPUT
    reporter = Reporter("labelling", options)
    reporter.run(mpeg7audio.segment, model_path, inputs)
    reporter.exit()
