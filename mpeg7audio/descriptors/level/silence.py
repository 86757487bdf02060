"""Silence: a segment for each quiet stretch of at least 0.3 s.

A 10 ms block is quiet if its power, less any DC offset, is 40 dB under that of the loudest block.
The threshold is kept between -80 and -50 dB of full scale.
"""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from mpeg7audio.analysis.cutting import Blocks, block_framing
from mpeg7audio.analysis.extractor import Analysis, Extracted, Extractor, Measured, Tracks
from mpeg7audio.analysis.filters import POWER_FLOOR
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array, blocks
from mpeg7audio.description.description import Segment, Silence

BLOCK = Fraction(1, 100)
SHORTEST = Fraction(3, 10)
UNDER_LOUDEST = 1e-4
LOWEST_THRESHOLD, HIGHEST_THRESHOLD = 1e-8, 1e-5
# Confidence rises from 0.5 at the threshold to 1 at this many dB under it.
CERTAIN_MARGIN = 20


def quiet_threshold(loudest: float) -> float:
    """The power under which a block is quiet, from that of the loudest block."""
    return min(max(loudest * UNDER_LOUDEST, LOWEST_THRESHOLD), HIGHEST_THRESHOLD)


def confidence(power: float, threshold: float) -> float:
    """How sure it is that a stretch of this mean power is silent, from 0.5 to 1."""
    margin = 10 * np.log10(threshold / max(power, POWER_FLOOR))
    return round(float(min(0.5 + 0.5 * margin / CERTAIN_MARGIN, 1)), 2)


def quiet_runs(power: Array, threshold: float, shortest: int) -> Iterator[tuple[int, int]]:
    """The first and stop of each run of at least `shortest` values under the threshold."""
    first = offset = 0
    for block in blocks(power):
        loud = np.flatnonzero(block >= threshold) + offset
        firsts = np.append(first, loud + 1)
        long = np.flatnonzero(loud - firsts[:-1] >= shortest)
        yield from zip(firsts[long].tolist(), loud[long].tolist(), strict=True)
        first, offset = int(firsts[-1]), offset + len(block)
    if offset - first >= shortest:
        yield first, offset


class SilentSegments(Extractor):
    """Finds silence in the mix, whatever the chosen hop."""

    light = True

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self.framing = block_framing(analysis.rate, BLOCK)

    def measure(self, stretch: Stretch) -> Tracks:
        cut = Blocks.of(stretch, self.framing)
        return {"varying power": cut.mean_square(stretch.mono) - cut.mean(stretch.mono) ** 2}

    def finish(self, measured: Measured) -> Extracted:
        power = measured.tracks["varying power"]
        threshold = quiet_threshold(float(max(block.max() for block in blocks(power))))
        duration = Fraction(measured.samples, self.analysis.rate)
        segments = []
        for first, stop in quiet_runs(power, threshold, int(SHORTEST / BLOCK)):
            level = sum(float(block.sum()) for block in blocks(power[first:stop])) / (stop - first)
            start = first * BLOCK
            end = duration if stop == len(power) else stop * BLOCK
            silence = Silence(confidence(level, threshold), SHORTEST)
            segments.append(Segment(start, end - start, criteria="silence", silence=silence))
        return Extracted(segments=tuple(segments))


EXTRACTOR = SilentSegments
