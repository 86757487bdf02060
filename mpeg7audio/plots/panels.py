"""A plot as data. `figure` paints it with matplotlib, `markup` as HTML, and `page` by script."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.plots.axes import Axis, number_axis
from mpeg7audio.plots.thinning import Grid

LINE_COLOUR = "#2b80c6"
SILENCE_COLOUR = "#c9ccd1"
UNLISTED_COLOUR = "#e6d3d3"
# Light enough for black text.
LABEL_COLOURS = (
    *("#8ec1ea", "#f7b267", "#8fd694", "#f49a9a", "#c3a6ec", "#f2e06b"),
    *("#7fdcd3", "#f3a9d8", "#c7a688", "#bfd45f", "#9fa8f5", "#ffd9bf"),
)
# Strong enough to show as a hairline.
FAULT_COLOURS = {
    "click": "#f0484d",
    "clip": "#f78c00",
    "drop-out": "#d65cd6",
    "sample hold": "#12a594",
}
OTHER_FAULT_COLOUR = "#7d8cff"

# Colours to interpolate between. Lightness rises steadily, so the first also reads in grey.
RISING = ((6, 6, 26), (62, 20, 110), (150, 42, 122), (228, 84, 86), (252, 164, 84), (253, 248, 190))
SIGNED = ((24, 66, 140), (108, 166, 212), (246, 246, 244), (236, 140, 104), (160, 24, 40))

# Level 255 of an image stands for no value, and is transparent.
LEVELS = 255

# With fewer columns than this, a curve is drawn as the steps that it really is.
STEPPED_COLUMNS = 100

Palette = tuple[tuple[int, int, int], ...]


class Image(NamedTuple):
    """Cells that fill the panel's height, bottom row first, between two places on its x axis."""

    values: Array
    left: float
    right: float
    scale: Axis
    palette: Palette = RISING
    # For z-scores, the mean and the standard deviation of each row.
    standards: tuple[Array, Array] | None = None

    @property
    def levels(self) -> Array:
        """Each cell's index in `colours`."""
        shares = np.clip((self.values - self.scale.low) / (self.scale.high - self.scale.low), 0, 1)
        return np.nan_to_num(np.rint(shares * (LEVELS - 1)), nan=LEVELS).astype(np.uint8)

    @property
    def colours(self) -> Array:
        """256 rows of red, green, blue and opacity."""
        stops = np.linspace(0, LEVELS - 1, len(self.palette))
        table = np.zeros((LEVELS + 1, 4), np.uint8)
        for channel, anchors in enumerate(zip(*self.palette, strict=True)):
            table[:LEVELS, channel] = np.interp(np.arange(LEVELS), stops, anchors)
        table[:LEVELS, 3] = 255
        return table


class Curve(NamedTuple):
    """A line, a shaded range, or both, with a value for each column. NaN leaves a gap."""

    line: Array | None = None
    shade: tuple[Array, Array] | None = None
    # The line counts states, so nothing lies between two of its values.
    discrete: bool = False

    def points(self, edges: Array) -> tuple[Array, "Curve"]:
        """Places on the x axis and the curve at them: columns' middles, or both ends of steps."""
        drawn = [each for each in (self.line, *(self.shade or ())) if each is not None]
        if len(edges) > STEPPED_COLUMNS and not self.discrete and not np.isnan(drawn).any():
            return (edges[:-1] + edges[1:]) / 2, self
        line = None if self.line is None else self.line.repeat(2)
        shade = self.shade and (self.shade[0].repeat(2), self.shade[1].repeat(2))
        return edges.repeat(2)[1:-1], Curve(line, shade)


class Box(NamedTuple):
    """A bar, or a segment with its label."""

    left: float
    right: float
    bottom: float
    top: float
    colour: str = LINE_COLOUR
    text: str = ""


@dataclass(frozen=True)
class Panel:
    """One plot. All `timed` panels of a description share their x axis."""

    title: str
    x: Axis
    y: Axis
    image: Image | None = None
    curve: Curve | None = None
    boxes: tuple[Box, ...] = ()
    # Texts and their colours.
    legend: tuple[tuple[str, str], ...] = ()
    timed: bool = False
    # The columns of a curve, or of an image over time.
    grid: Grid | None = None
    # As a share of an image's.
    height: float = 1.0

    def curve_points(self) -> tuple[Array, Curve]:
        """The points of its curve, which it must have."""
        assert self.curve is not None
        assert self.grid is not None
        return self.curve.points(self.grid.edges)


def extent(*arrays: Array) -> tuple[float, float]:
    """The least and greatest finite value, or zeros if there is none."""
    finite = np.concatenate([values[np.isfinite(values)] for values in arrays])
    return (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)


def signed_scale(label: str, values: Array) -> Axis:
    """A colour scale with zero in the middle."""
    size = max(map(abs, extent(values)))
    return number_axis(label, -size, size)
