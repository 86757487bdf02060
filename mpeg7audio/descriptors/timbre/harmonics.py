"""The four harmonic timbre values, from the peaks at multiples of the fundamental.

A frame is eight periods of the recording's median pitch, so this takes a second pass. Peak h, of
frequency f and amplitude A, is the largest bin within a tenth of the fundamental of harmonic h.
"""

import math
from fractions import Fraction

import numpy as np

from mpeg7audio.analysis.cutting import row_means
from mpeg7audio.analysis.extractor import Analysis, Extractor, Tracks
from mpeg7audio.analysis.framing import BATCH_SAMPLES, Framing
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array, blocks, rows

NAMES = (
    "harmonic_spectral_centroid",
    "harmonic_spectral_deviation",
    "harmonic_spectral_spread",
    "harmonic_spectral_variation",
)
VARIATION_COLUMN = -1
PERIODS = 8
TOLERANCE = 0.1
# Frames count if the norm of their amplitudes is over this share of the largest.
AUDIBLE = 0.1
AMPLITUDE_FLOOR = 1e-12


def median_pitch(fundamental: Array) -> float:
    """The median over voiced frames, to a tenth of a cent, in fixed memory."""
    per_octave, octaves = 10_000, 14
    counts = np.zeros(per_octave * octaves, np.int64)
    for block in blocks(fundamental):
        steps = np.rint(np.log2(block[block > 0], dtype=np.float64) * per_octave)
        counts += np.bincount(steps.astype(np.intp), minlength=len(counts))
    return float(2 ** (np.searchsorted(counts.cumsum(), counts.sum() / 2) / per_octave))


def _largest_bins(
    spectra: Array, frames: Array, lowest: Array, highest: Array
) -> tuple[Array, Array]:
    """The number and the height of the largest bin in each range of some frame, ends included.

    NumPy has no argmax over ranges, and a loop over them takes ten times as long. But positive
    floats order as their bits do. So with a height in the high half of a 64-bit integer and its
    bin's number in the low half, one maximum gives both.
    """
    # One more bin gives a range that ends at Nyquist somewhere to stop.
    width = spectra.shape[1] + 1
    halves = np.zeros((len(spectra), width, 2), "<u4")
    halves[..., 0] = np.arange(width, dtype=np.uint32)
    halves[:, :-1, 1] = spectra.view("u4")
    origins = frames * width
    bounds = np.column_stack([origins + lowest, origins + highest + 1])
    peaks = np.maximum.reduceat(halves.view("<u8").ravel(), bounds.ravel())[::2]
    return peaks.astype(np.uint32), (peaks >> 32).astype(np.uint32).view(np.float32)


class Peaks:
    """The harmonic peaks of some frames in one flat list, since pitches differ in how many fit.

    `spectra` are float32 magnitudes, frames by bins, and `pitches` are in bins.
    """

    def __init__(self, spectra: Array, pitches: Array) -> None:
        top = spectra.shape[1] - 1
        self.counts = np.maximum(top / pitches, 1).astype(np.intp)
        self.firsts = np.cumsum(self.counts) - self.counts
        self.harmonics = np.arange(1, self.counts.sum() + 1) - self._each(self.firsts)
        pitch = self._each(pitches)
        lowest, highest = (
            np.minimum((self.harmonics + reach) * pitch + 0.5, top).astype(np.intp)
            for reach in (-TOLERANCE, TOLERANCE)
        )
        bins, heights = _largest_bins(spectra, self._each(np.arange(len(spectra))), lowest, highest)
        self.bins = bins.astype(np.float64)
        self.amplitudes = np.maximum(heights, AMPLITUDE_FLOOR, dtype=np.float64)

    def _each(self, of_frames: Array) -> Array:
        """A frame's value for each of its peaks."""
        return np.repeat(of_frames, self.counts)

    def _sum(self, of_peaks: Array) -> Array:
        return np.add.reduceat(of_peaks, self.firsts)

    def values(self, spacing: float) -> Array:
        """Rows of the norm of the amplitudes, then NAMES, for bins `spacing` Hz apart."""
        squares = self.amplitudes**2
        energy = self._sum(squares)
        centroid = self._sum(self.bins * self.amplitudes) / self._sum(self.amplitudes)
        variance = self._sum(squares * (self.bins - self._each(centroid)) ** 2) / energy
        spread = np.sqrt(variance) / centroid
        columns = np.sqrt(energy), centroid * spacing, self._deviation(), spread, self._variation()
        return np.column_stack(columns)

    def _deviation(self) -> Array:
        """The mean distance, in nepers, of each peak from the mean of it and its neighbours."""
        # Neighbours in the list are not neighbours where one frame ends and the next begins.
        lasts = self.firsts + self.counts - 1
        below, above = np.roll(self.amplitudes, 1), np.roll(self.amplitudes, -1)
        below[self.firsts] = above[lasts] = 0
        sums = self.amplitudes + below + above
        counts = np.full(len(sums), 3, np.int8)
        counts[self.firsts] -= 1
        counts[lasts] -= 1
        distances = np.abs(np.log((self.amplitudes * counts / sums).astype(np.float32)))
        deviation: Array = self._sum(distances) / self.counts
        return deviation

    def _variation(self) -> Array:
        """1 less the cosine with the frame before, over shared harmonics. The first gets 0."""
        counts_before = self._each(np.append(0, self.counts[:-1]))
        shared = (self.harmonics <= counts_before) | (counts_before == 0)
        now = np.where(shared, self.amplitudes, 0)
        before = np.where(shared, self.amplitudes[np.arange(len(now)) - counts_before], 0)
        cosines = self._sum(now * before) / np.sqrt(self._sum(now**2) * self._sum(before**2))
        variation: Array = np.maximum(1 - cosines, 0)
        return variation


class Harmonics(Extractor):
    """Measures the voiced frames, given the fundamental of every spectral frame."""

    def __init__(self, analysis: Analysis, fundamental: Array) -> None:
        super().__init__(analysis)
        self.fundamental = fundamental
        median = median_pitch(fundamental)
        length = (math.floor(PERIODS * analysis.rate / median + 0.5) + 1) | 1
        self.framing = Framing(analysis.rate, Fraction(length // 2 + 1, analysis.rate), length)
        self.size = 2 * self.framing.fft_size
        self.window = np.hamming(length).astype(np.float32)
        # The variation of a stretch's first frame needs the frame before it.
        self.before = self.after = length + 1

    def measure(self, stretch: Stretch) -> Tracks:
        own = stretch.frames(self.framing)
        measured = [np.empty((0, 1 + len(NAMES)))]
        batch = max(BATCH_SAMPLES // self.size, 1)
        for first in own[::batch]:
            numbers = range(max(first - 1, 0), min(first + batch, own.stop))
            pitches = self._pitches(numbers)
            voiced = np.flatnonzero(pitches)
            if len(voiced):
                frames = self.framing.cut(stretch.mono, stretch.offset, numbers)[voiced]
                values = self._values(frames, pitches[voiced])
                after_a_gap = np.diff(voiced, prepend=-2) > 1
                values[after_a_gap, VARIATION_COLUMN] = 0
                measured.append(values[voiced + numbers.start >= first])
        return {"harmonic frames": np.concatenate(measured)}

    def _pitches(self, numbers: range) -> Array:
        """The fundamental of the spectral frame whose centre is nearest to each frame's."""
        spectral = self.analysis.framing
        centres = self.framing.starts(numbers) + (self.framing.length - spectral.length) / 2
        nearest = np.rint(centres / float(spectral.step)).astype(np.intp)
        nearest = np.clip(nearest, 0, len(self.fundamental) - 1)
        pitches: Array = rows(self.fundamental, nearest[0], nearest[-1] + 1)[nearest - nearest[0]]
        return pitches

    def _values(self, frames: Array, pitches: Array) -> Array:
        frames -= row_means(frames)
        padded = np.zeros((len(frames), self.size), np.float32)
        np.multiply(frames, self.window, out=padded[:, : self.framing.length])
        spacing = self.analysis.rate / self.size
        # A pitch far under the median has harmonics closer than the bins, which cannot be told.
        in_bins = np.clip(pitches.astype(np.float64) / spacing, 2, self.size // 2)
        return Peaks(np.abs(np.fft.rfft(padded, norm="ortho")), in_bins).values(spacing)


def harmonic_timbre(frames: Array) -> dict[str, float]:
    """The mean of each value over the audible frames, or nothing if there are no frames."""
    if not len(frames):
        return {}
    threshold = AUDIBLE * max(block[:, 0].max() for block in blocks(frames))
    count, totals = 0, np.zeros(len(NAMES))
    for block in blocks(frames):
        audible = block[block[:, 0] > threshold, 1:]
        count, totals = count + len(audible), totals + audible.sum(axis=0)
    return dict(zip(NAMES, (totals / count).tolist(), strict=True))
