"""`mpeg7audio evaluate`"""

import os
from typing import Any

import click

from mpeg7audio.cli.console import ProgressBar, print_json, print_message, print_result
from mpeg7audio.cli.options import format_option, jobs_option
from mpeg7audio.cli.training_options import training_options


@click.command()
@training_options
@click.option(
    "--folds",
    type=int,
    metavar="N",
    help="Stratified cross-validation.  [default: the table's folds or split, or else 5]",
)
@click.option(
    "--classifier",
    metavar="hmm|svm-cascade",
    help="svm-cascade is autocorrelation and cepstra into radial SVMs.  [default: hmm]",
)
@click.option(
    "--compare", is_flag=True, help="Try every kind of features and every recipe on the same folds."
)
@format_option("json", meaning="json prints one line for each recipe.")
@click.option(
    "--output",
    "-o",
    "--plot",
    metavar="PATH",
    help="Draw the confusion matrix or the comparison, as .png or .svg.",
)
@jobs_option
def command(
    data: str,
    folds: int | None,
    compare: bool,
    form: str,
    output: str | None,
    jobs: int | None,
    **options: Any,
) -> None:
    """Measure how well a recipe recognizes sounds that it was not trained on.

    DATA is as for `train`. A table's `fold` or `split` column is followed. Give one if clips come
    from the same recordings or speakers, since random folds then flatter the result.

    \b
    Examples:
      mpeg7audio evaluate sounds/ -o confusion.png
      mpeg7audio evaluate labels.csv --features mfcc --format json
      mpeg7audio evaluate labels.csv --compare -o comparison.png
    """
    from mpeg7audio.batch.outputs import check_folder
    from mpeg7audio.plots.confusion import confusion_lines, picture_format, save_confusion
    from mpeg7audio.recognition.evaluation.trials import evaluate

    if output:
        picture_format(output)
        check_folder(output)
    if folds is None and os.path.isfile(table := os.path.join(data, "labels.csv")):
        print_message(f"note: the folds are random; name {table} to follow any that it gives")
    if compare:
        _compare(data, form, output, folds=folds, jobs=jobs, **options)
        return
    with ProgressBar("describing") as bar:
        result = evaluate(data, folds=folds, jobs=jobs, progress=bar.update, **options)
    for note in result.notes:
        print_message(f"note: {note}")
    if form == "json":
        print_json(result.as_json())
    else:
        for line in confusion_lines(result):
            print_result(line)
    if output:
        save_confusion(result, output)


def _compare(data: str, form: str, output: str | None, **options: Any) -> None:
    from mpeg7audio.plots.comparison import comparison_lines, save_comparison
    from mpeg7audio.recognition.evaluation.trials import evaluate

    with ProgressBar("comparing", "recipes") as bar:
        results = evaluate(data, compare=True, progress=bar.update, **options)
    for note in dict.fromkeys(note for each in results for note in each.evaluation.notes):
        print_message(f"note: {note}")
    if form == "json":
        for each in results:
            print_json(each.as_json())
    else:
        for line in comparison_lines(results):
            print_result(line)
    if output:
        save_comparison(results, output)
