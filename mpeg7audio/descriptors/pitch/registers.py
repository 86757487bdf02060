"""The periods at which a frame nearly repeats, over all the pitches that there are.

A frame's autocorrelation is divided by that of its window (Boersma 1993, as in Praat), and is
measured against its own mean over the shorter lags (de Cheveigné and Kawahara 2002, YIN), so that
rumble is not periodic. One window cannot both hold three periods of a double bass and follow a
voice. So each of three registers has its own window, and a sample rate to suit.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mpeg7audio.analysis.peaks import refine
from mpeg7audio.description.arrays import Array

# The lowest pitch of each register, in Hz, from the top down. A window holds three such periods.
LOWEST_PITCHES = (125.0, 62.5, 30.0)
WINDOW_PERIODS = 3
# The top register is analysed at this rate or a little over, and up to this frequency. It looks
# for pitches as high as that, so that the multiples of a whistle's period are known for such.
TOP_RATE, TOP_FREQUENCY = 20000, 10000.0
# The others have at least this many samples in a window.
WINDOW_SAMPLES = 240
# A register's lowest two octaves are a span of their own. A span takes only so many harmonics of
# its lowest pitch, so long lags can be far apart, which saves half of the work.
SPAN, HARMONICS = 4, 32
# They fade out from this share of the highest.
FADE = 0.7
# Spans overlap by this ratio, so that no peak falls between two.
OVERLAP = 1.02
# The spectrum is tilted down from here, in Hz, since the lowest harmonics are the steadiest.
TILT = 1000.0
# Lags in one period of the highest frequency.
LAGS_PER_PERIOD = 3.5
LOWEST_PEAK = 0.2


@dataclass(frozen=True)
class Peaks:
    """Peaks of correlation: the frame of each, its period in seconds, and its height."""

    frames: Array
    periods: Array
    heights: Array


class _Span:
    """The correlation at the periods of some pitches, as a matrix product with power spectra."""

    def __init__(self, hertz: Array, window_power: Array, lowest: float, highest: float) -> None:
        top = HARMONICS * lowest
        self._bins = np.searchsorted(hertz, top, "right")
        # A sharp edge would cut a peak in two, and half a peak seems to repeat for too long.
        fade = np.interp(hertz[: self._bins, np.newaxis], (FADE * top, top), (1, 0))
        self._step = 1 / (LAGS_PER_PERIOD * hertz[self._bins - 1])
        lags = np.arange(math.ceil(OVERLAP / lowest / self._step) + 2) * self._step
        cosines = np.cos(2 * np.pi * np.outer(hertz[: self._bins], lags))
        of_window = window_power[: self._bins] @ cosines
        correlations = cosines * (of_window[0] / of_window)
        # The mean up to each lag, by the trapezoid rule.
        areas = np.cumsum(correlations, axis=1) - (correlations + 1) / 2
        means = areas / np.maximum(np.arange(len(lags)), 1)
        self._first = max(int(1 / (OVERLAP * highest * self._step)) - 1, 1)
        self._correlations = (fade * correlations[:, self._first :]).astype(np.float32)
        self._means = (fade * means[:, self._first + 1 : -1]).astype(np.float32)
        self._fade = fade[:, 0].astype(np.float32)

    def peaks(self, spectra: Array, floors: Array) -> Peaks:
        power = spectra[:, : self._bins]
        correlation, totals = power @ self._correlations, np.vecdot(power, self._fade)
        left, middle, right = correlation[:, :-2], correlation[:, 1:-1], correlation[:, 2:]
        least = LOWEST_PEAK * np.maximum(totals, floors)[:, np.newaxis]
        is_peak = (middle > left) & (middle >= right) & (middle > least)
        frames, lags = np.divmod(np.flatnonzero(is_peak), is_peak.shape[1])
        offsets, tops = refine(left[frames, lags], middle[frames, lags], right[frames, lags])
        means = (power @ self._means)[frames, lags]
        heights = (tops - means) / np.maximum(totals[frames] - means, floors[frames])
        periods = (self._first + 1 + lags + offsets) * self._step
        high = heights > LOWEST_PEAK
        return Peaks(frames[high], periods[high], heights[high])


class Register:
    """Finds pitches from `lowest` to `highest` in every `factor`th sample of a recording."""

    def __init__(self, rate: int, factor: int, lowest: float, highest: float) -> None:
        self.factor = factor
        own_rate = rate / factor
        self.length = round(WINDOW_PERIODS * own_rate / lowest) | 1
        # The window's own correlation is so small at long lags that little padding is needed.
        self._size = _fast_size(1.2 * self.length)
        window = np.hanning(self.length + 2)[1:-1]
        # This scale makes a spectrum sum to about the frame's power, in every register.
        self._window = (window * math.sqrt(2 * self._size / (window @ window))).astype(np.float32)
        self._averaging = (window / window.sum()).astype(np.float32)
        hertz = np.fft.rfftfreq(self._size, 1 / own_rate)
        hertz = hertz[hertz <= TOP_FREQUENCY]
        self._tilt = (1 / (1 + (hertz / TILT) ** 2)).astype(np.float32)
        window_power = np.abs(np.fft.rfft(window, self._size)) ** 2
        # Every other bin stands for its negative frequency too.
        self._tilt[0] /= 2
        window_power[0] /= 2
        hertz = _without_tilt_bias(hertz, window_power[: len(hertz)])
        edges = (highest, SPAN * lowest, lowest) if highest > SPAN * lowest else (highest, lowest)
        self._spans = [_Span(hertz, window_power, low, high) for high, low in pairwise(edges)]

    def spectra(self, samples: Array, centres: Array) -> Array:
        """Tilted power, frames by bins, of the windows around these of its own samples."""
        frames = sliding_window_view(samples, self.length)[centres - self.length // 2]
        frames -= np.vecdot(frames, self._averaging)[:, np.newaxis]
        padded = np.zeros((len(frames), self._size), np.float32)
        np.multiply(frames, self._window, out=padded[:, : self.length])
        parts = np.fft.rfft(padded, norm="forward").view(np.float32)[:, : 2 * len(self._tilt)]
        np.square(parts, out=parts)
        power: Array = parts[:, ::2] + parts[:, 1::2]
        power *= self._tilt
        return power

    def peaks(self, spectra: Array, floors: Array) -> list[Peaks]:
        """Each span's, from the top down. A frame with less power than its floor has lower ones."""
        return [span.peaks(spectra, floors) for span in self._spans]


def _without_tilt_bias(hertz: Array, window_power: Array) -> Array:
    """The frequency that each bin stands for, since the tilt pulls a peak down by up to 2 cents."""
    peak_variance = window_power @ hertz**2 / window_power.sum()
    unbiased: Array = hertz + peak_variance * 2 * hertz / (TILT**2 + hertz**2)
    return unbiased


def _fast_size(least: float) -> int:
    """The smallest length of at least this that the FFT is quick at."""
    return min(odd << (math.ceil(least / odd) - 1).bit_length() for odd in (1, 3, 5, 9))


@lru_cache(maxsize=16)
def registers(rate: int, lowest_wanted: float) -> tuple[Register, ...]:
    """From the top down, as far as is wanted. Each one's factor is a multiple of the last's."""
    factor, highest = max(rate // TOP_RATE, 1), TOP_FREQUENCY
    found: list[Register] = []
    for lowest in LOWEST_PITCHES:
        if found:
            factor *= max(int(WINDOW_PERIODS * rate / factor / lowest / WINDOW_SAMPLES), 1)
        found.append(Register(rate, factor, lowest, highest))
        if lowest <= lowest_wanted:
            break
        highest = lowest
    return tuple(found)
