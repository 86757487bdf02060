"""Series as wide tables: a row for each time, and a named column for each band or component."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from mpeg7audio.description.arrays import Array, rows
from mpeg7audio.description.description import Description, Segment
from mpeg7audio.description.series import Series
from mpeg7audio.errors import import_extra
from mpeg7audio.tables.records import column_edges, spans


class Frames(NamedTuple):
    """Consecutive rows of a wide table."""

    times: Array
    durations: Array
    # The class of the segment that holds the middle of each row, or an empty string.
    labels: Array
    columns: list[str]
    values: Array


def column_names(series: Series, key: str) -> list[str]:
    """Such as `power`, `projection_3`, `envelope_62.5_74.3Hz` or `flatness_1000_1189Hz`."""
    names = []
    for field, values in series.fields.items():
        shape = values.shape if series.hop is None else values.shape[1:]
        stem = key if field == "raw" else f"{key}_{field}"
        low, high = column_edges(series, shape[0] if len(shape) == 1 else 0)
        if len(shape) == 1 and not np.isnan(low).any():
            names += [f"{stem}_{_band(*edges)}Hz" for edges in zip(low, high, strict=True)]
        else:
            names += ["_".join([stem, *map(str, index)]) for index in np.ndindex(shape)]
    return names


def _band(low: float, high: float) -> str:
    return f"over_{_edge(low)}" if np.isnan(high) else f"{_edge(low)}_{_edge(high)}"


def _edge(hertz: float) -> str:
    return f"{hertz:.0f}" if hertz >= 1000 else f"{hertz:.1f}"


def _side_by_side(fields: Iterable[Array], length: int) -> Array:
    return np.hstack([values.reshape(length, -1) for values in fields])


def series_dataframe(series: Series) -> Any:
    """A DataFrame indexed by time in seconds; a basis is indexed by its bands' lower edges."""
    pandas = import_extra("pandas", "tables")
    if series.kind.shape == "matrix":
        values = series.values
        low = column_edges(series, len(values))[0]
        index = None if np.isnan(low).any() else pandas.Index(low, name="low_hz")
        names = [f"function_{number}" for number in range(1, values.shape[1] + 1)]
    else:
        values = _side_by_side(series.fields.values(), series.elements or 1)
        times = series.times if series.hop is None else np.hstack([t for _, t, _ in spans(series)])
        index, names = pandas.Index(times, name="time"), column_names(series, series.name)
    frame = pandas.DataFrame(values, index, names)
    edges = series.band_edges
    frame.attrs = {"unit": series.unit, "band_edges": None if edges is None else edges.tolist()}
    return frame


def frames(description: Description) -> Iterator[Frames]:
    """The series over time. Those of one segment whose elements coincide share their rows."""
    labelled = _Labels(description)
    for segment in description.walk():
        grids: dict[object, dict[str, Series]] = {}
        for key, series in segment.descriptors.items():
            if series.hop is not None and series.elements:
                grids.setdefault((series.start, series.step or key), {})[key] = series
        for group in grids.values():
            names = [name for key, series in group.items() for name in column_names(series, key)]
            fields = [values for series in group.values() for values in series.fields.values()]
            longest = max(group.values(), key=lambda series: series.elements)
            for chosen, times, durations in spans(longest, len(names), is_timed=segment.is_timed):
                parts = (_padded(values, chosen) for values in fields)
                labels = labelled(times + durations / 2)
                yield Frames(times, durations, labels, names, _side_by_side(parts, len(times)))


def _padded(values: Array, chosen: slice) -> Array:
    """A frame of spectrum is longer than one of power, so there are fewer of them."""
    part = np.full((chosen.stop - chosen.start, *values.shape[1:]), np.nan, np.float32)
    present = rows(values, chosen.start, chosen.stop)
    part[: len(present)] = present
    return part


class _Labels:
    """The label at any time. Where segments overlap, the later in the document wins."""

    def __init__(self, description: Description) -> None:
        timed = (each for each in description.walk() if each.is_timed)
        labelled = [each for each in timed if each.label or each.silence]
        self.bounds = np.unique([-np.inf, *(t for each in labelled for t in self._span(each))])
        self.labels = np.full(len(self.bounds), "", object)
        for each in labelled:
            first, stop = np.searchsorted(self.bounds, self._span(each))
            self.labels[first:stop] = each.label or "silence"

    @staticmethod
    def _span(segment: Segment) -> tuple[float, float]:
        return float(segment.start), np.inf if segment.end is None else float(segment.end)

    def __call__(self, times: Array) -> Array:
        labels: Array = self.labels[np.searchsorted(self.bounds, times, "right") - 1]
        labels[np.isnan(times)] = ""
        return labels
