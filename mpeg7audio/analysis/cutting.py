"""Cuts of a stretch other than its spectral frames: abutting blocks, and padded spans."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from mpeg7audio.analysis.framing import Framing
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array


def block_framing(rate: int, duration: Fraction) -> Framing:
    """Abutting blocks. `length` is the longest that one can be."""
    return Framing(rate, duration, math.ceil(duration * rate))


@dataclass(frozen=True)
class Blocks:
    """The complete blocks that start in a stretch. A recording shorter than one is one block."""

    # Indices into the stretch's samples: where each block starts, and where the last one stops.
    edges: Array

    @classmethod
    def of(cls, stretch: Stretch, framing: Framing) -> "Blocks":
        """Block l runs from sample floor(l x hop x rate) to the start of the next."""
        numbers = range(framing.first_from(stretch.begin), framing.first_from(stretch.end) + 1)
        edges = framing.starts(numbers)
        edges = edges[edges <= stretch.stop]
        if stretch.begin == 0 and len(edges) == 1:
            edges = np.array([0, stretch.stop])
        return cls(edges - stretch.offset)

    def reduce(self, operation: np.ufunc, samples: Array) -> Array:
        """One value for each block."""
        if len(self.edges) < 2:
            return samples[:0].copy()
        stop = max(self.edges[-1], self.edges[-2] + 1)
        return operation.reduceat(samples[:stop], self.edges[:-1])

    def mean(self, samples: Array) -> Array:
        """The mean of each block."""
        sums = self.reduce(np.add, samples)
        sums /= np.maximum(np.diff(self.edges), 1)
        return sums

    def mean_square(self, samples: Array) -> Array:
        """The power of each block."""
        lengths = np.diff(self.edges)
        if not len(lengths) or not 0 < lengths.min() == lengths.max():
            return self.mean(np.square(samples))
        rows = samples[self.edges[0] : self.edges[-1]].reshape(len(lengths), -1)
        power: Array = np.vecdot(rows, rows) / rows.shape[1]
        return power


def frame_starts(stretch: Stretch, framing: Framing) -> Array:
    """The first sample of each row of `stretch.cut(framing)`."""
    frames = stretch.frames(framing)
    return framing.starts(range(1) if stretch.begin == 0 and not frames else frames)


def span(stretch: Stretch, first: int, stop: int, samples: Array | None = None) -> Array:
    """Samples `first` to `stop` of the mix or of `samples`, with zeros outside the recording."""
    samples = stretch.mono if samples is None else samples
    before, after = max(stretch.offset - first, 0), max(stop - stretch.stop, 0)
    inside = samples[first + before - stretch.offset : stop - stretch.offset]
    return np.pad(inside, (before, after)) if before or after else inside


def row_means(frames: Array) -> Array:
    """The mean of each frame, as a column. This is three times as fast as `mean`."""
    means: Array = np.einsum("fs->f", frames)[:, np.newaxis] / frames.shape[1]
    return means
