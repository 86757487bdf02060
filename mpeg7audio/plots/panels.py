"""A plot as data. `figure` paints panels with matplotlib, and `markup` paints them as HTML."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.plots.axes import Axis, number_axis
from mpeg7audio.text import printable

LINE_COLOUR = "#2b80c6"
SILENCE_COLOUR = "#c9ccd1"
# Light enough for black text.
LABEL_COLOURS = (
    *("#8ec1ea", "#f7b267", "#8fd694", "#f49a9a", "#c3a6ec", "#f2e06b"),
    *("#7fdcd3", "#f3a9d8", "#c7a688", "#bfd45f", "#9fa8f5", "#ffd9bf"),
)
# Strong enough to show as a hairline.
FAULT_COLOURS = ("#f0484d", "#f78c00", "#d65cd6", "#12a594", "#7d8cff", "#b08a00")

# Colours to interpolate between. Lightness rises steadily, so the first also reads in grey.
RISING = ((6, 6, 26), (62, 20, 110), (150, 42, 122), (228, 84, 86), (252, 164, 84), (253, 248, 190))
SIGNED = ((24, 66, 140), (108, 166, 212), (246, 246, 244), (236, 140, 104), (160, 24, 40))

# Level 255 of an image stands for no value, and is transparent.
LEVELS = 255

Palette = tuple[tuple[int, int, int], ...]


class Image(NamedTuple):
    """Cells that fill the panel's height, bottom row first, between two places on its x axis."""

    values: Array
    left: float
    right: float
    scale: Axis
    palette: Palette = RISING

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
    """A line, a shaded range, or both. NaN leaves a gap."""

    x: Array
    line: Array | None = None
    shade: tuple[Array, Array] | None = None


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
    # As a share of an image's.
    height: float = 1.0


def extent(*arrays: Array) -> tuple[float, float]:
    """The least and greatest finite value, or zeros if there is none."""
    finite = np.concatenate([values[np.isfinite(values)] for values in arrays])
    return (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)


def signed_scale(label: str, values: Array) -> Axis:
    """A colour scale with zero in the middle."""
    size = max(map(abs, extent(values)))
    return number_axis(label, -size, size)


def shortened(text: str, length: int) -> str:
    """Users' text on one line of at most `length` characters."""
    line = printable(" ".join(text[: 4 * length].split()))
    return line if len(line) <= length else f"{line[: length - 1]}…"


def title(key: str) -> str:
    """A descriptor's key as a heading."""
    words = key.replace("_", " ").replace("#", " #")
    return words.upper() if "mfcc" in key else words.capitalize()
