"""The true peak: the highest point of the waveform between its samples, after ITU-R BS.1770-4."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mpeg7audio.analysis.cutting import span
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array

OVERSAMPLED_RATE = 192_000
FEWEST_PHASES, MOST_PHASES = 2, 8
# The interpolating filter is a Kaiser-windowed sinc, with this many samples on each side.
HALF_TAPS, KAISER_BETA = 16, 7.0
# Only cells with a sample over this share of the stretch's highest are interpolated. A tone at a
# quarter of the rate peaks 3 dB over its samples, and this allows for 4.4 dB.
CELL, NEAR_PEAK = 32, 0.6


def interpolator(phases: int) -> Array:
    """A matrix from a cell with its context to the points between the cell's samples."""
    fractions = np.arange(1, phases) / phases
    points = (np.arange(CELL)[:, np.newaxis] + fractions).ravel()
    distances = np.subtract.outer(np.arange(-HALF_TAPS, CELL + HALF_TAPS), points)
    inside = np.maximum(1 - (distances / HALF_TAPS) ** 2, 0)
    window = np.i0(KAISER_BETA * np.sqrt(inside)) / np.i0(KAISER_BETA) * (inside > 0)
    matrix: Array = (np.sinc(distances) * window).astype(np.float32)
    return matrix


class TruePeak:
    """Gives the true peak of one channel in a stretch that has `reach` samples of context."""

    reach = 2 * CELL + HALF_TAPS

    def __init__(self, rate: int) -> None:
        phases = min(max(math.ceil(OVERSAMPLED_RATE / rate), FEWEST_PHASES), MOST_PHASES)
        self._matrix = interpolator(phases)

    def __call__(self, stretch: Stretch, channel: Array) -> float:
        cells = math.ceil((stretch.end - stretch.begin) / CELL)
        stop = stretch.begin + cells * CELL
        samples = span(stretch, stretch.begin - HALF_TAPS, stop + HALF_TAPS, channel)
        sizes = np.abs(samples[HALF_TAPS:-HALF_TAPS])
        highest = float(sizes.max())
        # Eight flags are tested at once as one number, since `any` is slow on short rows.
        words = (sizes > NEAR_PEAK * highest).view(np.uint64).reshape(cells, -1)
        near = np.flatnonzero(words[:, 0] | words[:, 1] | words[:, 2] | words[:, 3])
        between = sliding_window_view(samples, len(self._matrix))[::CELL][near] @ self._matrix
        return max(highest, float(between.max(initial=0)), -float(between.min(initial=0)))
