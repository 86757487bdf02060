"""Panels painted by matplotlib, as PNG or SVG."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from typing import Any, BinaryIO

from mpeg7audio.errors import import_extra
from mpeg7audio.numerics import SharedSetting, ignoring_warnings
from mpeg7audio.plots.axes import Axis
from mpeg7audio.plots.panels import LEVELS, LINE_COLOUR, Box, Image, Panel
from mpeg7audio.plots.tables import Table, as_lines

import_extra("matplotlib", "plot")

DOTS_PER_INCH = 150

# In inches. A fixed layout keeps time axes in line, and takes a third of the time of a solved one.
WIDTH, LEFT, RIGHT = 10.0, 1.0, 0.9
PLOT_HEIGHT, ABOVE, BELOW = 1.6, 0.3, 0.46
HEADING, TEXT_LINE, CHARACTER, TITLE_CHARACTER = 0.35, 0.18, 0.072, 0.08
# An outline would hide a narrower box.
NARROWEST_OUTLINED = 0.06

# One for each pixel, so that none is dropped.
COLUMNS = int((WIDTH - LEFT - RIGHT) * DOTS_PER_INCH)

_STYLE = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.edgecolor": "#888888",
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    # Dollar signs and backslashes in a title are text.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "mpeg7audio",
}


def _own_style() -> AbstractContextManager[None]:
    from matplotlib.style import context

    return context(["default", _STYLE])


_RC_PARAMS = SharedSetting(_own_style)


@contextmanager
def plot_style() -> Iterator[None]:
    """The look of every figure, whatever the user's own matplotlib settings."""
    with ignoring_warnings("Glyph .* missing|Matplotlib currently does not support"), _RC_PARAMS:
        yield


def save_figure(
    heading: str, panels: Sequence[Panel], values: Table, stream: BinaryIO, format: str
) -> None:
    """Timed panels one under another, the others side by side, and single values as text."""
    from matplotlib.figure import Figure

    untimed = [panel for panel in panels if not panel.timed]
    rows = [[panel] for panel in panels if panel.timed]
    across = 2 if len(untimed) % 3 else 3
    rows += [untimed[first : first + across] for first in range(0, len(untimed), across)]
    lines = list(as_lines(values.abridged())) if values.rows else []
    rows = [_with_wrapped_titles(row, 1 if row[0].timed else across) for row in rows]
    heights = [
        _title_height(row) + PLOT_HEIGHT * row[0].height + BELOW + _legend_height(row[0])
        for row in rows
    ]
    height = HEADING + sum(heights)
    if lines:
        height += ABOVE + TEXT_LINE * (len(lines) + 1)
    with plot_style():
        figure = Figure((WIDTH, height), DOTS_PER_INCH)
        inches: dict[str, Any] = {"transform": figure.dpi_scale_trans, "va": "top"}
        figure.text(LEFT, height - 0.1, heading, size=12, weight="bold", **inches)
        top = height - HEADING
        for row, row_height in zip(rows, heights, strict=True):
            slot = WIDTH / (1 if row[0].timed else across)
            for index, panel in enumerate(row):
                tall = PLOT_HEIGHT * panel.height
                bottom = top - _title_height(row) - tall
                place = (index * slot + LEFT, bottom, slot - LEFT - RIGHT, tall)
                _paint(figure, panel, place)
            top -= row_height
        if lines:
            figure.text(LEFT, top - 0.1, values.title, size=10, **inches)
            figure.text(
                LEFT, top - ABOVE, "\n".join(lines), family="monospace", linespacing=1.4, **inches
            )
        figure.savefig(stream, format=format, metadata={"Date": None} if format == "svg" else None)


def _with_wrapped_titles(row: list[Panel], across: int) -> list[Panel]:
    letters = int((WIDTH / across - LEFT) / TITLE_CHARACTER)
    return [replace(panel, title=textwrap.fill(panel.title, letters)) for panel in row]


def _title_height(row: list[Panel]) -> float:
    return ABOVE + TEXT_LINE * max(panel.title.count("\n") for panel in row)


def _legend_columns(panel: Panel) -> int:
    longest = max(len(text) for text, _ in panel.legend)
    return int((WIDTH - LEFT - RIGHT) / (0.45 + CHARACTER * longest))


def _legend_height(panel: Panel) -> float:
    if not panel.legend:
        return 0
    return TEXT_LINE * math.ceil(len(panel.legend) / _legend_columns(panel)) + 0.05


def _axes(figure: Any, left: float, bottom: float, width: float, height: float) -> Any:
    across, up = figure.get_size_inches()
    return figure.add_axes((left / across, bottom / up, width / across, height / up))


def _mark(target: Any, axis: Axis) -> None:
    target.set_ticks([tick.at for tick in axis.ticks], [tick.text for tick in axis.ticks])
    target.set_label_text(axis.label)


def _paint(figure: Any, panel: Panel, place: tuple[float, float, float, float]) -> None:
    left, bottom, width, height = place
    axes = _axes(figure, *place)
    if panel.image:
        _image(axes, panel.image, panel.y, _axes(figure, left + width + 0.08, bottom, 0.1, height))
    elif not panel.legend:
        axes.grid(color="#e8e8e8", linewidth=0.6, axis="y")
    if panel.curve:
        x, curve = panel.curve_points()
        if curve.shade:
            opacity = 1 if curve.line is None else 0.3
            axes.fill_between(x, *curve.shade, color=LINE_COLOUR, alpha=opacity, lw=0.4)
        if curve.line is not None:
            axes.plot(x, curve.line, color=LINE_COLOUR, linewidth=1)
    if panel.boxes:
        _boxes(axes, panel, width)
    if panel.legend:
        _legend(axes, panel, height)
    _mark(axes.xaxis, panel.x)
    _mark(axes.yaxis, panel.y)
    axes.set(xlim=(panel.x.low, panel.x.high), ylim=(panel.y.low, panel.y.high))
    axes.set_title(panel.title, y=1, pad=4)


def _image(axes: Any, image: Image, y: Axis, bar: Any) -> None:
    colours, scale = image.colours, image.scale
    style = {"origin": "lower", "aspect": "auto", "interpolation": "none"}
    axes.imshow(colours[image.levels], extent=(image.left, image.right, y.low, y.high), **style)
    bar.imshow(colours[:LEVELS, None], extent=(0, 1, scale.low, scale.high), **style)
    bar.set_xticks([])
    bar.yaxis.tick_right()
    bar.yaxis.set_label_position("right")
    _mark(bar.yaxis, scale)


def _boxes(axes: Any, panel: Panel, width: float) -> None:
    from matplotlib.collections import PolyCollection

    def corners(box: Box) -> list[tuple[float, float]]:
        right = max(box.right, box.left + (panel.x.high - panel.x.low) / COLUMNS)
        return [(box.left, box.bottom), (right, box.bottom), (right, box.top), (box.left, box.top)]

    inches = [width * (box.right - box.left) / (panel.x.high - panel.x.low) for box in panel.boxes]
    shapes = PolyCollection(
        [corners(box) for box in panel.boxes],
        facecolors=[box.colour for box in panel.boxes],
        edgecolors="white",
        linewidths=[0.6 if each > NARROWEST_OUTLINED else 0 for each in inches],
    )
    axes.add_collection(shapes)
    for box, room in zip(panel.boxes, inches, strict=True):
        fitting = int(room / CHARACTER) - 1
        if box.text and fitting >= min(len(box.text), 6):
            text = box.text if len(box.text) <= fitting else f"{box.text[: fitting - 1]}…"
            middle = (box.left + box.right) / 2, (box.bottom + box.top) / 2
            axes.text(*middle, text, ha="center", va="center", clip_on=True)


def _legend(axes: Any, panel: Panel, height: float) -> None:
    from matplotlib.patches import Patch

    axes.legend(
        [Patch(color=colour) for _, colour in panel.legend],
        [text for text, _ in panel.legend],
        ncols=_legend_columns(panel),
        loc="upper left",
        bbox_to_anchor=(0, -BELOW / height),
        borderaxespad=0,
        borderpad=0,
        handlelength=1,
        handletextpad=0.4,
        columnspacing=1.4,
        frameon=False,
    )
