"""How finely a page holds each series: frame by frame at the faults, and elsewhere as room allows.

Sizes are in bytes before compression, so they hold for noise too.
"""

from collections.abc import Sequence

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.plots.lanes import FaultLane
from mpeg7audio.plots.series_panels import SeriesGroup
from mpeg7audio.plots.sharing import fair_shares
from mpeg7audio.plots.thinning import Grid

# The faults may take this much of the room, before their margins shrink.
FAULTS_SHARE = 0.5
# Seconds on each side of a fault. The least is kept whatever room there is.
LEAST_MARGIN, FULL_MARGIN = 0.01, 2.0
# The rest of the recording has at least this much of the room.
LEAST_SHARE = 0.1
# People look at these first, so they get several shares of the room.
WEIGHTS = {"waveform": 4, "envelope": 4}

IMAGE_BYTES, CURVE_BYTES = 1, 2


def grids(groups: Sequence[SeriesGroup], faults: Sequence[FaultLane], room: float) -> list[Grid]:
    """A grid for each group, which together fill about `room` bytes at most."""
    if not groups:
        return []
    needs = [_frame_bytes(group) * group.frames.count for group in groups]
    if sum(needs) <= room:
        return [Grid.even(group.frames, group.frames.count) for group in groups]
    per_second = sum(_frame_bytes(group) / group.frames.length for group in groups)
    stretches = _stretches(faults, FAULTS_SHARE * room / per_second)
    taken = [_bytes(group, Grid.even(group.frames, 1).refined(stretches)) for group in groups]
    wanted = [max(need - size, 0) for need, size in zip(needs, taken, strict=True)]
    weights = [WEIGHTS.get(group.series.name, 1) for group in groups]
    shares = fair_shares(wanted, max(room - sum(taken), LEAST_SHARE * room), weights)
    found = []
    for group, want, share in zip(groups, wanted, shares, strict=True):
        if share >= want:
            found.append(Grid.even(group.frames, group.frames.count))
        else:
            columns = max(int(share / _column_bytes(group)), 1)
            found.append(Grid.even(group.frames, columns).refined(stretches))
    return found


def _bytes(group: SeriesGroup, grid: Grid) -> int:
    single = int(np.count_nonzero(np.diff(grid.bounds) == 1))
    return single * _frame_bytes(group) + (grid.columns - single) * _column_bytes(group)


def _frame_bytes(group: SeriesGroup) -> int:
    """The size of a column that is one frame."""
    size = CURVE_BYTES if group.series.kind.shape == "scalar" else IMAGE_BYTES
    drawn = (values for name, values in group.series.fields.items() if name != "weight")
    return max(size * sum(values[:1].size for values in drawn), size)


def _column_bytes(group: SeriesGroup) -> int:
    """The size of a wider column. That of a curve has a mean, a least and a greatest value."""
    return 3 * CURVE_BYTES if group.series.kind.shape == "scalar" else _frame_bytes(group)


def _stretches(faults: Sequence[FaultLane], seconds: float) -> Array:
    """Rows of start and end around every fault. Each kind has its share of the `seconds`."""
    kinds = [np.array(spans) for spans in map(FaultLane.spans, faults) if spans]
    needs = [_covered(_around(spans, FULL_MARGIN)) for spans in kinds]
    found = []
    for spans, share in zip(kinds, fair_shares(needs, seconds), strict=True):
        margin = FULL_MARGIN
        while margin > LEAST_MARGIN and _covered(_around(spans, margin)) > share:
            margin = max(0.8 * margin, LEAST_MARGIN)
        found.append(_around(spans, margin))
    return _joined(np.concatenate(found)) if found else np.empty((0, 2))


def _around(spans: Array, margin: float) -> Array:
    """Around each start and each end. That covers a short fault, and a long one's two edges."""
    edges = spans.ravel()
    return _joined(np.column_stack([edges - margin, edges + margin]))


def _joined(stretches: Array) -> Array:
    """Only long recordings need this, so short ones are spared its import."""
    from mpeg7audio.descriptors.quality.faults import joined

    return joined(stretches, 0)


def _covered(stretches: Array) -> float:
    return float(np.diff(stretches).sum())
