"""`mpeg7audio rescale`"""

import sys
from functools import partial

import click

from mpeg7audio.cli.console import print_error, print_message, print_result, with_progress
from mpeg7audio.cli.options import fields_option, inputs_argument, jobs_option


@click.command()
@inputs_argument
@click.option(
    "--output",
    "-o",
    required=True,
    metavar="PATH",
    help="For one file: a file name, or - for standard output. For more: a folder.",
)
@click.option(
    "--scale",
    required=True,
    metavar="RATIO|TIME",
    help="What one element summarises: a number of original frames (100) or a time (1s).",
)
@fields_option
@click.option("--force", is_flag=True, help="Replace outputs that exist with other content.")
@jobs_option
def command(
    inputs: tuple[str, ...],
    output: str,
    scale: str,
    fields: str | None,
    force: bool,
    jobs: int | None,
) -> None:
    """Make descriptions smaller, without their audio.

    INPUT is a description or a folder of them. By default a series keeps its means, or the fields
    that it has if it is scaled already. Signatures are kept whole, so search still works.

    \b
    Examples:
      mpeg7audio rescale interview.xml --scale 1s --fields min,max,mean -o small.xml
      mpeg7audio rescale descriptions/ --scale 10s -o summaries/
    """
    from mpeg7audio.batch.run import run
    from mpeg7audio.description.scale import Scale
    from mpeg7audio.verbs.copies import plan
    from mpeg7audio.verbs.rescale import rescale_copy

    checked = Scale.checked(scale, fields)
    copies, sources = plan(inputs, output)
    work = partial(rescale_copy, copies=copies, scale=checked, force=force)
    failed = 0
    for outcome in with_progress(run(work, sources, jobs=jobs), len(sources), "rescaling"):
        if outcome.error:
            print_error(outcome.error)
            failed += 1
        for correction in outcome.value or ():
            print_message(f"note: {outcome.item.path}: {correction}")
    if copies.mirrored:
        print_result(f"{len(sources) - failed} rescaled, {failed} failed")
    sys.exit(int(failed > 0))
