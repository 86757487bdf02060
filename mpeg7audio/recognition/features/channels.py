"""An envelope as it would be in another room, with noise, at another gain or on a narrow line.

Everything works on band powers, frames by columns, so a description trains as its recording does.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mpeg7audio.analysis.framing import WINDOW
from mpeg7audio.description.arrays import Array

# Each pair is the range that a value is drawn from, evenly.
GAIN_DB = (-24.0, 6.0)
REVERBERATION_SECONDS = (0.25, 1.0)
REVERBERATION_DB = (-8.0, 7.0)
NOISE_DB = (-35.0, -12.0)
# The noise's power falls as the frequency to this exponent: 0 is white, and 2 is brown.
NOISE_SLOPE = (0.0, 2.0)
LOW_CUT_HZ = (200.0, 400.0)
HIGH_CUT_HZ = (3000.0, 4000.0)
# A Butterworth filter's order, as a power of 2.
FILTER_ORDER = (1.0, 4.5)
# The chance of a room, and that of noise.
CHANCE = 0.7

# Another performance: its speed in octaves, the exponent of its dynamics, the most that it is
# transposed by in octaves, and the deviation in dB of each cosine in its colouring.
SPEED = (-0.4, 0.4)
DYNAMICS = (0.7, 1.1)
TRANSPOSITION = 0.25
COLOURING = 5 / np.arange(1, 9)

# The noise of rounding to 16 bits, in power for each Hz at a sample rate of 16 kHz.
ROUNDING_NOISE = 2.0**-30 / 12 / 8000
# A Hamming window ends at 0.08, so this share of a frame's power leaks into each Hz at a distance
# of 1 Hz, and it falls with the square of the distance.
LEAKAGE = 8.2e-4 / float(WINDOW)
MAIN_LOBE_HZ = 2 / float(WINDOW)
# A band's power is summed from this many frequencies, to follow a steep filter through it.
POINTS = 5


@dataclass(frozen=True)
class Channels:
    """Random channels for envelopes with these columns."""

    # From 0 Hz to the bandwidth, with one more than there are columns.
    edges: tuple[float, ...]
    hop: float

    def wide(self, rows: Array, random: np.random.Generator) -> Array:
        """Sounding rows at another gain, and by chance in a room and in noise."""
        return self._recorded(self._surrounded(rows, CHANCE, random), random)

    def narrow(self, rows: Array, random: np.random.Generator) -> Array:
        """The same through a band like a telephone's."""
        passed = self._surrounded(rows, CHANCE / 2, random) * self._band(random)
        # What leaks depends on the two samples at the frame's ends, so all bands swing together.
        ends = random.normal(size=(len(rows), 2)) ** 2 + 0.05
        swings = ends @ np.linspace((0.9, 0.1), (0.4, 0.6), rows.shape[1]).T
        return self._recorded(passed + passed @ self._leakage * swings, random)

    def performed(self, rows: Array, random: np.random.Generator) -> Array:
        """Rows as another voice or player might give them. Silent ones stay silent."""
        columns = rows.shape[1]
        most = int(TRANSPOSITION / np.log2(self.edges[2] / self.edges[1]) + 0.01)
        sources = transposed(columns, random.integers(-most, most + 1, (1, 1)))[0]
        frames = np.arange(0, len(rows), 2 ** random.uniform(*SPEED)).astype(int)
        # A faster performance may skip the only frame that has sound.
        chosen = rows[frames] if rows[frames].any() else rows
        curves = np.cos(np.outer(np.arange(len(COLOURING)) + 1, np.linspace(0, np.pi, columns)))
        coloured = chosen[:, sources] * 10 ** (random.normal(0, COLOURING) @ curves / 10)
        peak = coloured.max()
        performed: Array = peak * (coloured / peak) ** random.uniform(*DYNAMICS)
        return performed.astype(np.float32)

    def noise(self, frames: int, slope: float, random: np.random.Generator) -> Array:
        """Steady noise with a power of 1."""
        spectrum = np.maximum(self._frequencies, 20) ** -slope
        powers = spectrum.mean(axis=1) * self._widths
        scattered: Array = powers / powers.sum() * self._scatter(frames, random)
        return scattered

    def _surrounded(self, rows: Array, chance: float, random: np.random.Generator) -> Array:
        if random.random() < chance:
            rows = rows + self._reverberation(rows, random)
        if random.random() < chance:
            power = rows.sum() / len(rows) * _drawn_ratio(NOISE_DB, random)
            rows = rows + power * self.noise(len(rows), random.uniform(*NOISE_SLOPE), random)
        return rows

    def _reverberation(self, rows: Array, random: np.random.Generator) -> Array:
        decay = 1e-6 ** (self.hop / random.uniform(*REVERBERATION_SECONDS))
        tail = rows * (1 - decay)
        # Each pass doubles the length of the tail, where a recursion would take a step a frame.
        for delay in 2 ** np.arange(7):
            tail[delay:] += decay**delay * tail[:-delay]
        scatter = self._scatter(len(rows), random)
        reverberation: Array = tail * _drawn_ratio(REVERBERATION_DB, random) * scatter
        return reverberation

    def _recorded(self, rows: Array, random: np.random.Generator) -> Array:
        rounding = ROUNDING_NOISE * self._widths * self._scatter(len(rows), random)
        # A sound that was made fainter than the rounding keeps its own floor.
        rounding *= min(rows.sum() / len(rows) / (1e4 * ROUNDING_NOISE * self.edges[-1]), 1)
        recorded: Array = (rows * _drawn_ratio(GAIN_DB, random) + rounding).astype(np.float32)
        return recorded

    def _band(self, random: np.random.Generator) -> Array:
        exponent = 2 * 2 ** random.uniform(*FILTER_ORDER)
        below = (random.uniform(*LOW_CUT_HZ) / self._frequencies) ** exponent
        above = (self._frequencies / random.uniform(*HIGH_CUT_HZ)) ** (1.5 * exponent)
        gains: Array = (1 / (1 + below + above)).mean(axis=1)
        return gains

    def _scatter(self, frames: int, random: np.random.Generator) -> Array:
        """How the power of noise varies about 1: the narrower the band, the more."""
        shape = 0.5 + self._widths * float(WINDOW) / 4
        draws = random.standard_gamma(shape, (frames + 1, len(shape))) / shape
        # Frames overlap, so each has a share in the draw before it.
        scatter: Array = 0.75 * draws[1:] + 0.25 * draws[:-1]
        return scatter

    @cached_property
    def _widths(self) -> Array:
        return np.diff(self.edges)

    @cached_property
    def _frequencies(self) -> Array:
        """Columns by points."""
        points: Array = np.outer(self._widths, (np.arange(POINTS) + 0.5) / POINTS)
        points += np.array(self.edges[:-1])[:, np.newaxis]
        return points

    @cached_property
    def _leakage(self) -> Array:
        """From each column into each other."""
        centres = self._frequencies.mean(axis=1)[:, np.newaxis, np.newaxis]
        distances = np.maximum(abs(centres - self._frequencies), MAIN_LOBE_HZ)
        # A real signal has a mirror image at the negative frequencies.
        mirrored = np.maximum(centres + self._frequencies, MAIN_LOBE_HZ)
        shares: Array = LEAKAGE * (distances**-2 + mirrored**-2).mean(axis=2) * self._widths
        return shares


def transposed(columns: int, shifts: Array) -> Array:
    """For each of a column of shifts in bands, the columns that an envelope's are taken from."""
    sources: Array = np.clip(np.arange(columns) + shifts, 1, columns - 2)
    # The columns under loEdge and over hiEdge are not bands, and stay where they are.
    sources[:, 0], sources[:, -1] = 0, columns - 1
    return sources


def _drawn_ratio(decibels: tuple[float, float], random: np.random.Generator) -> float:
    return float(10 ** (random.uniform(*decibels) / 10))
