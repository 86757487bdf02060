"""`mpeg7audio describe`"""

import sys
from typing import Any

import click

from mpeg7audio.cli.options import fields_option, inputs_argument, jobs_option, scheduler_option
from mpeg7audio.description.kinds import DEFAULT_FAMILIES, FAMILIES


@click.command()
@inputs_argument
@click.option(
    "--output",
    "-o",
    metavar="PATH",
    help="For one file: a file name, or - for standard output. For more: a folder that mirrors "
    "them.  [default: NAME.EXT.xml in the current folder]",
)
@click.option(
    "--descriptors",
    "-d",
    multiple=True,
    metavar="NAME,...",
    help=f"Any of {', '.join(FAMILIES)}. `all` is every standard one, and `default` is "
    f"{','.join(DEFAULT_FAMILIES)}.",
)
@click.option("--hop", metavar="TIME", help="Time between frames.  [default: 10ms]")
@click.option(
    "--resolution",
    metavar="OCTAVES",
    help="Band width: 1/16, 1/8, 1/4, 1/2, 1, 2, 4 or 8.  [default: 1/4]",
)
@click.option("--lo-edge", type=float, metavar="HZ", help="Lowest band edge.  [default: 62.5]")
@click.option(
    "--hi-edge",
    type=float,
    metavar="HZ",
    help="Highest band edge, lowered to fit the sample rate.  [default: 16000]",
)
@click.option(
    "--basis", metavar="svd|pca|ica|nmf", help="How the basis is learned.  [default: svd]"
)
@click.option(
    "--dimensions",
    type=int,
    metavar="K",
    help="Basis functions, or cepstral coefficients.  [default: 8, or 13]",
)
@click.option("--filters", type=int, metavar="N", help="Filters of mfcc and nmfcc.  [default: 40]")
@click.option(
    "--corners",
    metavar="HZ,...",
    help="Corners of the filters of nmfcc.  [default: fitted to each recording]",
)
@click.option(
    "--signature-run", type=int, metavar="N", help="Frames in a signature's runs.  [default: 32]"
)
@click.option(
    "--signature-hi-edge", type=float, metavar="HZ", help="A signature's top.  [default: 4000]"
)
@click.option("--channels", metavar="N,...", help="Mix only these channels, counted from 1.")
@click.option("--track", type=int, metavar="N", help="Audio track of the file.  [default: 1]")
@click.option("--resample", type=int, metavar="HZ", help="Analyse at this sample rate.")
@click.option(
    "--scale",
    metavar="RATIO|TIME",
    help="Summarise series over a number of frames (100) or a time (1s).",
)
@fields_option
@click.option(
    "--model",
    metavar="MODEL.xml",
    help="Add the class, state path and state histogram under this model.",
)
@click.option(
    "--schema-version",
    metavar="2001|2004",
    help="Namespace to write.  [default: 2001, unless a descriptor needs 2004]",
)
@click.option("--checksum", is_flag=True, help="Record each media file's SHA-256.")
@click.option("--base-uri", metavar="URI", help="Put this before each locator.")
@click.option(
    "--relative-to-output",
    is_flag=True,
    help="Make locators lead from the description to its media, not from the input folder.",
)
@click.option("--gzip", is_flag=True, help="Write .xml.gz files.")
@click.option(
    "--force",
    is_flag=True,
    help="Redo current descriptions, and replace files that describe did not write.",
)
@click.option("--dry-run", "-n", is_flag=True, help="Show what would be done, and its size.")
@click.option(
    "--report",
    metavar="PATH",
    help="Write a JSON line for each input here, or to standard output for -.",
)
@jobs_option
@scheduler_option
def command(inputs: tuple[str, ...], descriptors: tuple[str, ...], **options: Any) -> None:
    """Describe recordings as MPEG-7 XML.

    INPUT is an audio or video file, or a folder of them. Every document is validated before it
    appears. Running the same command again does only what is missing, or stale because the source
    or the settings changed.

    \b
    Examples:
      mpeg7audio describe interview.wav
      mpeg7audio describe interview.wav -d all --scale 1s -o small.xml
      mpeg7audio describe archive/ -o descriptions/ --gzip --report report.jsonl
    """
    from mpeg7audio.cli.conversion_messages import Messages
    from mpeg7audio.verbs.convert import convert

    with Messages(quiet="-" in (options["output"], options["report"])) as messages:
        records = convert(inputs, descriptors=descriptors or None, watcher=messages, **options)
    messages.summarise(records, list(inputs))
    sys.exit(int(any(record.outcome == "failed" for record in records)))
