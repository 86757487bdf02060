"""AudioTempo: beats per minute every 4 s, weighted by a reliability from 0 to 1.

Onset strength is the rise in level, summed over octave bands: a half-wave rectified spectral flux.
Its autocorrelation over the 8 s around an element peaks at every multiple of the beat. The beat is
the shortest period that is nearly as strong as the best, and its multiples refine it. An element
with no beat holds 0 with weight 0.
"""

from fractions import Fraction

import numpy as np

from mpeg7audio.analysis.extractor import Analysis, Extracted, Extractor, Measured, Tracks
from mpeg7audio.analysis.framing import Framing
from mpeg7audio.analysis.peaks import refine
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array, rows
from mpeg7audio.description.bands import Bands
from mpeg7audio.description.series import Series
from mpeg7audio.descriptors.spectrum.envelope import band_filters

LO_LIMIT, HI_LIMIT = 40.0, 220.0
HOP = Fraction(4)
# Onset frames in a second, and in the window of one element.
FRAME_RATE = 100
WINDOW = 8 * FRAME_RATE
BANDS = Bands(125.0, 4000.0, Fraction(1))
# A band's level is its power raised to this, which brings a bass drum and a snare closer.
COMPRESSION = 0.37
# Cymbals mostly mark divisions of the beat, so the highest bands count for less.
BAND_WEIGHTS = np.array([0.7, 0.8, 1, 1, 1, 0.7, 0.15], np.float32)
# A rise is measured over this many frames, and smoothed by this window.
RISE = 2
SMOOTHING = np.hanning(7)[1:-1] / 3
# Onsets are limited to these shares of a strong one, so that accents and ghost notes do not count.
GHOST_NOTE, ACCENT = 0.25, 0.47
# Lags reach this share of the window, and three beats must fit in that.
LONGEST_LAG = 0.75
MULTIPLES = np.arange(1, 9)
# The share of the best strength that a tempo needs. A very fast one is less likely, so the share
# rises between these two tempi.
USUAL_SHARE, VERY_FAST_SHARE = 0.64, 0.85
FAST_BPM, VERY_FAST_BPM = 185, 200
# The weakest correlation that is a beat, and the weakest onsets, as a share of the mean level.
RELIABLE, DISTINCT = 0.25, 0.03


def onset_strength(levels: Array) -> Array:
    """One value for each frame of band levels, but for the first RISE."""
    rises = np.maximum(levels[RISE:] - levels[:-RISE], 0).sum(axis=1, dtype=np.float64)
    return np.convolve(rises, SMOOTHING, "same")


def _correlation_peaks(onsets: Array) -> tuple[Array, Array]:
    """The lags and heights of the peaks in the normalised autocorrelation."""
    products = np.fft.irfft(np.abs(np.fft.rfft(onsets, 2 * WINDOW)) ** 2)
    energy = np.cumsum(onsets**2)
    heads, tails = energy[::-1], energy[-1] - np.append(0, energy[:-1])
    lags = int(LONGEST_LAG * len(onsets)) + 2
    correlation = products[:lags] / np.sqrt(heads * tails + 1e-4 * energy[-1] ** 2 + 1e-300)[:lags]
    left, middle, right = correlation[:-2], correlation[1:-1], correlation[2:]
    # Importing scipy.signal for `find_peaks` would take three times as long as describing a clip.
    tops = np.flatnonzero((middle > left) & (middle >= right) & (middle > 0))
    offsets, heights = refine(left[tops], middle[tops], right[tops])
    return tops + 1 + offsets, heights


def beat(levels: Array) -> tuple[float, float]:
    """Beats per minute and their reliability, from frames by band levels, or else zeros."""
    if len(levels) < FRAME_RATE:
        return 0, 0
    onsets = onset_strength(levels)
    if onsets.std() <= DISTINCT * levels.sum() / len(levels):
        return 0, 0
    usual, strong = np.percentile(onsets, (50, 99))
    rise = strong - usual
    onsets = np.clip(onsets, usual + GHOST_NOTE * rise, usual + ACCENT * rise)
    lags, heights = _correlation_peaks(onsets - onsets.mean())
    tempi = 60 * FRAME_RATE / lags
    in_range = (tempi > 0.99 * LO_LIMIT) & (tempi < 1.01 * HI_LIMIT)
    candidates = np.flatnonzero(in_range & (3 * lags < LONGEST_LAG * len(onsets)))
    if not len(candidates):
        return 0, 0
    expected = np.outer(lags[candidates], MULTIPLES)
    nearest = np.abs(expected[..., np.newaxis] - lags).argmin(axis=2)
    in_time = np.abs(lags[nearest] - expected) < 1.5 + 0.5 * MULTIPLES
    support = np.where(in_time, heights[nearest], 0)
    # A beat goes on. An off-beat figure correlates at one lag, but not at three times that.
    once, twice, thrice = support.T[:3]
    strengths = np.minimum((once + twice + thrice) / 3, (once + thrice) / 2)
    shares = np.interp(tempi[candidates], (FAST_BPM, VERY_FAST_BPM), (USUAL_SHARE, VERY_FAST_SHARE))
    best = int((strengths >= shares * strengths.max()).argmax())
    if strengths[best] < RELIABLE:
        return 0, 0
    weights = support[best] ** 2 * MULTIPLES
    tempo = 60 * FRAME_RATE * (weights @ MULTIPLES) / (weights @ lags[nearest[best]])
    return min(max(tempo, LO_LIMIT), HI_LIMIT), min(strengths[best], 1)


class Tempo(Extractor):
    """Uses spectra 10 ms apart, whatever the chosen hop."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self.framing = Framing.spectral(analysis.rate, Fraction(1, FRAME_RATE))
        self.filters = band_filters(self.framing, BANDS)

    def measure(self, stretch: Stretch) -> Tracks:
        power = self.filters(stretch.power(self.framing))
        return {"band levels": power**COMPRESSION * BAND_WEIGHTS}

    def finish(self, measured: Measured) -> Extracted:
        levels, step = measured.tracks["band levels"], int(HOP * FRAME_RATE)
        beats = []
        for start in range(0, len(levels), step):
            first = max(min(start - (WINDOW - step) // 2, len(levels) - WINDOW), 0)
            beats.append(beat(rows(levels, first, first + WINDOW)))
        tempi, reliabilities = np.array(beats, np.float32).T.copy()
        if not reliabilities.any():
            limits = f"{LO_LIMIT:g} and {HI_LIMIT:g} BPM"
            return Extracted(notes=(f"no tempo: the sound has no steady beat between {limits}",))
        attributes = {"loLimit": LO_LIMIT, "hiLimit": HI_LIMIT}
        return Extracted(
            (Series("tempo", {"raw": tempi, "weight": reliabilities}, HOP, attributes),)
        )


EXTRACTOR = Tempo
