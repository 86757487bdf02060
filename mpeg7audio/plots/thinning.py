"""Series of any length as a few thousand columns, which keep their means and their extremes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mpeg7audio.description.arrays import Array, rows
from mpeg7audio.description.series import Series
from mpeg7audio.tables.records import spans


class Thinned(NamedTuple):
    """Columns by components. A column that no element reaches is NaN."""

    # The times between columns: one more than there are columns.
    edges: Array
    mean: Array
    low: Array
    high: Array
    # The value that comes first in each column, for states, whose mean would mean nothing.
    first: Array


def end_time(series: Series) -> float:
    """When the last element of a series over time ends."""
    covered = sum(run.ratio * run.elements for run in series.scaling) or series.elements
    return float(series.start + min(covered, series.total_samples) * (series.hop or 0))


def thinned(parts: Sequence[Series], field: str, most: int, least_weight: float = 0) -> Thinned:
    """One field of series of one width, in at most `most` columns.

    Elements whose weight is not above `least_weight` are left out.
    """
    start, end = min(float(each.start) for each in parts), max(map(end_time, parts))
    step = min(
        float(each.hop or 1) * min((run.ratio for run in each.scaling), default=1) for each in parts
    )
    step *= max(math.ceil((end - start) / step / most - 1e-9), 1)
    count = max(math.ceil((end - start) / step - 1e-6), 1)
    shape = count, parts[0].fields[field][:1].size
    totals, counts = np.zeros(shape), np.zeros(shape)
    low, high, first = (np.full(shape, np.nan) for _ in range(3))
    for series in parts:
        for chosen, times, durations in spans(series):
            values = rows(series.fields[field], chosen.start, chosen.stop).reshape(len(times), -1)
            known = np.isfinite(values)
            if series.weights is not None and len(series.weights) == series.elements:
                weights = rows(series.weights, chosen.start, chosen.stop).reshape(len(times), -1)
                known &= weights[:, :1] > least_weight
            values = np.where(known, values, np.nan)
            element, column = _placed((times - start) / step, durations / step, count)
            if len(element) > len(times):
                values, known = values[element], known[element]
            runs = np.flatnonzero(np.diff(column, prepend=-1))
            at = column[runs]
            totals[at] += np.add.reduceat(np.where(known, values, 0), runs, dtype=float)
            counts[at] += np.add.reduceat(known, runs, dtype=float)
            low[at] = np.fmin(low[at], np.fmin.reduceat(values, runs))
            high[at] = np.fmax(high[at], np.fmax.reduceat(values, runs))
            first[at] = np.where(np.isnan(first[at]), values[runs], first[at])
    mean = np.divide(totals, counts, out=np.full(shape, np.nan), where=counts > 0)
    edges = start + step * np.arange(count + 1)
    return Thinned(edges, mean, low, high, first)


def _placed(starts: Array, lengths: Array, count: int) -> tuple[Array, Array]:
    """Pairs of an element and a column that it covers. A long element covers several."""
    firsts = np.floor(starts + 1e-6).astype(int)
    covered = np.maximum(np.floor(starts + lengths + 1e-6).astype(int) - firsts, 1)
    element = np.repeat(np.arange(len(starts)), covered)
    within = np.arange(len(element)) - (np.cumsum(covered) - covered)[element]
    return element, np.minimum(firsts[element] + within, count - 1)
