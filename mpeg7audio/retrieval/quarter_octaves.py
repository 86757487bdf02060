"""An envelope in the one layout that search works on, whatever settings it was made with."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import takewhile

import numpy as np

from mpeg7audio.description.arrays import Array, rows
from mpeg7audio.description.bands import EDGE_TOLERANCE
from mpeg7audio.description.series import Series

HOP = Fraction(1, 100)
# Column 0 is all the power under LO_EDGE, and quarter octaves follow.
LO_EDGE = 125.0
# Every envelope must have the columns up to BASE_TOP Hz. All of them reach 16 kHz.
BASE_TOP, BASE_COLUMNS, ALL_COLUMNS = 4000, 21, 29
BLOCK_FRAMES = 4096


class UnsuitableError(ValueError):
    """A series was made with settings that do not serve. The message says which."""


class QuarterOctaves:
    """Any fine enough envelope as power every 10 ms, in `ALL_COLUMNS` columns.

    Raises UnsuitableError for one that is scaled, too coarse or too narrow.
    """

    def __init__(self, envelope: Series) -> None:
        bands = envelope.bands
        if envelope.hop is None or envelope.step != envelope.hop:
            raise UnsuitableError("the envelope is scaled, or is not a series of frames")
        if not envelope.hop or HOP % envelope.hop:
            raise UnsuitableError(f"the envelope's hop is {float(envelope.hop):g} s, not 0.01 s")
        if not len(envelope.values):
            raise UnsuitableError("the envelope has no frames")
        if bands is None or envelope.values.shape[1:] != (bands.count + 2,):
            raise UnsuitableError("the envelope's bands are unstated, or differ from its columns")
        if bands.resolution > Fraction(1, 4):
            raise UnsuitableError(f"the envelope's resolution is {bands.resolution}, not 1/4")
        # How far each of our edges is from each of the envelope's, in octaves.
        gaps = np.arange(ALL_COLUMNS) / 4 - np.log2(np.array(bands.edges) / LO_EDGE)[:, np.newaxis]
        shared = (abs(gaps) < EDGE_TOLERANCE).any(axis=0)
        columns = len(list(takewhile(bool, shared)))
        if columns < BASE_COLUMNS:
            raise UnsuitableError(
                f"the envelope's bands, {bands.lo_edge:g} to {bands.hi_edge:g} Hz, "
                f"do not cover {LO_EDGE:g} to {BASE_TOP} Hz"
            )
        below = gaps[:, :columns] > -EDGE_TOLERANCE
        self._merge = np.zeros((bands.count + 2, ALL_COLUMNS), np.float32)
        self._merge[:-1, :columns] = np.diff(below, axis=1, prepend=False)
        self._values, self._stride = envelope.values, int(HOP / envelope.hop)
        self.frames = -(-len(self._values) // self._stride)

    def blocks(self, ahead: int = 0) -> Iterator[Array]:
        """Consecutive blocks, each with `ahead` more frames."""
        for first in range(0, self.frames, BLOCK_FRAMES):
            yield self.between(first, min(first + BLOCK_FRAMES, self.frames) + ahead)

    def between(self, first: int, stop: int) -> Array:
        """Frames by columns. Past the end, the last frame repeats."""
        block = rows(self._values, first * self._stride, stop * self._stride, self._stride)
        if not ((block >= 0) & (block < 1e30)).all():
            raise UnsuitableError("the envelope holds negative or non-finite power")
        power = block.astype(np.float32, copy=False) @ self._merge
        missing = stop - first - len(power)
        return np.concatenate([power, power[-1:].repeat(missing, axis=0)])
