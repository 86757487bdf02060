"""AudioHarmonicity: how periodic each frame is, and up to what frequency.

HarmonicRatio, from 0 to 1, is the normalised correlation of a frame with the samples one period
earlier. Subtracting the best multiple of those samples is a comb filter that removes what is
periodic. UpperLimitOfHarmonicity, in octaves from 1 kHz, is the highest frequency above which
that filter removes more than half of the power.

The period is that of the tracked fundamental, so this takes a second pass. An unvoiced frame is
measured at its own likeliest period.
"""

import math
from fractions import Fraction
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mpeg7audio.analysis.cutting import frame_starts, row_means, span
from mpeg7audio.analysis.extractor import Analysis, Extracted, Extractor, Measured, Tracks
from mpeg7audio.analysis.framing import BATCH_SAMPLES
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array, rows
from mpeg7audio.description.bands import Bands
from mpeg7audio.description.series import Series
from mpeg7audio.descriptors.pitch import periods
from mpeg7audio.descriptors.spectrum.envelope import band_filters

# The upper limit is one of these edges, and is the lowest for a frame with no harmonic part.
EDGES = Bands(31.25, 32000.0, Fraction(1, 8))

# Periods are rounded to a quarter of a sample, by windowed sinc filters of 2 x REACH + 1 taps.
PHASES, REACH = 4, 4
_DISTANCES = np.arange(-REACH, REACH + 1) - np.arange(1, PHASES)[:, np.newaxis] / PHASES
_SINCS = np.sinc(_DISTANCES) * np.cos(np.pi / 2 * _DISTANCES / (REACH + 1)) ** 2
_DELAYS = (_SINCS / _SINCS.sum(axis=1, keepdims=True)).astype(np.float32)
# Samples in each row of the matrix product that applies those filters.
ROW = 24
# The track of each frame's power between those edges.
FINE_ENVELOPE = "fine envelope"


@cache
def _delay_matrices() -> Array:
    """For each filter, old samples by new ones. Each column has its taps one row further down."""
    matrices = np.zeros((len(_DELAYS), ROW + 2 * REACH, ROW), np.float32)
    for column in range(ROW):
        matrices[:, column : column + 2 * REACH + 1, column] = _DELAYS[:, ::-1]
    return matrices


def delayed(samples: Array) -> Array:
    """A row for each of the PHASES, a quarter of a sample later than the one before.

    A matrix product is quicker than `np.convolve` for so few taps.
    """
    count = -(-len(samples) // ROW)
    padded = np.pad(samples, (REACH, count * ROW - len(samples) + REACH))
    pieces = np.ascontiguousarray(sliding_window_view(padded, ROW + 2 * REACH)[::ROW])
    result = np.empty((PHASES, count, ROW), np.float32)
    result[0] = pieces[:, REACH:-REACH]
    np.matmul(pieces, _delay_matrices(), out=result[1:])
    return result.reshape(PHASES, -1)[:, : len(samples)]


def comb(frames: Array, earlier: Array, periodic: Array) -> tuple[Array, Array]:
    """The harmonic ratio, and what the comb filter leaves. Both arrays of frames are overwritten.

    `earlier` is each frame as it was one period before, and `periodic` says which have a period.
    """
    # A DC offset would correlate at any lag.
    earlier -= row_means(earlier)
    product = np.where(periodic, np.maximum(np.vecdot(frames, earlier), 0), 0)
    gain = product / np.maximum(np.vecdot(earlier, earlier), 1e-30)
    centred = frames - row_means(frames)
    explained = gain * product / np.maximum(np.vecdot(centred, centred), 1e-30)
    earlier *= gain[:, np.newaxis]
    frames -= earlier
    return np.sqrt(np.minimum(explained, 1)), frames


def upper_limit(whole: Array, combed: Array, edges: Array) -> Array:
    """One of `edges` for each frame, from its envelopes before and after the comb filter."""
    removed = _power_above(combed) < 0.5 * _power_above(whole)
    highest = edges[::-1][removed.argmax(axis=1)]
    limits: Array = np.where(removed.any(axis=1), highest, edges[0])
    return limits


def _power_above(envelope: Array) -> Array:
    """The power above each edge, from the highest edge down."""
    return np.cumsum(envelope[:, :0:-1], axis=1)


def _bands_at(rate: int) -> Bands:
    return EDGES.within(0.499 * rate)


class Combing(Extractor):
    """Uses the spectral frames. The first ones, with no past, are compared with what follows."""

    def __init__(self, analysis: Analysis, tracks: Tracks, fundamental: Array | None) -> None:
        super().__init__(analysis)
        self.candidates, self.envelope = tracks["pitch candidates"], tracks[FINE_ENVELOPE]
        self.fundamental = fundamental
        self.framing = analysis.framing
        self.before = math.ceil(1.1 * analysis.rate / analysis.settings.pitch_range[0]) + 2 * REACH
        self.after += self.before
        bands = _bands_at(analysis.rate)
        self.filters = band_filters(self.framing, bands)
        self.octaves = np.log2(np.array(bands.edges) / 1000).round(3).astype(np.float32)

    def measure(self, stretch: Stretch) -> Tracks:
        starts = frame_starts(stretch, self.framing)
        ratio, limit = np.zeros((2, len(starts)), np.float32)
        tracks = {"harmonic_ratio": ratio, "upper_limit_of_harmonicity": limit}
        if not len(starts):
            return tracks
        number = self.framing.first_from(stretch.begin)
        hertz = self._pitches(number, len(starts))
        periods_in_samples = self.analysis.rate / np.where(hertz > 0, hertz, np.inf)
        lags = np.rint(periods_in_samples * PHASES).astype(np.intp)
        lags = np.where(lags > (starts - REACH) * PHASES, -lags, lags)
        origin = starts[0] - self.before
        samples = span(stretch, origin, starts[-1] + self.after)
        windows = sliding_window_view(delayed(samples), self.framing.length, axis=1)
        whole = rows(self.envelope, number, number + len(starts))
        batch = max(BATCH_SAMPLES // self.framing.fft_size, 1)
        for first in range(0, len(starts), batch):
            some = slice(first, first + batch)
            frames = windows[0, starts[some] - origin]
            earlier = windows[lags[some] % PHASES, starts[some] - origin - lags[some] // PHASES]
            ratio[some], combed = comb(frames, earlier, lags[some] != 0)
            left = self.filters(self.framing.power(combed))
            limit[some] = upper_limit(whole[some], left, self.octaves)
        return tracks

    def _pitches(self, first: int, count: int) -> Array:
        """In Hz, for some frames. One with no candidate at all gets 0."""
        places = periods.positions(np.arange(first, first + count), self.framing.hop)
        nearest = np.minimum(np.rint(places).astype(np.intp), len(self.candidates) - 1)
        near = rows(self.candidates, nearest[0], nearest[-1] + 1)
        likeliest: Array = near[nearest - nearest[0], 0, periods.HERTZ]
        if self.fundamental is None:
            return likeliest
        tracked = rows(self.fundamental, first, first + count)
        return np.where(tracked > 0, tracked, likeliest)


class Harmonicity(Extractor):
    """Combs the recording once its pitch is known."""

    needs = ("fundamental",)
    context = 30

    def measure(self, stretch: Stretch) -> Tracks:
        # Other descriptors have these spectra made in the first pass anyway.
        framing = self.analysis.framing
        filters = band_filters(framing, _bands_at(self.analysis.rate))
        return {FINE_ENVELOPE: filters(stretch.power(framing))}

    def finish(self, measured: Measured) -> Extracted:
        series = measured.series.get("fundamental")
        fundamental = None if series is None else series.values
        tracks = measured.again(Combing(self.analysis, measured.tracks, fundamental))
        return Extracted(
            tuple(
                Series(name, {"raw": tracks[name]}, self.analysis.settings.hop)
                for name in ("harmonic_ratio", "upper_limit_of_harmonicity")
            )
        )


EXTRACTOR = Harmonicity
