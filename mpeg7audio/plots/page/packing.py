"""Panels over time as the data that `scripts/columns.js` unpacks.

Numbers become levels between a least and a greatest value, and the top level stands for no value.
Each row holds the differences between its levels, which compress better than the levels do.
"""

import base64
import re
import zlib
from typing import Any

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.plots.axes import FREQUENCY, Axis
from mpeg7audio.plots.panels import Curve, Image, Panel, extent
from mpeg7audio.plots.series_panels import AMPLITUDE_LABEL, POWER_LABEL

NO_CURVE_LEVEL = 65535
# Level 6 makes a page 3% smaller, and takes twice as long.
COMPRESSION = 3

_NAME_AND_UNIT = re.compile(r"(.*?)(?: \((.*)\))?", re.DOTALL)


def plot_data(panel: Panel) -> dict[str, Any]:
    """All that the page needs to draw a panel and to read values off it."""
    assert panel.grid is not None
    plot = {
        "title": panel.title,
        "y": _axis(panel.y),
        "start": panel.grid.frames.start,
        "frame": panel.grid.frames.length,
        "widths": _compressed(np.diff(panel.grid.bounds).astype("<f4")),
    }
    if panel.image:
        return plot | _image(panel.image, panel.y)
    assert panel.curve is not None
    return plot | _curve(panel.curve, panel.y)


def _axis(axis: Axis) -> dict[str, Any]:
    match = _NAME_AND_UNIT.fullmatch(axis.label)
    assert match is not None
    return {
        "label": axis.label,
        "name": match[1],
        "unit": match[2] or "",
        "low": float(axis.low),
        "high": float(axis.high),
        "ticks": [(float(at), text) for at, text in axis.ticks],
        "isPower": axis.label == POWER_LABEL,
        "isOctaves": axis.label == FREQUENCY,
        "isAmplitude": axis.label == AMPLITUDE_LABEL,
    }


def _image(image: Image, y: Axis) -> dict[str, Any]:
    return {
        "kind": "image",
        "rows": y.cells,
        "scale": _axis(image.scale),
        "colours": image.colours.ravel().tolist(),
        "standards": image.standards and [each.tolist() for each in image.standards],
        "levels": _packed(image.levels),
    }


def _curve(curve: Curve, y: Axis) -> dict[str, Any]:
    """One row for a line alone. Otherwise three: the line, and the two sides of the shade."""
    line = curve.shade[0] if curve.line is None and curve.shade else curve.line
    values = np.array([line, *(curve.shade or ())], float)
    low, high = extent(values)
    shares = (values - low) / (high - low or 1)
    levels = np.where(np.isfinite(shares), np.rint(shares * (NO_CURVE_LEVEL - 1)), NO_CURVE_LEVEL)
    levels = levels.astype("<u2")
    # Wherever a column is one frame, its shade lies on its line, and this leaves zeros.
    levels[1:] -= levels[0]
    return {
        "kind": "curve",
        "hasLine": curve.line is not None,
        "isDiscrete": curve.discrete,
        "scale": _axis(Axis(y.label, low, high)),
        "levels": _packed(levels),
    }


def _packed(levels: Array) -> str:
    """Rows of levels as differences that wrap around: all the low bytes, then any high ones."""
    differences = np.array(levels, order="C")
    differences[:, 1:] -= levels[:, :-1]
    return _compressed(differences.reshape(-1, 1).view(np.uint8).T)


def _compressed(numbers: Array) -> str:
    return base64.b64encode(zlib.compress(numbers.tobytes(), COMPRESSION)).decode()
