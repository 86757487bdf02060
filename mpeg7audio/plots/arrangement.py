"""All the plots of a description, in reading order."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from mpeg7audio.description.description import Description
from mpeg7audio.description.kinds import KINDS
from mpeg7audio.description.series import Series
from mpeg7audio.plots.axes import Axis, time_axis
from mpeg7audio.plots.lanes import parts, span_of, track_name
from mpeg7audio.plots.model_panels import model_panels
from mpeg7audio.plots.panels import Panel
from mpeg7audio.plots.segment_panels import segment_panel
from mpeg7audio.plots.series_panels import SeriesGroup, single_panel
from mpeg7audio.plots.thinning import Grid, end_time
from mpeg7audio.plots.wording import title
from mpeg7audio.text import clock

MOST_TIMED = 40
MOST_SINGLES = 24
MOST_MODEL_PANELS = 180

# A figure's plots hold about this many numbers at most, however wide its series are.
MOST_NUMBERS = 2_400_000

_ORDER = {name: rank for rank, name in enumerate(dict.fromkeys(["waveform", "power", *KINDS]))}


def plots(description: Description, columns: int) -> list[Panel]:
    """Segments, then series over time in at most `columns` columns, then whatever has no time."""
    time = time_of(description)
    if time is None:
        return untimed_panels(description)
    groups = series_groups(description, time)
    width = sum(each[:1].size for group in groups for each in group.series.fields.values())
    columns = max(min(columns, MOST_NUMBERS // max(width, 1)), 1)
    grids = (Grid.even(group.frames, columns) for group in groups)
    return [
        *filter(None, [segment_panel(description, time)]),
        *series_panels(groups, grids),
        *untimed_panels(description),
    ]


def time_of(description: Description) -> Axis | None:
    """The axis that holds everything, or None if nothing in the description takes time."""
    times: list[float] = []
    for segment in description.walk():
        times += (time for time in span_of(segment) if time is not None)
        times += (float(event.start) for event in segment.events if event.is_timed)
        for series in segment.descriptors.values():
            if series.hop is not None:
                # The last element may reach past the end of the recording.
                last = float(series.step or 0) if segment.duration else 0
                times += [float(series.start), max(end_time(series) - last, float(series.start))]
    lasts = any(
        (each.is_timed and each.duration) or any(event.is_timed for event in each.events)
        for each in description.walk()
    )
    return time_axis(min(times), max(times)) if times and (lasts or len(set(times)) > 1) else None


def series_groups(description: Description, time: Axis) -> list[SeriesGroup]:
    """The series over time, track by track. One more than can be shown tells that some are not."""
    found: dict[tuple[str, int, object], list[Series]] = defaultdict(list)
    for segment, depth, track in parts(description):
        for key, series in segment.descriptors.items():
            if series.hop is not None and series.values.size:
                layout = tuple((name, each.shape[1:]) for name, each in series.fields.items())
                found[key, track, (depth == 0, series.bands, layout)].append(series)
    groups = [SeriesGroup(key, held, time, track) for (key, track, _), held in found.items()]
    groups.sort(key=lambda group: (group.track, _ORDER.get(group.series.name, len(_ORDER))))
    return groups[: MOST_TIMED + 1]


def series_panels(groups: Iterable[SeriesGroup], grids: Iterable[Grid]) -> Iterator[Panel]:
    """The plots of each group on its grid. They are made one at a time, since some are large."""
    pairs = zip(groups, grids, strict=True)
    return _first((panel for group, grid in pairs for panel in group.panels(grid)), MOST_TIMED)


def untimed_panels(description: Description) -> list[Panel]:
    """Bases, histograms and single vectors, and then sound models."""
    return [
        *_first(_singles(description), MOST_SINGLES),
        *_first(model_panels(description.models), MOST_MODEL_PANELS),
    ]


def _first(panels: Iterator[Panel], most: int) -> Iterator[Panel]:
    yield from islice(panels, most - 1)
    if last := next(panels, None):
        yield replace(last, title=f"{last.title} (no more fit)") if next(panels, None) else last


def _singles(description: Description) -> Iterator[Panel]:
    for segment, depth, track in parts(description):
        start, _ = span_of(segment)
        where = f": {track_name(track)}" if track else ""
        if depth and start is not None and (start or not track):
            where += f" from {clock(start)}"
        for key, series in segment.descriptors.items():
            untimed = series.hop is None and series.values.size
            if untimed and (panel := single_panel(title(key) + where, series)):
                yield panel
