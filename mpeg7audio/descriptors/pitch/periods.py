"""Each frame's few likeliest periods, which the fundamental and harmonicity choose from.

The frames are 10 ms apart whatever the chosen hop, and have the centres of the spectral frames at
that hop. A period's cost is the logarithm of the share of the power that does not repeat at it.
Every multiple of a period is one too, so a candidate loses a part of what a shorter one has earned.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from mpeg7audio.analysis.cutting import frame_starts
from mpeg7audio.analysis.decimation import REACH, decimated
from mpeg7audio.analysis.extractor import Analysis, Extractor, Tracks
from mpeg7audio.analysis.filters import POWER_FLOOR, decibels
from mpeg7audio.analysis.framing import Framing
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array
from mpeg7audio.descriptors.pitch.registers import Peaks, registers

HOP = Fraction(1, 100)
CANDIDATES = 5
# The columns of the track "pitch candidates". An empty place holds 0, 0 and NO_CANDIDATE.
HERTZ, HEIGHT, COST = range(3)
NO_CANDIDATE = 1e3

# Differences under this share of the power are lost in the error of a short window.
UNCERTAINTY = 0.035
# The part of a shorter period's merit that is held against a longer one.
SHORTER_FIRST = 0.25
# A peak this high above the range is a tone. Its multiples count only if they cost this much less.
CLEAR, BETTER = 0.9, 0.3
# A register must hold this share of the power in the top one, or it has only heard the background.
AUDIBLE = 0.4
# Under this share of a frame's power there is only what filtering and rounding leave.
RESIDUE = 1e-5
# Frames in one step of the work. More would leave the cache.
BATCH = 320


def aperiodicity_cost(heights: Array | float) -> Array:
    """0 for no correlation, and about -3.4 for a perfect one. Heights over 1 are errors too."""
    costs: Array = np.log((np.abs(1 - heights) + UNCERTAINTY) / (1 + UNCERTAINTY))
    return costs


def candidates(hertz: Array, heights: Array, lowest: float, highest: float) -> Array:
    """Frames by CANDIDATES by columns, best first, from frames by peaks of falling pitch."""
    own = aperiodicity_cost(heights)
    of_shorter = np.zeros_like(own)
    np.minimum.accumulate(own[:, :-1], axis=1, out=of_shorter[:, 1:])
    too_high = np.where(hertz > highest, own, 0).min(axis=1, keepdims=True)
    is_multiple = (too_high < aperiodicity_cost(CLEAR)) & (own > too_high - BETTER)
    allowed = (hertz >= lowest) & (hertz <= highest) & ~is_multiple
    costs = np.where(allowed, own - SHORTER_FIRST * of_shorter, NO_CANDIDATE)
    best = np.arange(len(costs))[:, np.newaxis], np.argsort(costs, axis=1)[:, :CANDIDATES]
    # Shorter periods decide between the candidates, but not whether the frame has a pitch.
    levelled = costs[best] + (own[best] - costs[best])[:, :1]
    table = np.stack([hertz[best], np.minimum(heights[best], 1), levelled], axis=2)
    table[~allowed[best]] = 0, 0, NO_CANDIDATE
    return table


def _by_frame(found: Sequence[Peaks], count: int) -> tuple[Array, Array]:
    """The pitches and heights of the registers' peaks as frames by peaks, filled up with zeros."""
    frames = np.concatenate([peaks.frames for peaks in found])
    order = np.argsort(frames, kind="stable")
    sizes = np.bincount(frames, minlength=count)
    places = frames[order], np.arange(len(frames)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    hertz, heights = np.zeros((2, count, max(sizes.max(), CANDIDATES)), np.float32)
    hertz[places] = 1 / np.concatenate([peaks.periods for peaks in found])[order]
    heights[places] = np.concatenate([peaks.heights for peaks in found])[order]
    return hertz, heights


def positions(frames: Array, hop: Fraction) -> Array:
    """Where the centres of some spectral frames lie, counted in the frames that are used here."""
    extra_length = max(hop - 3 * HOP, Fraction(0))
    return frames * float(hop / HOP) + float(extra_length / 2 / HOP)


class Periods(Extractor):
    """Gives the tracks "pitch candidates", and "voice level" in dB."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self.framing = Framing.spectral(analysis.rate, HOP)
        self.registers = registers(analysis.rate, analysis.settings.pitch_range[0])
        longest = self.registers[-1]
        self.reach = (longest.length // 2 + 3 * REACH) * longest.factor
        self.before = self.reach + longest.factor
        self.after = max(self.after, self.framing.length + self.reach)

    def measure(self, stretch: Stretch) -> Tracks:
        centres = frame_starts(stretch, self.framing) + (self.framing.length - 1) / 2
        table = np.empty((len(centres), CANDIDATES, 3), np.float32)
        power = np.empty(len(centres), np.float32)
        if len(centres):
            origin, signals = self._signals(stretch, centres)
            frames = stretch.cut(self.framing)
            residues = np.vecdot(frames, frames) * (RESIDUE / self.framing.length) + POWER_FLOOR
            for first in range(0, len(centres), BATCH):
                some = slice(first, first + BATCH)
                table[some], power[some] = self._rows(
                    signals, centres[some] - origin, residues[some]
                )
        return {"pitch candidates": table, "voice level": decibels(power)}

    def _signals(self, stretch: Stretch, centres: Array) -> tuple[int, list[Array]]:
        """The number of a sample, and the sound from there at each register's rate."""
        # The samples that are kept must not depend on where the stretch begins.
        coarsest = self.registers[-1].factor
        origin = (math.floor(centres[0]) - self.reach) // coarsest * coarsest
        stop = math.ceil(centres[-1]) + self.reach
        samples = stretch.mono[max(origin - stretch.offset, 0) : stop - stretch.offset]
        outside = max(stretch.offset - origin, 0), max(stop - stretch.stop, 0)
        if any(outside):
            # Zeros would make a loud step out of a DC offset.
            samples = np.pad(samples, outside, "mean", stat_length=self.reach)
        signals, factor = [], 1
        for register in self.registers:
            samples, factor = decimated(samples, register.factor // factor), register.factor
            signals.append(samples)
        return origin, signals

    def _rows(self, signals: list[Array], centres: Array, residues: Array) -> tuple[Array, Array]:
        spectra = [
            register.spectra(samples, np.rint(centres / register.factor).astype(np.intp))
            for register, samples in zip(self.registers, signals, strict=True)
        ]
        power = spectra[0].sum(axis=1)
        floors = np.maximum(AUDIBLE * power, residues)
        found = [
            peaks
            for register, each in zip(self.registers, spectra, strict=True)
            for peaks in register.peaks(each, floors)
        ]
        hertz, heights = _by_frame(found, len(centres))
        return candidates(hertz, heights, *self.analysis.settings.pitch_range), power


EXTRACTOR = Periods
