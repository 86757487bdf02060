"""`mpeg7audio evaluate`"""

import os
from typing import Any

import click

import mpeg7audio
from mpeg7audio.cli.console import print_json, print_message, print_result
from mpeg7audio.cli.flags import flags, format_flag
from mpeg7audio.cli.reporter import Reporter
from mpeg7audio.options import recognizing


@click.command()
@click.argument("data")
@format_flag("json", meaning="json prints one line for each recipe.")
@flags(*recognizing.EVALUATE)
def command(data: str, form: str, **options: Any) -> None:
    """Measure how well a recipe recognizes sounds that it was not trained on.

    DATA is as for `train`. A table's `fold` or `split` column is followed. Otherwise each
    `group` or `speaker`, and each recording, stays within one fold. Labelled stretches are also
    scored as timelines.

    \b
    Examples:
      mpeg7audio evaluate sounds/ -o confusion.png
      mpeg7audio evaluate labels.csv --features mfcc --format json
      mpeg7audio evaluate labels.csv --compare -o comparison.png
    """
    from mpeg7audio.plots.comparison import comparison_lines
    from mpeg7audio.plots.confusion import confusion_lines

    if options["folds"] is None and os.path.isfile(table := os.path.join(data, "labels.csv")):
        print_message(f"note: the folds are random; name {table} to follow any that it gives")
    title, unit = ("comparing", "recipes") if options["compare"] else ("describing", "files")
    reporter = Reporter(title, options, unit=unit)
    result = reporter.run(mpeg7audio.evaluate, data)
    if options["compare"]:
        results, lines = result, comparison_lines(result)
        notes = [note for each in results for note in each.evaluation.notes]
    else:
        results, lines, notes = [result], confusion_lines(result), result.notes
    for note in dict.fromkeys(notes):
        print_message(f"note: {note}")
    if form == "json":
        for each in results:
            print_json(each.as_json())
    else:
        print_result("\n".join(lines))
