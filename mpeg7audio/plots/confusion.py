"""An evaluation's confusion matrix, as text and as a picture."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from mpeg7audio.plots.tables import Row, Table, as_lines
from mpeg7audio.recognition.evaluation.results import Evaluation
from mpeg7audio.text import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# With more classes than this, a matrix of numbers cannot be read.
MAX_COUNTED = 25
LONGEST_LABEL = 28


def _headline(result: Evaluation) -> str:
    confusion = result.confusion
    counts = f"{confusion.trace()} of {confusion.sum()} clips"
    return f"Accuracy {result.accuracy:.1%}: {counts}, {result.protocol}"


def confusion_lines(result: Evaluation) -> Iterator[str]:
    """The accuracy, and then each class's recall and what its clips were taken for."""
    yield _headline(result)
    if len(folds := result.fold_accuracy) > 1:
        yield "By fold: " + ", ".join(f"{printable(n)} {share:.1%}" for n, share in folds.items())
    if score := result.timelines:
        yield (
            f"Timelines: {score.time_accuracy:.1%} of {score.seconds:.0f} s right; "
            f"event F1 {score.event_f1:.1%} (precision {score.event_precision:.1%}, "
            f"recall {score.event_recall:.1%} of {score.events} events)"
        )
    labels, recall = [printable(label) for label in result.labels], result.recall
    numbers = [str(number) for number in range(1, len(labels) + 1)]
    counted = len(labels) <= MAX_COUNTED
    rows = []
    for own, (label, counts) in enumerate(zip(result.labels, result.confusion, strict=True)):
        rivals = [each for each in np.argsort(-counts, kind="stable") if each != own][:3]
        mistakes = ", ".join(f"{labels[each]} ({counts[each]})" for each in rivals if counts[each])
        cells = [str(count or ".") for count in counts] if counted else [mistakes]
        share = f"{recall[label]:.1%}" if label in recall else "untested"
        rows.append(Row((numbers[own], labels[own], share, *cells)))
    yield ""
    heading = ("", "True class", "Recall", *(numbers if counted else ["Most often taken for"]))
    yield from as_lines(Table("", heading, rows))


def save_picture(figure: "Figure", stream: BinaryIO, format: str) -> None:
    """Write a figure as `png` or `svg`."""
    metadata = {"Date": None} if format == "svg" else None
    figure.savefig(stream, format=format, bbox_inches="tight", metadata=metadata)


def save_confusion(result: Evaluation, stream: BinaryIO, format: str) -> None:
    """Draw true classes as rows, coloured by the share of each that got each label."""
    from matplotlib.figure import Figure

    from mpeg7audio.plots.figure import DOTS_PER_INCH, plot_style

    counts = result.confusion
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    names = [printable(label) for label in result.labels]
    names = [n if len(n) <= LONGEST_LABEL else f"{n[: LONGEST_LABEL - 1]}…" for n in names]
    counted = len(names) <= MAX_COUNTED
    side = min(max(len(names) * (0.42 if counted else 0.16), 3.5), 40)
    with plot_style():
        figure = Figure((side, side), DOTS_PER_INCH)
        axes = figure.add_axes((0, 0, 1, 1))
        image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=100)
        bar = figure.add_axes((1 + 0.15 / side, 0, 0.15 / side, 1))
        figure.colorbar(image, bar, label="Share of the true class (%)")
        axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(names)), names)
        axes.set(xlabel="Predicted class", ylabel="True class", title=_headline(result))
        for row, column in np.argwhere(counts) if counted else ():
            colour = "white" if shares[row, column] > 55 else "black"
            axes.text(column, row, counts[row, column], ha="center", va="center", color=colour)
        save_picture(figure, stream, format)
