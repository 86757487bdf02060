"""`mpeg7audio classify`"""

from typing import TYPE_CHECKING, Any

import click

import mpeg7audio
from mpeg7audio.cli.console import print_json, print_result
from mpeg7audio.cli.flags import flags, format_flag, inputs_argument
from mpeg7audio.cli.reporter import Reporter
from mpeg7audio.options import recognizing
from mpeg7audio.text import csv_cell, printable

if TYPE_CHECKING:
    from mpeg7audio import Classification, Outcome


@click.command()
@click.argument("model_path", metavar="MODEL")
@inputs_argument
@format_flag("json", "csv", meaning="json and csv also give every class's score.")
@flags(*recognizing.CLASSIFY)
def command(model_path: str, inputs: tuple[str, ...], form: str, **options: Any) -> None:
    """Recognize sounds with a model.

    MODEL is a file that `train` wrote, or the built-in `speech-music`.

    INPUT is a recording, a description, or a folder of them. Each gets a line with its best class,
    and the chance that this is right.

    \b
    Examples:
      mpeg7audio classify model.xml bark.wav
      mpeg7audio classify model.xml archive/ --format csv > classes.csv
    """
    model = mpeg7audio.load_model(model_path)
    if form == "csv":
        scores = (csv_cell(printable(f"score {label}")) for label in model.labels)
        print_result(",".join(["file", "label", "confidence", *scores]))

    def show(outcome: "Outcome[Classification]") -> None:
        if form == "json":
            print_json(_record(outcome))
        elif outcome.value and form == "csv":
            print_result(_row(outcome.file, outcome.value, model.labels))
        elif outcome.value:
            print_result(_line(outcome.file, outcome.value))

    reporter = Reporter("classifying", options, show)
    reporter.run(mpeg7audio.classify, model, inputs)
    reporter.exit()


def _record(outcome: "Outcome[Classification]") -> dict[str, object]:
    file, result = outcome.file, outcome.value
    if result is None:
        return {
            "file": file,
            "label": None,
            "confidence": None,
            "scores": {},
            "error": outcome.cause,
        }
    return {
        "file": file,
        "label": result.label,
        "confidence": result.confidence,
        "scores": result.scores,
    }


def _line(file: str, result: "Classification") -> str:
    line = printable(f"{file}: {result.label}")
    return line if result.confidence is None else f"{line} ({result.confidence:.0%})"


def _row(file: str, result: "Classification", labels: tuple[str, ...]) -> str:
    names = (csv_cell(printable(name)) for name in (file, result.label))
    confidence = "" if result.confidence is None else str(result.confidence)
    return ",".join([*names, confidence, *(str(result.scores[label]) for label in labels)])
