"""Silence: a segment for each pause of at least 0.3 s.

Each stretch gives the power of its 10 ms blocks, and the lulls from which `noise_floor` works.
`pauses` decides.
"""

import math
from fractions import Fraction

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mpeg7audio.analysis.cutting import row_means
from mpeg7audio.analysis.extractor import Analysis, Extracted, Extractor, Measured, Tracks
from mpeg7audio.analysis.framing import Framing
from mpeg7audio.analysis.settings import Settings
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array
from mpeg7audio.description.description import Segment, Silence
from mpeg7audio.descriptors.level import noise_floor
from mpeg7audio.descriptors.level.noise_floor import LULL, SECOND
from mpeg7audio.descriptors.level.pauses import pauses
from mpeg7audio.descriptors.level.tonality import tonality_at

BLOCK = Fraction(1, SECOND)
SHORTEST = LULL * BLOCK
# The bass is the means of this many parts of a block.
PARTS = 10
# The treble is the difference between samples about one period of this frequency apart.
TREBLE = 8000
# Blocks in one step of the work. More would leave the cache.
BATCH = 256


def block_powers(frames: Array, lag: int) -> Array:
    """Blocks by bands, from blocks by samples: the power less any DC offset, bass, and treble."""
    length = frames.shape[1]
    parts = np.arange(length)[:, np.newaxis] * PARTS // length == np.arange(PARTS)
    averaging = (parts / np.maximum(parts.sum(axis=0), 1)).astype(np.float32)
    powers = np.empty((len(frames), noise_floor.BANDS), np.float32)
    for first in range(0, len(frames), BATCH):
        some = frames[first : first + BATCH]
        # Taking the first sample away leaves nothing of a constant, not even rounding.
        centred = some - some[:, :1]
        bass = centred @ averaging
        bass -= row_means(bass)
        treble = some[:, lag:] - some[:, :-lag]
        powers[first : first + BATCH] = np.column_stack(
            [
                np.vecdot(centred, centred) / length - row_means(centred)[:, 0] ** 2,
                np.vecdot(bass, bass) / PARTS,
                np.vecdot(treble, treble) / length,
            ]
        )
    return powers


class SilentSegments(Extractor):
    """Finds silence in the mix, whatever the chosen hop."""

    light = True
    context = 60

    @classmethod
    def period(cls, settings: Settings) -> Fraction:
        return Fraction(1)

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self.framing = Framing(analysis.rate, BLOCK, max(analysis.rate // SECOND, 1))
        self.tonality = tonality_at(analysis.rate)
        self.lag = max(round(analysis.rate / TREBLE), 1)
        self.after = max(self.after, math.ceil((SECOND + LULL + 1) * self.framing.step))

    def measure(self, stretch: Stretch) -> Tracks:
        own = stretch.frames(self.framing)
        # The lull of this stretch's last second may lie in the next stretch.
        complete = self.framing.first_from(stretch.stop - self.framing.length + 1)
        numbers = range(own.start, min(own.stop + SECOND + LULL, complete))
        powers = block_powers(self.framing.cut(stretch.mono, stretch.offset, numbers), self.lag)
        seconds = np.arange(-own.start % SECOND, min(len(own), len(powers) - LULL + 1), SECOND)
        lulls = np.empty((0, noise_floor.COLUMNS), np.float32)
        if len(seconds):
            edges = self.framing.starts(numbers) - stretch.offset
            lulls = self._lulls(stretch.mono, edges, powers, seconds)
        return {"block powers": powers[: len(own)], "lulls": lulls}

    def _lulls(self, samples: Array, edges: Array, powers: Array, seconds: Array) -> Array:
        """For the seconds that begin at these blocks."""
        starts = noise_floor.quietest_starts(powers[:, 0], seconds)
        frames = sliding_window_view(samples, self.tonality.length)[edges[starts]]
        of_lulls = sliding_window_view(powers, LULL, axis=0)[starts]
        loudest = np.maximum.reduceat(powers[: seconds[-1] + SECOND, 0], seconds)
        return noise_floor.lull_table(of_lulls, self.tonality(frames), loudest)

    def finish(self, measured: Measured) -> Extracted:
        powers, lulls = measured.tracks["block powers"], measured.tracks["lulls"]
        if len(powers) < LULL:
            return Extracted()
        # A last second that is too short for a lull of its own takes the one before.
        lulls = np.pad(lulls, ((0, 1), (0, 0)), "edge")
        duration = Fraction(measured.samples, self.analysis.rate)
        segments = []
        for first, stop, confidence in pauses(powers, lulls):
            start = first * BLOCK
            end = duration if stop == len(powers) else stop * BLOCK
            silence = Silence(confidence, SHORTEST)
            segments.append(Segment(start, end - start, criteria="silence", silence=silence))
        return Extracted(segments=tuple(segments))


EXTRACTOR = SilentSegments
