"""How each band of an envelope rises and falls against its surroundings in time and frequency.

Level, equalization and steady noise cancel in that, and every moment counts about alike. The
numbers have a deviation near 1, and are 0 where nothing changes.

Indexes store them. A change to their values needs a new `retrieval.entry.RECIPE`.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.series import Series
from mpeg7audio.retrieval.quarter_octaves import BASE_COLUMNS, BLOCK_FRAMES, HOP, QuarterOctaves

# All that lies under 125 Hz, and the quarter octaves from there to 4 kHz.
BANDS = BASE_COLUMNS
# A query has a row for each tick of 10 ms. An entry keeps every third, which is one of its frames.
TICK, FRAME_TICKS = float(HOP), 3

# In ticks: the smoothing of power, and the surroundings that a band is measured against.
SMOOTHING, SURROUNDINGS = 3, 41
# This share of what the neighbouring bands do is taken off. The rest is what survives loud noise.
NEIGHBOURS, NEIGHBOURS_SHARE = 9, 0.6
# A band counts as its power to this exponent, since the strong ones are the last to drown.
STRENGTH = 0.15
# Bands are floored 50 dB under their frame, and at -130 dB.
MASKED, FAINTEST = 1e-5, 1e-13
# In nepers. Smaller changes than this are not magnified.
STEADY = 0.05
LIMIT = 2.4

# A query's numbers are bytes, in steps of this size.
QUERY_STEP = np.float32(LIMIT / 127)
_MARGIN = SMOOTHING + SURROUNDINGS

# Gives an entry's frames, from the first to before the second.
Frames = Callable[[int, int], Array]


class Fingerprint(NamedTuple):
    """A query: ticks by `BANDS`, in units of `QUERY_STEP`, from `start` seconds on."""

    start: float
    ticks: Array

    def rows(self, places: Array) -> Array:
        """The rows at these ticks, which are zeros outside the query."""
        inside = (places >= 0) & (places < len(self.ticks))
        rows: Array = self.ticks.take(places, axis=0, mode="clip") * QUERY_STEP
        rows[~inside] = 0
        return rows


def fingerprint_of(envelope: Series) -> Fingerprint:
    """Raises UnsuitableError."""
    blocks = (np.rint(block / QUERY_STEP).astype(np.int8) for block in _blocks(envelope))
    return Fingerprint(float(envelope.start), np.concatenate([*blocks]))


def from_frames(start: float, count: int, frames: Frames) -> Fingerprint:
    """An entry's frames as a query. The ticks between them are interpolated."""
    ticks = np.empty((count, FRAME_TICKS, BANDS), np.int8)
    for first in range(0, count, BLOCK_FRAMES):
        stop = min(first + BLOCK_FRAMES, count)
        rows = frames(first, min(stop + 1, count)) / QUERY_STEP
        steps = np.diff(rows, axis=0, append=rows[-1:]) / FRAME_TICKS
        for tick in range(FRAME_TICKS):
            ticks[first:stop, tick] = np.rint(rows + steps * tick)[: stop - first]
    return Fingerprint(start, ticks.reshape(-1, BANDS))


def _blocks(envelope: Series) -> Iterator[Array]:
    past = None
    for block in QuarterOctaves(envelope).blocks(ahead=_MARGIN):
        power = block[:, :BANDS]
        if past is None:
            past = power[:1].repeat(_MARGIN, axis=0)
        surrounded = np.concatenate([past, power])
        yield _changes(surrounded)[_MARGIN:-_MARGIN]
        past = surrounded[-2 * _MARGIN : -_MARGIN]


def _changes(power: Array) -> Array:
    power = (np.roll(power, 1, axis=0) + power + np.roll(power, -1, axis=0)) / SMOOTHING
    levels = np.log(power + MASKED * power.sum(axis=1, keepdims=True) + FAINTEST)
    usual = _moving_mean(levels, SURROUNDINGS)
    changes = (levels - usual) @ _AGAINST_NEIGHBOURS
    changes /= np.sqrt(np.maximum(_moving_mean(changes**2, SURROUNDINGS), 0) + STEADY**2)
    weights = np.exp(STRENGTH * (usual - usual.max(axis=1, keepdims=True)))
    weights /= np.sqrt((weights**2).mean(axis=1, keepdims=True))
    weighted: Array = np.clip(changes * weights, -LIMIT, LIMIT)
    return weighted


def _moving_mean(rows: Array, length: int) -> Array:
    padded = np.pad(rows, ((length // 2 + 1, length // 2), (0, 0)), "symmetric")
    sums = np.cumsum(padded, axis=0, dtype=np.float64)
    means: Array = ((sums[length:] - sums[:-length]) / length).astype(np.float32)
    return means


_IDENTITY = np.eye(BANDS, dtype=np.float32)
_AGAINST_NEIGHBOURS = _IDENTITY - NEIGHBOURS_SHARE * _moving_mean(_IDENTITY, NEIGHBOURS).T
