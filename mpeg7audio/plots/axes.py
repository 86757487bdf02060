"""Axes with their ticks, in plain linear coordinates that any painter can use."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from mpeg7audio.description.series import Series
from mpeg7audio.text import clock

_CLOCK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200)
FREQUENCY = "Frequency (Hz)"


class Tick(NamedTuple):
    """Text at a coordinate."""

    at: float
    text: str


@dataclass(frozen=True)
class Axis:
    """A range that is never empty."""

    label: str
    low: float
    high: float
    ticks: tuple[Tick, ...] = ()
    # What each cell is called, on an axis of bands or of numbered cells.
    cells: tuple[str, ...] = ()

    def share(self, at: float) -> float:
        """How far along the axis a coordinate lies, from 0 to 1."""
        return (at - self.low) / (self.high - self.low)


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * (1 - 1e-9))


def _multiples(step: float, low: float, high: float) -> list[float]:
    first, last = math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6)
    return [index * step for index in range(first, last + 1)]


def number_axis(label: str, low: float, high: float, *, whole: bool = False) -> Axis:
    """Up to six round numbers."""
    if high - low <= 1e-4 * max(abs(low), abs(high), 1e-20):
        margin = abs(low) / 10 or 1
        low, high = low - margin, high + margin
    step = _round_step((high - low) / 5.5)
    if whole:
        step = max(step, 1)
    ticks = (Tick(at, f"{at:.6g}".replace("-", "−")) for at in _multiples(step, low, high))
    return Axis(label, low, high, tuple(ticks))


def time_axis(start: float, end: float) -> Axis:
    """Seconds for a short sound and clock times for a long one."""
    end = max(end, start + max(abs(start) * 1e-9, 1e-3))
    short, hours = end <= 100, end >= 3600
    least = (end - start) / 10
    step = _round_step(least)
    if not short and least > 1:
        step = next((each for each in _CLOCK_STEPS if each >= least), step)
    decimals = max(-math.floor(math.log10(step) + 1e-9), 0)
    ticks = (
        Tick(at, f"{at:.{decimals}f}" if short else clock(at, decimals, hours=hours))
        for at in _multiples(step, start, end)
    )
    clock_unit = "h:min:s" if hours else "min:s"
    unit = "s" if short else clock_unit
    return Axis(f"Time ({unit})", start, end, tuple(ticks))


def hertz(frequency: float) -> str:
    """Such as 62.5, 500 or 16k."""
    return f"{frequency / 1000:.3g}k" if frequency >= 999.5 else f"{frequency:.3g}"


def _octave_ticks(low: float, high: float, most: int) -> list[float]:
    """Places in octaves from 1 kHz: whole octaves, or round frequencies in a narrow range."""
    if high - low < 2:
        ticks = number_axis("", 1000 * 2**low, 1000 * 2**high).ticks
        return [math.log2(tick.at / 1000) for tick in ticks]
    return _multiples(math.ceil((high - low) / most - 1e-6), low, high)


def octave_axis(low: float, high: float) -> Axis:
    """Coordinates in octaves from 1 kHz, with ticks in Hz."""
    margin = max(1 - (high - low), 0) / 2
    low, high = low - margin, high + margin
    ticks = (Tick(at, hertz(1000 * 2**at)) for at in _octave_ticks(low, high, 5))
    return Axis(FREQUENCY, low, high, tuple(ticks))


def counting_axis(label: str, count: int, first: int = 1, most: int = 8) -> Axis:
    """`count` cells of width 1, numbered from `first`."""
    step = max(_round_step(count / most), 1)
    numbers = _multiples(step, first, first + count - 1)
    ticks = tuple(Tick(at - first + 0.5, f"{at:.0f}") for at in numbers)
    cells = tuple(f"{label.lower()} {first + at}" for at in range(count))
    return Axis(label, 0, count, ticks, cells)


def names_axis(label: str, names: Sequence[str]) -> Axis:
    """A cell of width 1 for each name."""
    return Axis(label, 0, len(names), tuple(Tick(at + 0.5, name) for at, name in enumerate(names)))


def band_axis(series: Series, count: int) -> Axis | None:
    """A cell for each of `count` columns, with ticks in Hz, if the series says where they lie."""
    bands = series.bands
    # An envelope has one more column under its lowest edge, and one over its highest.
    outer = 1 if series.kind.bands == "envelope" else 0
    if bands is None or bands.count < 1 or bands.count + 2 * outer != count:
        return None
    low, high = (math.log2(edge / 1000) for edge in (bands.lo_edge, bands.hi_edge))
    places = _octave_ticks(low, high, 8)
    if bands.resolution > 1:
        places = [math.log2(edge / 1000) for edge in bands.edges]
    ticks = (Tick(outer + (at - low) / bands.resolution, hertz(1000 * 2**at)) for at in places)
    edges = [f"{edge:.0f}" if edge >= 100 else f"{edge:.3g}" for edge in bands.edges]
    cells = [f"{lower}–{upper} Hz" for lower, upper in pairwise(edges)]
    if outer:
        cells = [f"under {edges[0]} Hz", *cells, f"over {edges[-1]} Hz"]
    return Axis(FREQUENCY, 0, count, tuple(ticks), tuple(cells))
