"""A comparison of recipes, as a table and as a picture."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import BinaryIO

from mpeg7audio.plots.confusion import save_picture
from mpeg7audio.plots.tables import Row, Table, as_lines
from mpeg7audio.recognition.evaluation.comparison import DIMENSIONS, Compared

# Darker is more dimensions. A recipe that is tried once has a colour and a mark of its own.
_MARKS = dict(zip(DIMENSIONS, (("#86b6ef", "o"), ("#2a78d6", "s"), ("#0d366b", "^")), strict=True))
_OWN_MARK = "#d95926", "D"
ROW_INCHES = 0.42


def _headline(results: Sequence[Compared]) -> str:
    first = results[0].evaluation
    return f"{len(first.predictions)} clips of {len(first.labels)} classes, {first.protocol}"


def _rows(results: Sequence[Compared]) -> list[tuple[tuple[str, str], list[Compared]]]:
    """The results for each recipe and kind of features."""
    grouped = groupby(results, lambda each: (each.recipe.name, each.name))
    return [(key, list(group)) for key, group in grouped]


def _tabled(result: Compared) -> int | None:
    """The column of the paper's table that a result belongs in, if any."""
    return result.recipe.dimensions if result.recipe.dimensions in DIMENSIONS else None


def _accuracy(result: Compared | None) -> str:
    if result is None:
        return ""
    low, high = result.evaluation.interval
    return f"{100 * result.evaluation.accuracy:5.1f} ({100 * low:.1f}-{100 * high:.1f})"


def comparison_lines(results: Sequence[Compared]) -> Iterator[str]:
    """Features against dimensions, and then the recipes that are tried once."""
    yield _headline(results)
    yield "Accuracy in percent (95% interval). Train: CPU seconds a fold. Score: CPU ms a clip."
    tabled, single = [], []
    for key, group in _rows(results):
        training = sum(each.evaluation.training_seconds for each in group) / len(group)
        scoring = sum(each.evaluation.scoring_seconds for each in group) / len(group)
        times = f"{training:5.1f}", f"{1000 * scoring:5.1f}"
        by_size = {_tabled(each): each for each in group}
        if None in by_size:
            single.append(Row((*key, _accuracy(group[0]), *times)))
        else:
            tabled.append(Row((*key, *(_accuracy(by_size.get(n)) for n in DIMENSIONS), *times)))
    for columns, rows in (
        ([f"{n} dimensions" for n in DIMENSIONS], tabled),
        (["Accuracy"], single),
    ):
        yield ""
        yield from as_lines(Table("", ("Recipe", "Features", *columns, "Train", "Score"), rows))


def save_comparison(results: Sequence[Compared], stream: BinaryIO, format: str) -> None:
    """Draw a row for each kind of features: its accuracy with the interval, and its times."""
    from matplotlib.figure import Figure

    from mpeg7audio.plots.figure import DOTS_PER_INCH, plot_style

    rows = _rows(results)
    with plot_style():
        figure = Figure((10, 1.4 + ROW_INCHES * len(rows)), DOTS_PER_INCH, layout="constrained")
        accuracy, training, scoring = panels = figure.subplots(
            1, 3, sharey=True, width_ratios=(3, 1, 1)
        )
        legend = {}
        for row, (_, group) in enumerate(rows):
            for each in group:
                size, result = _tabled(each), each.evaluation
                colour, mark = _MARKS[size] if size else _OWN_MARK
                height = row + (0.26 * (DIMENSIONS.index(size) - 1) if size else 0)
                style = {"color": colour, "marker": mark, "markersize": 4.5, "linestyle": ""}
                accuracy.hlines(height, *(100 * end for end in result.interval), color=colour)
                name = f"{size} dimensions" if size else "The recipe's own dimensions"
                (legend[name],) = accuracy.plot(100 * result.accuracy, height, **style)
                training.plot(result.training_seconds, height, **style)
                scoring.plot(1000 * result.scoring_seconds, height, **style)
        accuracy.set_yticks(range(len(rows)), [": ".join(key) for key, _ in rows])
        accuracy.set(xlabel="Accuracy and its 95% interval (%)", ylim=(len(rows) - 0.5, -0.5))
        training.set(xlabel="Training (CPU s a fold)", xlim=(0, None))
        scoring.set(xlabel="Scoring (CPU ms a clip)", xlim=(0, None))
        for axes in panels:
            axes.grid(axis="x", color="0.88")
            axes.tick_params(axis="y", length=0)
            for row in range(0, len(rows), 2):
                axes.axhspan(row - 0.5, row + 0.5, color="0.96", linewidth=0, zorder=0)
        figure.suptitle(_headline(results))
        figure.legend(legend.values(), legend, loc="outside lower center", ncols=4, frameon=False)
        save_picture(figure, stream, format)
