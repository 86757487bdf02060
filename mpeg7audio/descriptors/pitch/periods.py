"""Each frame's best period, which the fundamental, harmonicity and timbre share.

The autocorrelation of a Hann-windowed frame is divided by that of the window. This is Boersma's
method (1993), as in Praat, but without its search for a path across frames. The window is three of
the longest periods, and has the centre of the spectral frame. The best period is the shortest one
whose peak is nearly as high as the highest.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mpeg7audio.analysis.cutting import frame_starts, span
from mpeg7audio.analysis.extractor import Analysis, Extractor, Tracks
from mpeg7audio.analysis.framing import BATCH_SAMPLES
from mpeg7audio.analysis.peaks import refine
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array

LO_LIMIT = 40.0
WINDOW_PERIODS = 3
# The correlation has this many points at any sample rate, which puts lags about 22 us apart.
LAGS = 4096
# The spectrum is tilted down from here, in Hz. That widens the peaks and weakens hiss.
TILT = 2500.0
# In Hz: no rumble counts, and the weights rise from there until all the spectrum does.
RUMBLE, FULL_WEIGHT = 12.0, 28.0
# What a peak loses for each doubling of its lag, since every multiple of a period is one too.
OCTAVE_COST = 0.015
# A peak at the best lag divided by one of these wins if it has this share of the height.
DIVISORS = np.array([7, 6, 5, 4, 3, 2, 1])
DIVISOR_SHARE = 0.92
# The peak at lag zero ends where the correlation first falls under this.
DIP = 0.3
# The middle of the window must hold this share of its power, or the sound is a neighbour's.
PRESENT = 0.02


class _Correlator:
    """Frames of samples to normalised autocorrelations, and those to periods."""

    def __init__(self, rate: int) -> None:
        self.length = math.ceil(WINDOW_PERIODS * rate / LO_LIMIT)
        # The window's own correlation is so small at long lags that little padding is needed.
        self.size = min(
            factor << (math.ceil(1.2 * self.length / factor) - 1).bit_length()
            for factor in (2, 3, 5, 9)
        )
        self.lag_rate = rate * LAGS / self.size
        self.lags = math.ceil(self.lag_rate / LO_LIMIT) + 3
        self.bins = min(self.size, LAGS) // 2 + 1
        self.window = np.hanning(self.length + 2)[1:-1].astype(np.float32)
        spectrum = np.fft.rfft(self.window, self.size)[: self.bins]
        self.leakage = (spectrum[:32] / spectrum[0]).astype(np.complex64)
        hertz = np.arange(self.bins) * rate / self.size
        weights = np.interp(hertz, (RUMBLE, FULL_WEIGHT), (0, 1)) / (1 + (hertz / TILT) ** 2)
        self.weights = weights.astype(np.float32)
        taper = np.fft.irfft(np.abs(spectrum) ** 2, LAGS)[: self.lags]
        self.untaper = (taper[0] / taper).astype(np.float32)
        self.numbers = np.arange(self.lags, dtype=np.int16)
        self.preference = 1 - OCTAVE_COST * np.log2(self.numbers + np.float32(1))

    def correlate(self, frames: Array, padded: Array, power: Array) -> Array:
        """Frames by lags, with 1 at lag zero. `padded` and `power` are zeroed work space."""
        np.multiply(frames, self.window, out=padded[:, : self.length])
        spectra = np.fft.rfft(padded, norm="ortho")[:, : self.bins]
        # This takes each frame's mean out.
        spectra[:, : len(self.leakage)] -= spectra[:, :1] * self.leakage
        parts = spectra.view(np.float32)
        np.square(parts, out=parts)
        np.multiply(parts[:, ::2] + parts[:, 1::2], self.weights, out=power.real[:, : self.bins])
        correlation: Array = np.fft.irfft(power, LAGS)[:, : self.lags] * self.untaper
        correlation /= np.maximum(correlation[:, :1], 1e-30)
        return correlation

    def best_lags(self, correlation: Array) -> Array:
        """The whole lag of each frame's highest peak after the one at zero, or 0 if it has none."""
        dips = (correlation < DIP).argmax(axis=1).astype(np.int16)
        scores = correlation * self.preference
        scores[self.numbers <= dips[:, np.newaxis]] = 0
        return np.where(dips > 0, scores.argmax(axis=1), 0)

    def periods(self, correlation: Array, lags: Array) -> tuple[Array, Array]:
        """The period in seconds and the height of its peak. Both are 0 where there is no peak."""
        frames = np.arange(len(lags))
        rows = frames[:, np.newaxis, np.newaxis]
        # Climb to the true top of each candidate, which the cost of long lags has shifted.
        nearby = np.rint(lags[:, np.newaxis] / DIVISORS).astype(np.intp)[..., np.newaxis]
        nearby = np.clip(nearby + np.arange(-2, 3), 1, self.lags - 2)
        tops = np.take_along_axis(nearby, correlation[rows, nearby].argmax(2, keepdims=True), 2)
        left, middle, right = np.moveaxis(correlation[rows, tops + np.arange(-1, 2)], 2, 0)
        offsets, heights = refine(left, middle, right)
        is_peak = (middle >= left) & (middle >= right) & (lags[:, np.newaxis] > 0)
        heights = np.where(is_peak, heights, 0)
        # The last divisor is 1, so the last candidate is the best lag itself.
        undivided = heights[:, -1]
        chosen = (heights >= DIVISOR_SHARE * undivided[:, np.newaxis]).argmax(axis=1)
        height = np.where(undivided > 0, np.clip(heights[frames, chosen], 0, 1), 0)
        lag = tops[frames, chosen, 0] + offsets[frames, chosen]
        return np.where(height > 0, lag / self.lag_rate, 0), height


_correlator = lru_cache(maxsize=8)(_Correlator)


class Periods(Extractor):
    """Gives the tracks `period`, in seconds, and `periodicity`, from 0 to 1."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self.correlator = _correlator(analysis.rate)
        self.before = self.correlator.length
        self.after += self.correlator.length

    def measure(self, stretch: Stretch) -> Tracks:
        framing, correlator = self.analysis.framing, self.correlator
        starts = frame_starts(stretch, framing) + (framing.length - correlator.length) // 2
        if not len(starts):
            return dict.fromkeys(("period", "periodicity"), np.empty(0, np.float32))
        samples = span(stretch, starts[0], starts[-1] + correlator.length)
        windows = sliding_window_view(samples, correlator.length)
        batch = min(max(BATCH_SAMPLES // max(correlator.size, LAGS), 8), len(starts))
        padded = np.zeros((batch, correlator.size), np.float32)
        power = np.zeros((batch, LAGS // 2 + 1), np.complex64)
        correlation = np.empty((len(starts), correlator.lags), np.float32)
        lags = np.empty(len(starts), np.intp)
        for first in range(0, len(starts), batch):
            some = slice(first, first + batch)
            frames = windows[starts[some] - starts[0]]
            count = len(frames)
            correlation[some] = correlator.correlate(frames, padded[:count], power[:count])
            lags[some] = np.where(_is_present(frames), correlator.best_lags(correlation[some]), 0)
        period, height = correlator.periods(correlation, lags)
        return {"period": period.astype(np.float32), "periodicity": height.astype(np.float32)}


def _is_present(frames: Array) -> Array:
    """Whether the middle third of each frame varies, and is not far quieter than the rest."""
    third = frames.shape[1] // 3
    middle = frames[:, third:-third]
    loud: Array = 3 * np.vecdot(middle, middle) > PRESENT * np.vecdot(frames, frames)
    varies: Array = middle.max(axis=1) > middle.min(axis=1)
    return loud & varies


EXTRACTOR = Periods
