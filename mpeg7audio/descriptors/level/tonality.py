"""Whether a quiet moment holds a note, or only a recording's background.

Notes have peaks in their spectrum, which hiss and rumble lack. Mains hum has peaks too, and is
known by their frequencies.
"""

from fractions import Fraction
from functools import lru_cache

import numpy as np

from mpeg7audio.analysis.cutting import row_means
from mpeg7audio.analysis.framing import Framing
from mpeg7audio.description.arrays import Array

# A spectrum is taken over at most this many seconds, and read between these frequencies.
LONGEST_WINDOW = 0.29
LOWEST, HIGHEST = 40, 4000
# A peak is this many times the median of its group of bins.
PEAK, GROUP = 14, 16
# Hum lies within this many bins of a multiple of one of these frequencies.
HUM_WIDTH, MAINS = 2.2, (50, 60)


class Tonality:
    """Measures frames of `length` samples."""

    def __init__(self, rate: int) -> None:
        self.length = 1 << (max(int(LONGEST_WINDOW * rate), 2).bit_length() - 1)
        self._framing = Framing(rate, Fraction(self.length, rate), self.length)
        hertz = self._framing.frequencies
        first, stop = np.searchsorted(hertz, (LOWEST, HIGHEST))
        self._bins = slice(first, stop - (stop - first) % GROUP)
        mains = np.array(MAINS)
        off_hum = np.abs((hertz[self._bins, np.newaxis] + mains / 2) % mains - mains / 2)
        self._not_hum = (off_hum > HUM_WIDTH * hertz[1]).astype(np.float32)

    def __call__(self, frames: Array) -> Array:
        """The share of each frame's amplitude spectrum that lies in peaks, other than hum."""
        power = self._framing.power(frames - row_means(frames))[:, self._bins]
        groups = power.reshape(len(power), power.shape[1] // GROUP, GROUP)
        medians = np.sort(groups)[..., GROUP // 2, np.newaxis]
        is_peak = (groups > PEAK * medians).reshape(power.shape)
        # By power, a bass or a rumble would hide all the notes above it.
        amplitudes = np.sqrt(power)
        in_peaks = ((amplitudes * is_peak) @ self._not_hum).min(axis=1)
        shares: Array = in_peaks / np.maximum(amplitudes.sum(axis=1), 1e-30)
        return shares


tonality_at = lru_cache(maxsize=8)(Tonality)
