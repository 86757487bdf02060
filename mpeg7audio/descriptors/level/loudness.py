"""Loudness, loudness range and true peak, as EBU R 128 measures them.

Loudness is that of ITU-R BS.1770-4, in LUFS: the gated mean of the K-weighted power of all the
channels. Its range is that of EBU Tech 3342, in LU. The short-term loudness has a value each
second, for the three seconds from there. MPEG-7 has no such descriptors, so they are extensions.
"""

import math
from fractions import Fraction

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mpeg7audio.analysis.cutting import Blocks, block_framing, span
from mpeg7audio.analysis.extractor import Analysis, Extracted, Extractor, Measured, Tracks
from mpeg7audio.analysis.filters import POWER_FLOOR
from mpeg7audio.analysis.settings import Settings
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array
from mpeg7audio.description.series import Series
from mpeg7audio.descriptors.level.true_peak import TruePeak

BLOCK = Fraction(1, 10)
# Windows, in blocks.
MOMENTARY, SHORT_TERM, SECOND = 4, 30, 10
# Gates: in LUFS, and in LU under the mean of what passes that.
ABSOLUTE_GATE, LOUDNESS_GATE, RANGE_GATE = -70, 10, 20
RANGE_PERCENTILES = (10, 95)
# The K-weighting's gain at 997 Hz, in dB.
OFFSET = 0.691
SURROUND_WEIGHT = 1.41

# BS.1770 gives its two filters at 48 kHz only. These analogue prototypes give them at any rate.
SHELF_HZ, SHELF_Q, SHELF_DB, SHELF_MIDDLE = 1681.974451, 0.707175237, 3.999843854, 0.499666774
HIGH_PASS_HZ, HIGH_PASS_Q = 38.13547088, 0.500327037
# After this many seconds, the filters' response has fallen under a float's precision.
RESPONSE = 0.07


def k_weighting(frequencies: Array, rate: int) -> Array:
    """The complex response of the shelf and the high-pass, after the bilinear transform."""
    warped = 1j * np.tan(np.pi * np.minimum(frequencies / rate, 0.4999999))
    corner = math.tan(math.pi * HIGH_PASS_HZ / rate)
    s = warped / corner
    # The standard leaves this filter's numerator as 1, -2, 1, which adds a little gain.
    response: Array = (1 + corner / HIGH_PASS_Q + corner**2) * s**2 / (s**2 + s / HIGH_PASS_Q + 1)
    if rate <= 2 * SHELF_HZ:
        return response
    s, high = warped / math.tan(math.pi * SHELF_HZ / rate), 10 ** (SHELF_DB / 20)
    response *= (high * s**2 + high**SHELF_MIDDLE * s / SHELF_Q + 1) / (s**2 + s / SHELF_Q + 1)
    return response


def channel_weights(speakers: tuple[str, ...]) -> Array:
    """The low-frequency channel does not count, and those beside the listener count more."""
    surround = ("SL", "SR") if "SL" in speakers else ("BL", "BR")
    weights = {"LFE": 0, "LFE2": 0, **dict.fromkeys(surround, SURROUND_WEIGHT)}
    return np.array([weights.get(speaker, 1) for speaker in speakers], np.float64)


def lufs(power: Array) -> Array:
    """Weighted power as loudness."""
    levels: Array = 10 * np.log10(np.maximum(power, POWER_FLOOR)) - OFFSET
    return levels


def gated(power: Array, window: int, gate: float) -> Array:
    """The power of each whole window of blocks that passes both gates."""
    if len(power) < window:
        return power[:0]
    windows = np.convolve(power, np.ones(window) / window, "valid")
    windows = windows[lufs(windows) > ABSOLUTE_GATE]
    passed: Array = (
        windows[lufs(windows) > lufs(windows.mean()) - gate] if len(windows) else windows
    )
    return passed


def short_term(power: Array) -> Array:
    """The loudness from each whole second on. The last windows are shorter."""
    seconds = power[: len(power) // SECOND * SECOND].reshape(-1, SECOND).mean(axis=1)
    window = np.ones(SHORT_TERM // SECOND)
    sums, counts = (
        np.convolve(each, window)[len(window) - 1 :] for each in (seconds, seconds * 0 + 1)
    )
    return lufs(sums / counts)


class Loudness(Extractor):
    """Filters by FFT, in pieces that overlap by the length of the response."""

    sums_up = True

    @classmethod
    def period(cls, settings: Settings) -> Fraction:
        return Fraction(1)

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self.framing = block_framing(analysis.rate, BLOCK)
        self.weights = channel_weights(analysis.speakers)
        self.true_peak = TruePeak(analysis.rate)
        self.before = max(math.ceil(RESPONSE * analysis.rate), self.true_peak.reach)
        self.after = self.framing.length + self.true_peak.reach
        self.size = 1 << (8 * self.before).bit_length()
        frequencies = np.fft.rfftfreq(self.size, 1 / analysis.rate)
        self.response = k_weighting(frequencies, analysis.rate).astype(np.complex64)

    def measure(self, stretch: Stretch) -> Tracks:
        cut = Blocks.of(stretch, self.framing)
        first, stop = int(cut.edges[0]) if len(cut.edges) else 0, int(cut.edges.max(initial=0))
        own = Blocks(cut.edges - first)
        power = np.zeros(max(len(cut.edges) - 1, 0))
        for weight, channel in zip(self.weights, stretch.channels, strict=True):
            if weight and len(power):
                weighted = self._weighted(stretch, channel, first + stretch.offset, stop - first)
                power += weight * own.mean_square(weighted)
        peak = max(self.true_peak(stretch, channel) for channel in stretch.channels)
        return {"weighted power": power, "true peaks": np.array([peak])}

    def _weighted(self, stretch: Stretch, channel: Array, first: int, length: int) -> Array:
        step = self.size - self.before
        stop = first + math.ceil(length / step) * step
        samples = span(stretch, first - self.before, stop, channel)
        # NumPy transforms several rows at once in half the time. With the default norm it would
        # compute in double precision.
        spectra = np.fft.rfft(sliding_window_view(samples, self.size)[::step], norm="ortho")
        spectra *= self.response
        weighted: Array = np.fft.irfft(spectra, norm="ortho")[:, self.before :]
        return weighted.reshape(-1)[:length]

    def finish(self, measured: Measured) -> Extracted:
        power, peak = measured.tracks["weighted power"], measured.tracks["true peaks"].max()
        series, notes = [], []
        if len(loud := gated(power, MOMENTARY, LOUDNESS_GATE)):
            series.append(_measure("loudness", lufs(loud.mean()), "LUFS"))
        else:
            notes.append(f"no loudness: no 0.4 s of the recording pass {ABSOLUTE_GATE} LUFS")
        if len(windows := gated(power, SHORT_TERM, RANGE_GATE)):
            low, high = np.percentile(lufs(windows), RANGE_PERCENTILES)
            series.append(_measure("loudness_range", high - low, "LU"))
        if peak > 0:
            series.append(_measure("true_peak", 20 * np.log10(peak), "dBTP"))
        if len(power) >= SECOND:
            series.append(_measure("short_term_loudness", short_term(power), "LUFS", Fraction(1)))
        return Extracted(tuple(series), notes=tuple(notes))


def _measure(name: str, levels: Array, unit: str, hop: Fraction | None = None) -> Series:
    return Series(name, {"raw": np.round(levels, 2)}, hop, {"unit": unit})


EXTRACTOR = Loudness
