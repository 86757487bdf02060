"""Series of any length as a limited number of columns, which keep their means and extremes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mpeg7audio.description.arrays import Array, rows
from mpeg7audio.description.series import Series
from mpeg7audio.tables.records import spans

# A time that is this many frames short of a bound is on it, but for rounding.
ROUNDING = 1e-6
# A scaled series may claim frames so short that no memory would hold a column for each.
MOST_REFINED = 2_000_000


def end_time(series: Series) -> float:
    """When the last element of a series over time ends."""
    covered = sum(run.ratio * run.elements for run in series.scaling) or series.elements
    return float(series.start + min(covered, series.total_samples) * (series.hop or 0))


@dataclass(frozen=True)
class Frames:
    """The finest steps in which some series change: `count` of them, of `length` seconds."""

    start: float
    length: float
    count: int

    @classmethod
    def of(cls, parts: Sequence[Series]) -> "Frames":
        """From the start of the earliest series to the end of the latest."""
        start, end = min(float(each.start) for each in parts), max(map(end_time, parts))
        length = min(
            float(each.hop or 1) * min((run.ratio for run in each.scaling), default=1)
            for each in parts
        )
        return cls(start, length, max(math.ceil((end - start) / length - ROUNDING), 1))


@dataclass(frozen=True)
class Grid:
    """Columns that each cover a whole number of frames."""

    frames: Frames
    # In frames. There is one more than there are columns.
    bounds: Array

    @classmethod
    def even(cls, frames: Frames, most: int) -> "Grid":
        """At most `most` columns of one width."""
        width = math.ceil(frames.count / most)
        return cls(frames, float(width) * np.arange(math.ceil(frames.count / width) + 1))

    def refined(self, stretches: Array) -> "Grid":
        """With a column for each frame in these stretches, which are rows of start and end."""
        places = (stretches - self.frames.start) / self.frames.length
        firsts = np.clip(np.floor(places[:, 0] + ROUNDING), 0, self.bounds[-1])
        stops = np.clip(np.ceil(places[:, 1] - ROUNDING), 0, self.bounds[-1])
        if np.sum(stops - firsts) > MOST_REFINED:
            return self
        _, single = _each_of(firsts, (stops - firsts).astype(int) + 1)
        return replace(self, bounds=np.union1d(self.bounds, single))

    @property
    def columns(self) -> int:
        """How many there are."""
        return len(self.bounds) - 1

    @property
    def edges(self) -> Array:
        """The bounds in seconds."""
        return self.frames.start + self.frames.length * self.bounds

    def placed(self, times: Array, durations: Array) -> tuple[Array, Array]:
        """Pairs of an element and a column that it covers. A long element covers several."""

        def column_at(seconds: Array) -> Array:
            place = (seconds - self.frames.start) / self.frames.length + ROUNDING
            return np.searchsorted(self.bounds, place, "right") - 1

        firsts = column_at(times)
        element, column = _each_of(firsts, np.maximum(column_at(times + durations) - firsts, 1))
        return element, np.clip(column, 0, self.columns - 1)


def _each_of(firsts: Array, counts: Array) -> tuple[Array, Array]:
    """The numbers in many ranges, and for each number the range that it is in."""
    owner = np.repeat(np.arange(len(firsts)), counts)
    within = np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]
    return owner, firsts[owner] + within


@dataclass(frozen=True)
class Thinned:
    """One field of series of one width, on a grid. Each method gives columns by components.

    Elements whose weight is not above `least_weight` are left out. An empty column is NaN.
    """

    parts: Sequence[Series]
    field: str
    grid: Grid
    least_weight: float = 0

    def means(self) -> Array:
        """The mean of each column."""
        totals, counts = np.zeros(self._shape), np.zeros(self._shape, np.float32)
        for columns, runs, values in self._runs():
            known = ~np.isnan(values)
            totals[columns] += np.add.reduceat(np.where(known, values, 0), runs, dtype=float)
            counts[columns] += np.add.reduceat(known, runs, dtype=np.float32)
        counts[counts == 0] = np.nan
        totals /= counts
        return totals

    def extremes(self) -> tuple[Array, Array]:
        """The least and the greatest value in each column."""
        low, high = np.full(self._shape, np.nan), np.full(self._shape, np.nan)
        for columns, runs, values in self._runs():
            low[columns] = np.fmin(low[columns], np.fmin.reduceat(values, runs))
            high[columns] = np.fmax(high[columns], np.fmax.reduceat(values, runs))
        return low, high

    def firsts(self) -> Array:
        """The value that comes first in each column, for states, whose mean would mean nothing."""
        first = np.full(self._shape, np.nan)
        for columns, runs, values in self._runs():
            first[columns] = np.where(np.isnan(first[columns]), values[runs], first[columns])
        return first

    @property
    def _shape(self) -> tuple[int, int]:
        return self.grid.columns, self.parts[0].fields[self.field][:1].size

    def _runs(self) -> Iterator[tuple[Array, Array, Array]]:
        """For each block: the columns that it reaches, where each one's rows begin, the rows."""
        for series in self.parts:
            for chosen, times, durations in spans(series):
                values = self._known(series, chosen)
                element, column = self.grid.placed(times, durations)
                if len(element) > len(times):
                    values = values[element]
                runs = np.flatnonzero(np.diff(column, prepend=-1))
                yield column[runs], runs, values

    def _known(self, series: Series, chosen: slice) -> Array:
        """These elements, with NaN for what is infinite or has too little weight."""
        count = chosen.stop - chosen.start
        values = rows(series.fields[self.field], chosen.start, chosen.stop).reshape(count, -1)
        known = np.isfinite(values)
        if series.weights is not None and len(series.weights) == series.elements:
            weights = rows(series.weights, chosen.start, chosen.stop).reshape(count, -1)
            known &= weights[:, :1] > self.least_weight
        return np.where(known, values, np.nan)
