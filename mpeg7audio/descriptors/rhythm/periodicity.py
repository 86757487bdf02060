"""How the onsets around each element of the tempo series repeat: their autocorrelation."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mpeg7audio.description.arrays import Array, rows
from mpeg7audio.descriptors.rhythm import onsets
from mpeg7audio.descriptors.rhythm.onsets import FRAME_RATE

# In frames: an element, and the longest lag, which is six of the slowest beats.
ELEMENT = 4 * FRAME_RATE
LAGS = 9 * FRAME_RATE + 20
FFT_SIZE = 2304
# An onset is what stands above the mean of this many frames (Davies and Plumbley 2007).
SURROUNDINGS = 31
# It is blurred by this many frames, since players are not exact.
BLUR = 1.6
# A neighbouring element counts for this much.
NEIGHBOUR = 0.5
# A correlation is shrunk towards 0 as if it had this many more pairs of frames.
DOUBT = 50
# A sound is steady if its accents deviate by under this share of its level, and its centroid by
# under so many bands, as a mean over the frames of a short note.
STEADY_ACCENTS, STEADY_CENTROID, SHORT_NOTE = 0.035, 0.5, 31
# Elements in one step of the work, and those on each side that it depends on.
BLOCK, MARGIN = 64, 5


@dataclass(frozen=True)
class Periodicity:
    """Some consecutive elements. Every array has one row for each."""

    # Elements by signals by lags. The signals are onsets.FLUX, ACCENTS and BASS.
    correlations: Array
    # Nothing happens in it, however regularly the measures ripple.
    is_steady: Array
    # Near 0 or under for speech and noise, and over 0.3 for music that holds its notes.
    sustain: Array


def periodicities(table: Array) -> Iterator[Periodicity]:
    """Block by block, from frames by `onsets.COLUMNS`."""
    for first in range(0, len(table), BLOCK * ELEMENT):
        start = max(first - MARGIN * ELEMENT, 0)
        part = rows(table, start, first + (BLOCK + MARGIN) * ELEMENT).T.astype(np.float64)
        own = slice((first - start) // ELEMENT, (first - start) // ELEMENT + BLOCK)
        signals = np.array([_standard_onsets(rises) for rises in part[: onsets.LEVEL]])
        yield Periodicity(_correlations(signals)[own], _is_steady(part)[own], _sustain(part)[own])


def at_lags(correlations: Array, lags: Array) -> Array:
    """Values between the lags of the last axis. Past the longest there is no correlation."""
    whole = np.minimum(lags.astype(np.intp), LAGS - 2)
    share = lags - whole
    values = correlations[..., whole] * (1 - share) + correlations[..., whole + 1] * share
    return np.where(lags < LAGS - 1, values, 0)


def _moving_mean(values: Array, length: int) -> Array:
    totals, places = np.append(0, np.cumsum(values)), np.arange(len(values))
    firsts = np.maximum(places - length // 2, 0)
    stops = np.minimum(places + length // 2 + 1, len(values))
    means: Array = (totals[stops] - totals[firsts]) / (stops - firsts)
    return means


def _ratio(above: Array, below: Array) -> Array:
    """0 where there is nothing to divide by."""
    ratio: Array = above / np.where(below > 0, below, np.inf)
    return ratio


def _standard_onsets(rises: Array) -> Array:
    """With a mean of 0 and a variance of 1 everywhere, so that loud passages count no more."""
    peaks = np.maximum(rises - _moving_mean(rises, SURROUNDINGS), 0)
    reach = round(3 * BLUR)
    bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) / BLUR) ** 2)
    peaks = np.convolve(peaks, bell)[reach:-reach]
    peaks -= _moving_mean(peaks, 2 * ELEMENT)
    # The second term keeps rounding errors in a silence from being scaled up.
    variance = _moving_mean(peaks**2, 2 * ELEMENT) + 1e-10 * np.mean(peaks**2)
    return _ratio(peaks, np.sqrt(variance))


def _with_neighbours(of_elements: Array) -> Array:
    sums = of_elements.copy()
    sums[1:] += NEIGHBOUR * of_elements[:-1]
    sums[:-1] += NEIGHBOUR * of_elements[1:]
    return sums


def _lagged_products(signals: Array) -> Array:
    """Elements by signals by lags: each element times what comes that long before and after."""
    padded = np.pad(signals, ((0, 0), (LAGS, LAGS + -signals.shape[1] % ELEMENT)))
    around = sliding_window_view(padded, ELEMENT + 2 * LAGS, axis=1)[:, ::ELEMENT].swapaxes(0, 1)
    own = np.fft.rfft(around[..., LAGS:-LAGS], FFT_SIZE)
    products = np.fft.irfft(np.fft.rfft(around, FFT_SIZE) * own.conj())
    both: Array = products[..., LAGS : 2 * LAGS] + products[..., LAGS:0:-1]
    return both


def _correlations(signals: Array) -> Array:
    with_ones = np.vstack([signals, np.ones(signals.shape[1])])
    sums = _with_neighbours(_lagged_products(with_ones))
    products, pairs = sums[:, :-1], sums[:, -1:]
    correlations: Array = products / (pairs + DOUBT)
    return correlations


def _sums(values: Array) -> Array:
    return np.add.reduceat(values, np.arange(0, len(values), ELEMENT))


def _elements(values: Array) -> Array:
    """Elements by frames. The last may be very short, so it reaches back to be as long."""
    windows = sliding_window_view(values, min(ELEMENT, len(values)))
    elements: Array = windows[np.minimum(np.arange(0, len(values), ELEMENT), len(windows) - 1)]
    return elements


def _is_steady(part: Array) -> Array:
    accents, level = _elements(part[onsets.ACCENTS]), _elements(part[onsets.LEVEL])
    centroid = _elements(_moving_mean(part[onsets.CENTROID], SHORT_NOTE))
    is_even = accents.std(axis=1) <= STEADY_ACCENTS * level.mean(axis=1)
    is_steady: Array = is_even & (centroid.std(axis=1) < STEADY_CENTROID)
    return is_steady


def _sustain(part: Array) -> Array:
    """Speech glides and stops for every syllable, where music holds (Scheirer and Slaney 1997)."""
    amplitude = part[onsets.AMPLITUDE]
    swings = np.abs(amplitude - _moving_mean(amplitude, FRAME_RATE))
    held, detail, swung, total = (
        _with_neighbours(_sums(values))
        for values in (part[onsets.HELD], part[onsets.DETAIL], swings, amplitude)
    )
    sustain: Array = _ratio(held, detail) - _ratio(swung, total)
    return sustain
