"""All the plots of a description, in reading order."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from mpeg7audio.description.description import Description
from mpeg7audio.description.kinds import KINDS
from mpeg7audio.description.series import Series
from mpeg7audio.plots.axes import Axis, time_axis
from mpeg7audio.plots.model_panels import model_panels
from mpeg7audio.plots.panels import Panel, title
from mpeg7audio.plots.segment_panels import segment_panel
from mpeg7audio.plots.series_panels import Track, single_panel
from mpeg7audio.plots.thinning import end_time
from mpeg7audio.text import clock

MOST_TIMED = 40
MOST_SINGLES = 24
MOST_MODEL_PANELS = 180

# The columns of all plots hold about this many bytes of page at most, however long the recording.
BUDGET = 2_400_000
CURVE_BYTES = 24

_ORDER = {name: rank for rank, name in enumerate(dict.fromkeys(["waveform", *KINDS]))}


def plots(description: Description, columns: int) -> list[Panel]:
    """Segments, then series over time in at most `columns` columns, then whatever has no time."""
    time = _time(description)
    groups: dict[tuple[object, ...], list[Series]] = defaultdict(list)
    for segment in description.walk():
        for key, series in segment.descriptors.items():
            if series.hop is not None and series.values.size:
                layout = tuple((name, each.shape[1:]) for name, each in series.fields.items())
                groups[key, segment is description, series.bands, layout].append(series)
    tracks = sorted(groups.items(), key=lambda group: _ORDER.get(group[1][0].name, len(_ORDER)))
    tracks = tracks[: MOST_TIMED + 1]
    cost = sum(
        CURVE_BYTES + sum(each[:1].size for each in parts[0].fields.values()) for _, parts in tracks
    )
    columns = max(min(columns, BUDGET // max(cost, 1)), 1)
    timed = (
        panel
        for (key, *_), parts in tracks
        for panel in Track(str(key), parts, time, columns).panels()
    )
    return [
        *filter(None, [segment_panel(description, time)]),
        *_first(timed, MOST_TIMED),
        *_first(_singles(description), MOST_SINGLES),
        *_first(model_panels(description.models), MOST_MODEL_PANELS),
    ]


def _first(panels: Iterator[Panel], most: int) -> list[Panel]:
    kept = list(islice(panels, most))
    if next(panels, None):
        kept[-1] = replace(kept[-1], title=f"{kept[-1].title} (no more fit)")
    return kept


def _time(description: Description) -> Axis:
    times = []
    for segment in description.walk():
        times += [float(segment.start), float(segment.end or segment.start)]
        times += [float(event.start) for event in segment.events]
        for series in segment.descriptors.values():
            if series.hop is not None:
                # The last element may reach past the end of the recording.
                last = float(series.step or 0) if segment.duration else 0
                times += [float(series.start), max(end_time(series) - last, float(series.start))]
    return time_axis(min(times), max(times))


def _singles(description: Description) -> Iterator[Panel]:
    for segment in description.walk():
        where = "" if segment is description else f" from {clock(float(segment.start))}"
        for key, series in segment.descriptors.items():
            if series.hop is None and series.values.size:
                yield from filter(None, [single_panel(title(key) + where, series)])
