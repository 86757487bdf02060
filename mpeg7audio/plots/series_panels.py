"""The plots of a descriptor, chosen by its shape, unit and bands in the table of kinds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.kinds import UNIT_RANGE
from mpeg7audio.description.series import Series
from mpeg7audio.plots.axes import Axis, band_axis, counting_axis, number_axis, octave_axis
from mpeg7audio.plots.lanes import track_name
from mpeg7audio.plots.panels import SIGNED, Box, Curve, Image, Panel, extent, signed_scale
from mpeg7audio.plots.thinning import Frames, Grid, Thinned
from mpeg7audio.plots.wording import capitalised, title

DYNAMIC_RANGE = 80
POWER_LABEL, AMPLITUDE_LABEL = "Power (dB)", "Amplitude"
CURVE_HEIGHT = 0.6
LISTED_VALUES, MOST_BARS = 8, 1000
Z_SCALE = number_axis("z-score in its row", -3, 3)

# A pitch that is less sure than this is mostly noise, and would hide the rest.
LEAST_WEIGHT = {"fundamental": 0.5}

_SINGLE_FIELDS = ("raw", "mean", "first", "last", "random")


def decibels(power: Array) -> Array:
    """Power in dB, cut off at DYNAMIC_RANGE under its peak. NaN stays NaN."""
    floor = max(extent(power)[1] * 10 ** (-DYNAMIC_RANGE / 10), 1e-20)
    levels: Array = 10 * np.log10(np.maximum(power, floor))
    return levels


def component_axis(descriptor: str, count: int, first: int = 0) -> Axis:
    """For a vector's numbers from the one at index `first`. Cepstra have no coefficient 0."""
    if descriptor in ("mfcc", "nmfcc"):
        return counting_axis("Coefficient", count, first + 1)
    return counting_axis("Component", count, first)


@dataclass(frozen=True)
class SeriesGroup:
    """The series of one descriptor in all the segments that hold it in the same layout."""

    key: str
    parts: Sequence[Series]
    time: Axis
    # The audio track that they describe, as `lanes.Part` numbers it.
    track: int = 0

    @property
    def series(self) -> Series:
        """The first, which stands for all."""
        return self.parts[0]

    @property
    def frames(self) -> Frames:
        """The finest steps that it has."""
        return Frames.of(self.parts)

    def panels(self, grid: Grid) -> Iterator[Panel]:
        """One plot, or a few."""
        fields = self.series.fields
        main = next((name for name in _SINGLE_FIELDS if name in fields), None)
        if self.series.kind.shape == "scalar" and (main or {"min", "max"} <= fields.keys()):
            yield self._scalar(main, grid)
            return
        yield from self._vector(main or next(iter(fields)), grid)
        if main == "mean" and "variance" in fields:
            yield from self._vector("variance", grid)

    def _field(self, name: str, grid: Grid) -> Thinned:
        return Thinned(self.parts, name, grid, LEAST_WEIGHT.get(self.series.name, 0))

    def _heading(self, *details: str) -> str:
        said = ", ".join(filter(None, [track_name(self.track), *details]))
        return f"{title(self.key)}: {said}" if said else title(self.key)

    def _scalar(self, main: str | None, grid: Grid) -> Panel:
        fields, details = self.series.fields, []
        middle = self._field(main or "min", grid)
        line = middle.means() if main else None
        shade = None
        if self.series.unit == "state":
            line = middle.firsts()
        elif {"min", "max"} <= fields.keys():
            shade = self._field("min", grid).extremes()[0], self._field("max", grid).extremes()[1]
            details = [f"{main} and range" if main else ""]
        elif "variance" in fields and line is not None:
            deviation = np.sqrt(np.abs(self._field("variance", grid).means()))
            shade = line - deviation, line + deviation
            details = [f"{main} ± standard deviation"]
        else:
            low, high = middle.extremes()
            if (low < high).any():
                shade, details = (low, high), ["mean and range"]
        if self.series.name in LEAST_WEIGHT and "weight" in fields:
            details.append(f"where its confidence is over {LEAST_WEIGHT[self.series.name]}")
        return self._curve(self._heading(*details), grid, line, shade)

    def _curve(
        self,
        heading: str,
        grid: Grid,
        line: Array | None,
        shade: tuple[Array, Array] | None = None,
        label: str | None = None,
    ) -> Panel:
        drawn = np.array([each[:, 0] for each in (line, *(shade or ())) if each is not None])
        if label:
            y = _padded(label, drawn)
        else:
            drawn, y = _on_axis(self.series, drawn)
        curve = Curve(
            line=None if line is None else drawn[0],
            shade=None if shade is None else (drawn[-2], drawn[-1]),
            discrete=self.series.unit == "state",
        )
        return Panel(heading, self.time, y, curve=curve, timed=True, grid=grid, height=CURVE_HEIGHT)

    def _vector(self, field: str, grid: Grid) -> Iterator[Panel]:
        series, values = self.series, self._field(field, grid).means()
        left, right = grid.edges[[0, -1]]
        name = "" if field == "raw" else field.replace("_", " ")
        plain = field in (*_SINGLE_FIELDS, "min", "max")
        if values.shape[1] == 1:
            label = None if plain else name.capitalize()
            yield self._curve(self._heading(name), grid, values, label=label)
            return
        first = 0
        if series.name == "projection":
            # Its first number is a level on a scale of its own, so it gets a plot of its own.
            label = "Norm (dB)" if plain else name.capitalize()
            yield self._curve(self._heading("norm", name), grid, values, label=label)
            values, first = values[:, 1:], 1
        y = band_axis(series, values.shape[1])
        if series.unit == "power":
            values = decibels(values if plain else np.sqrt(np.abs(values)))
            label = POWER_LABEL if plain else "Deviation (dB)"
            image = Image(values.T, left, right, number_axis(label, *extent(values)))
        elif y or not plain:
            limits = UNIT_RANGE if plain and series.kind.limits == UNIT_RANGE else extent(values)
            label = (series.kind.bands or "value") if plain else name
            image = Image(values.T, left, right, number_axis(label.capitalize(), *limits))
        else:
            image = standardised(values, left, right)
        y = y or component_axis(series.name, values.shape[1], first)
        yield Panel(self._heading(name), self.time, y, image, timed=True, grid=grid)


def standardised(values: Array, left: float, right: float) -> Image:
    """Columns by components as z-scores. On one scale, the first would hide the others."""
    known = np.isfinite(values)
    count = np.maximum(known.sum(axis=0), 1)
    mean = np.sum(values, axis=0, where=known, dtype=float) / count
    offsets = np.where(known, values - mean, np.nan)
    deviation = np.maximum(np.sqrt(np.nansum(offsets**2, axis=0) / count), 1e-12)
    return Image((offsets / deviation).T, left, right, Z_SCALE, SIGNED, (mean, deviation))


def _padded(label: str, values: Array) -> Axis:
    low, high = extent(values)
    return number_axis(label, low - (high - low) / 20, high + (high - low) / 20)


def _on_axis(series: Series, values: Array) -> tuple[Array, Axis]:
    """Values in the coordinates that suit their unit, and the axis for them."""
    unit, (low, high) = series.unit, extent(values)
    if unit == "power":
        return decibels(values), _padded(POWER_LABEL, decibels(values))
    if unit == "Hz":
        values = np.log2(np.where(values > 0, values, np.nan) / 1000)
        low, high = extent(values)
    if unit in ("Hz", "octaves from 1 kHz") and max(-low, high) < 20:
        return values, octave_axis(low - (high - low) / 20, high + (high - low) / 20)
    if unit == "state":
        return values, number_axis("State", min(low, 1) - 0.5, high + 0.5, whole=True)
    if unit == "full scale":
        return values, _padded(AMPLITUDE_LABEL, np.array([-low, -high, low, high]))
    if series.kind.limits == UNIT_RANGE:
        return values, _padded("Ratio", np.array([low, high, *UNIT_RANGE]))
    return values, _padded(capitalised(unit), values)


def basis_panel(heading: str, series: Series) -> Panel:
    """A column for each function at unit length: whitening would make the first ones invisible."""
    values = series.values.reshape(len(series.values), -1).astype(float)
    values = np.where(np.isfinite(values), values, np.nan)
    values /= np.maximum(np.sqrt(np.nansum(values**2, axis=0)), 1e-30)
    bands, functions = values.shape
    image = Image(values, 0, functions, signed_scale("Weight", values), SIGNED)
    y = band_axis(series, bands) or counting_axis("Band", bands, 0)
    return Panel(heading, counting_axis("Function", functions, most=8), y, image)


def single_panel(heading: str, series: Series) -> Panel | None:
    """The plot of a basis, a histogram or one long vector. A few numbers are better listed."""
    if series.kind.shape == "matrix":
        return basis_panel(heading, series)
    values = series.values.ravel()
    if len(values) > MOST_BARS:
        return None
    x = band_axis(series, len(values))
    if series.kind.shape == "histogram":
        x, y = counting_axis("State", len(values)), _padded("Share of frames", np.append(values, 0))
        y = replace(y, low=0)
    elif x:
        values, y = _on_axis(series, values)
    elif len(values) > LISTED_VALUES:
        x = component_axis(series.name, len(values))
        y = _padded("Value", np.append(values, 0))
    else:
        return None
    base = 0 if y.low < 0 < y.high and series.unit != "power" else y.low
    bars = (
        Box(index + 0.1, index + 0.9, min(base, value), max(base, value))
        for index, value in enumerate(values.tolist())
        if np.isfinite(value)
    )
    return Panel(heading, x, y, boxes=tuple(bars))
