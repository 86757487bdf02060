"""RelativeDelay, Balance and CrossChannelCorrelation: each later channel against the first."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mpeg7audio.analysis.cutting import span
from mpeg7audio.analysis.extractor import Analysis, Extractor, Tracks
from mpeg7audio.analysis.filters import POWER_FLOOR
from mpeg7audio.analysis.framing import Framing
from mpeg7audio.analysis.peaks import refine
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array, blocks

BLOCK = Fraction(1, 20)
LONGEST_DELAY = Fraction(1, 50)
# Channels came from one if they correlate this well at some lag within this many samples.
MONO_CORRELATION, MONO_LAGS = 0.99, 5
# A periodic sound matches at many delays. The shortest that is this near the best one is taken.
EQUALLY_GOOD = 0.995


@dataclass(frozen=True)
class Compared:
    """Values for the later channels, how far to trust the delays, and whether all is one signal."""

    relative_delay: Array
    balance: Array
    correlation: Array
    reliability: float
    is_mono: bool


def best_lag(correlation: Array) -> tuple[float, float]:
    """By how many samples the other channel is later, and its correlation there, in size.

    `correlation` is the cross-correlation, with lag zero in the middle.
    """
    size = np.abs(correlation)
    peaks = np.flatnonzero((size[1:-1] >= size[:-2]) & (size[1:-1] >= size[2:])) + 1
    if not len(peaks) or not size.any():
        return 0, 0
    signs = np.sign(correlation[peaks])
    offsets, heights = refine(*(signs * correlation[peaks + side] for side in (-1, 0, 1)))
    lags = peaks + offsets - len(correlation) // 2
    near_best = np.flatnonzero(heights >= EQUALLY_GOOD * heights.max())
    # Inverted polarity is the explanation only when nothing else is as good.
    best = min(near_best, key=lambda peak: (signs[peak] < 0, abs(lags[peak])))
    return lags[best], heights[best]


def _padded(samples: Array, zeros: int) -> Array:
    return np.concatenate([samples, np.zeros(zeros, samples.dtype)])


class ChannelPairs(Extractor):
    """A channel of digital silence has no delay and no correlation with any other."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        length = round(BLOCK * analysis.rate)
        self.framing = Framing(analysis.rate, Fraction(length, analysis.rate), length)
        self.reach = max(math.ceil(LONGEST_DELAY * analysis.rate), MONO_LAGS) + 1
        # Transforms of several times the span of the lags spend little on their overlap.
        self.size = 1 << (8 * self.reach).bit_length()
        self.before, self.after = self.reach, length + self.reach

    def measure(self, stretch: Stretch) -> Tracks:
        length, reach = self.framing.length, self.reach
        first, stop = (self.framing.first_from(n) * length for n in (stretch.begin, stretch.end))
        if len(stretch.channels) < 2 or first == stop:
            return {}
        reference = span(stretch, first, stop, stretch.channels[0]).reshape(-1, length)
        piece = self.size - 2 * reach
        pieces = _padded(reference.reshape(-1), -reference.size % piece).reshape(-1, piece)
        spectra = np.fft.rfft(pieces, self.size, norm="ortho")
        norms = np.sqrt(np.vecdot(reference, reference))[:, np.newaxis]
        near_lags = slice(reach - MONO_LAGS, reach + MONO_LAGS + 1)
        by_lag, by_block = [], []
        for channel in stretch.channels[1:]:
            other = span(stretch, first - reach, stop + reach, channel)
            around = sliding_window_view(_padded(other, pieces.size - reference.size), self.size)
            others = np.fft.rfft(around[::piece], norm="ortho")
            cross = (others * spectra.conj()).sum(axis=0)
            by_lag.append(np.fft.irfft(cross, self.size, norm="forward")[: 2 * reach + 1])
            wide = sliding_window_view(other, length + 2 * reach)[::length]
            near = sliding_window_view(wide, length, 1)[:, near_lags]
            scales = norms * np.sqrt(np.vecdot(near, near))
            correlations = np.vecdot(near, reference[:, np.newaxis]) / np.maximum(scales, 1e-30)
            sounding = (norms[:, 0] > 0) | near[:, MONO_LAGS].any(axis=1)
            by_block.append(np.append(correlations.sum(axis=0), sounding.sum()))
        return {
            "products by lag": np.array([by_lag], np.float64),
            "block correlations": np.array([by_block], np.float64),
        }

    def compared(self, tracks: Tracks, energies: Array) -> Compared:
        """The results, given each channel's energy. A lone channel is compared with itself."""
        if len(energies) < 2:
            return Compared(np.zeros(1), np.zeros(1), np.ones(1), reliability=1.0, is_mono=True)
        products, sums = (
            np.sum([block.sum(axis=0) for block in blocks(tracks[name])], axis=0)
            for name in ("products by lag", "block correlations")
        )
        energies = np.maximum(energies, POWER_FLOOR)
        products /= np.sqrt(energies[0] * energies[1:, np.newaxis])
        lags, heights = np.array([best_lag(row) for row in products]).T
        correlations = np.clip(sums[:, :-1] / np.maximum(sums[:, -1:], 1), -1, 1)
        return Compared(
            # Subtracting from 0 gives no delay as 0, where a minus sign would give -0.
            relative_delay=0 - 1000 * lags.round(2) / self.analysis.rate,
            balance=10 * np.log10(energies[0] / energies[1:]),
            correlation=correlations[:, MONO_LAGS],
            reliability=round(float(min(heights.min(), 1)), 3),
            is_mono=bool((correlations.max(axis=1) > MONO_CORRELATION).all()),
        )
