"""Clicks: impulses of up to a millisecond that stand alone above the sound around them.

Each sample is predicted from both sides by a linear model of its block, and what the prediction
misses is the height of an impulse there: autoregressive click detection with a matched filter. A
natural attack rings on afterwards, and the pulses of a voice have others like them on both sides,
so neither counts.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mpeg7audio.analysis.cutting import span
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array

CLICK = "click"

ORDER = 8
FFT_SIZE = 1024
BLOCK = FFT_SIZE - 2 * ORDER
# Errors are compared by their peaks in cells of this many samples.
CELL = 4
# Seconds: the longest click, the sound that it must stand above, and the search for its like.
LONGEST, NEAR, FAR = 0.001, 0.002, 0.025
# A click passes every column of one row: its height, and how many times that is the mean near
# peak, the highest far peak on the quieter side, and the highest on the louder side.
THRESHOLDS = np.array(
    [
        [0.005, 10, 3, 2],
        [0.03, 4, 2, 1],
        [0.06, 3, 1.5, 1],
    ]
)
LEAST_HEIGHT, LEAST_OVER_NEAR = THRESHOLDS.min(axis=0)[:2]
# Gaussian noise all but never passes this many times its mean peak, taken on the quieter far side.
ABOVE_NOISE = 4.2

_WINDOW = np.hanning(2 * BLOCK).astype(np.float32)
# From one side of a symmetric filter to its response, at far less cost than an FFT of so few taps.
_COSINES = 2 * np.cos(2 * np.pi * np.outer(np.arange(ORDER + 1), np.fft.rfftfreq(FFT_SIZE)))
_COSINES[0] = 1
_TOEPLITZ = np.abs(np.subtract.outer(np.arange(ORDER), np.arange(ORDER)))


def interpolation_errors(samples: Array) -> Array:
    """The size of each sample's error, for whole blocks with half a block more on each side."""
    wide = sliding_window_view(samples, 2 * BLOCK)[::BLOCK]
    windowed = wide * _WINDOW
    lagged = [np.vecdot(windowed[:, k:], windowed[:, : 2 * BLOCK - k]) for k in range(ORDER + 1)]
    correlation = np.column_stack(lagged).astype(np.float64)
    # A little white noise keeps the equations solvable for a pure tone, and for silence.
    correlation[:, 0] = correlation[:, 0] * (1 + 1e-5) + 1e-9
    # The Yule-Walker equations. scipy.linalg.solve_toeplitz, block by block, is 40 times slower.
    predictors = np.linalg.solve(correlation[:, _TOEPLITZ], correlation[:, 1:, np.newaxis])
    taps = np.column_stack([np.ones(len(wide)), -predictors[..., 0]])
    # Filtering forwards and backwards, with this scale, passes an impulse at its own height.
    both_ways = [np.vecdot(taps[:, k:], taps[:, : ORDER + 1 - k]) for k in range(ORDER + 1)]
    response = (np.column_stack(both_ways) / both_ways[0][:, np.newaxis]) @ _COSINES
    spectra = np.fft.rfft(wide[:, BLOCK // 2 - ORDER :][:, :FFT_SIZE], norm="ortho")
    spectra *= response.astype(np.float32)
    errors: Array = np.abs(np.fft.irfft(spectra, norm="ortho")[:, ORDER:-ORDER]).ravel()
    return errors


class Clicks:
    """Finds clicks at one sample rate. It needs `context` samples on each side of a stretch."""

    def __init__(self, rate: int) -> None:
        self.longest = math.ceil(LONGEST * rate)
        self.guard = math.ceil(self.longest / CELL)
        self.near = max(math.ceil(NEAR * rate / CELL), 8)
        self.far = self.guard + max(math.ceil(FAR * rate / CELL), self.near)
        self.reach = (self.far + 3) * CELL
        self.context = self.reach + 2 * BLOCK

    def __call__(self, stretch: Stretch, channel: Array) -> Array:
        """The highest sample of each click, as rows of first and stop."""
        origin = (stretch.begin - self.reach) // BLOCK * BLOCK
        stop = -(-(stretch.end + self.reach) // BLOCK) * BLOCK
        errors = interpolation_errors(
            span(stretch, origin - BLOCK // 2, stop + BLOCK // 2, channel)
        )
        peaks = np.maximum(errors[::2], errors[1::2])
        cells = self._standing_out(np.maximum(peaks[::2], peaks[1::2]))
        places = origin + cells * CELL + errors.reshape(-1, CELL)[cells].argmax(axis=1)
        # Where the recording starts and stops, the step from nothing is no click.
        edge = self.longest + ORDER
        places = places[(places >= max(stretch.begin, edge))]
        places = places[places < min(stretch.end, stretch.stop - edge)]
        return np.column_stack([places, places + 1])

    def _standing_out(self, peaks: Array) -> Array:
        cells = np.flatnonzero(peaks[self.far : -self.far - 1] > LEAST_HEIGHT) + self.far
        totals = np.append(0, np.cumsum(peaks.astype(np.float64)))
        means = (totals[self.near :] - totals[: -self.near]) / self.near
        near = np.maximum(means[cells - self.guard - self.near], means[cells + self.guard + 1])
        sides = (
            totals[cells] - totals[cells - self.far],
            totals[cells + self.far + 1] - totals[cells + 1],
        )
        floor = np.maximum(LEAST_OVER_NEAR * near, ABOVE_NOISE * np.minimum(*sides) / self.far)
        rising = peaks[cells] > floor
        cells, near = cells[rising], near[rising]
        bounds = np.add.outer(cells, [-self.far, -self.guard, self.guard + 1, self.far + 1])
        before, own, after = np.maximum.reduceat(peaks, bounds.ravel()).reshape(-1, 4).T[:3]
        quieter, louder = np.minimum(before, after), np.maximum(before, after)
        against = np.stack([np.ones(len(own)), near, quieter, louder])
        passed = (own > THRESHOLDS[..., np.newaxis] * against).all(axis=1).any(axis=0)
        clicks: Array = cells[passed & (peaks[cells] == own)]
        return clicks
