"""`mpeg7audio describe`"""

from typing import Any

import click

import mpeg7audio
from mpeg7audio.cli.flags import flags, inputs_argument
from mpeg7audio.cli.reporter import Reporter
from mpeg7audio.files import STANDARD_OUTPUT
from mpeg7audio.options import verbs


@click.command()
@inputs_argument
@flags(*verbs.CONVERT)
def command(inputs: tuple[str, ...], **options: Any) -> None:
    """Describe recordings as MPEG-7 XML.

    INPUT is an audio or video file, or a folder of them. Every document is validated before it
    appears. Running the same command again does only what is missing, or stale because the source
    or the settings changed.

    \b
    Examples:
      mpeg7audio describe interview.wav
      mpeg7audio describe interview.wav -d all --scale 1s -o small.xml
      mpeg7audio describe archive/ -o descriptions/ --gzip --report report.jsonl
      mpeg7audio describe archive/ -o descriptions/ --gzip --update -d loudness
    """
    from mpeg7audio.cli.conversion_messages import Messages

    messages = Messages(inputs, quiet=STANDARD_OUTPUT in (options["output"], options["report"]))
    reporter = Reporter("describing", options, messages.show, messages.unit)
    records = reporter.run(mpeg7audio.convert, inputs)
    messages.summarise(records)
    reporter.exit()
