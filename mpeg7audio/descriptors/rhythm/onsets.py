"""What the tempo is read from: a few numbers for every 10 ms.

Flux is the rise of a compressed spectrum, summed over bands a semitone wide, so that a change of
note counts even with no attack (Böck and Widmer 2013). Accents and bass are the rise in a few wide
bands, where it is the loud strokes that count (Klapuri, Eronen and Astola 2006).
"""

import math
from fractions import Fraction
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mpeg7audio.analysis.cutting import frame_starts, row_means, span
from mpeg7audio.analysis.decimation import REACH, decimated
from mpeg7audio.analysis.filters import POWER_FLOOR, FilterBank
from mpeg7audio.analysis.framing import Framing
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array

FRAME_RATE = 100
# The columns. LEVEL is what ACCENTS is the rise of. DETAIL is the energy in the spectrum's fine
# structure, and HELD the part of it that was already there HOLD frames earlier. CENTROID is in
# narrow bands.
FLUX, ACCENTS, BASS, LEVEL, AMPLITUDE, DETAIL, HELD, CENTROID = COLUMNS = range(8)

# The sound is analysed at this rate or a little over, between these frequencies.
RATE, LOWEST, HIGHEST = 20000, 30.0, 10000.0
WINDOW = 0.042
# Frames over which a rise is measured, and for which a note must last to count as held.
RISE, HOLD = 3, 10
# Levels are powers raised to these. So the loudness of a recording changes nothing.
NARROW_COMPRESSION, WIDE_COMPRESSION = 0.18, 0.37
# The wide bands meet at these frequencies. Cymbals mostly mark divisions of the beat, so the
# highest band counts for less. The first two are the bass.
WIDE_EDGES = (125, 250, 500, 1000, 2000, 4000)
WIDE_WEIGHTS = np.array([0.7, 0.8, 1, 1, 1, 0.7, 0.15], np.float32)
# Notes are looked for between these frequencies.
LOWEST_NOTE, HIGHEST_NOTE = 100, 3000


def semitone_filters(hertz: Array) -> tuple[Array, Array]:
    """Triangles as bins by bands, and their centres. None is narrower than the bins."""
    corners = [LOWEST]
    while corners[-1] < min(HIGHEST, hertz[-1]):
        corners.append(max(corners[-1] * 2 ** (1 / 12), corners[-1] + hertz[1]))
    triangles = [np.interp(hertz, three, (0, 1, 0)) for three in sliding_window_view(corners, 3)]
    return np.column_stack(triangles), np.array(corners[1:-1])


def _rises(levels: Array) -> Array:
    """For each frame but the first HOLD."""
    rises: Array = np.maximum(levels[HOLD:] - levels[HOLD - RISE : -RISE], 0)
    return rises


class Onsets:
    """Measures the frames of a stretch. Each has the centre of a spectral frame."""

    def __init__(self, rate: int) -> None:
        self.framing = Framing.spectral(rate, Fraction(1, FRAME_RATE))
        self.factor = max(rate // RATE, 1)
        own_rate = rate / self.factor
        self.windows = Framing(round(own_rate), self.framing.hop, round(WINDOW * own_rate))
        weights, centres = semitone_filters(self.windows.frequencies)
        self.narrow = FilterBank(weights)
        wide_of_narrow = np.searchsorted(WIDE_EDGES, centres)
        self.wide = np.eye(len(WIDE_WEIGHTS), dtype=np.float32)[wide_of_narrow]
        self.notes = slice(*np.searchsorted(centres, (LOWEST_NOTE, HIGHEST_NOTE)))
        self.reach = (self.windows.length // 2 + REACH + 2) * self.factor
        self.before = self.reach + math.ceil(HOLD * self.framing.step) + self.factor
        self.after = self.reach + self.framing.length

    def measure(self, stretch: Stretch) -> Array:
        """Frames by COLUMNS."""
        count = len(frame_starts(stretch, self.framing))
        table = np.empty((count, len(COLUMNS)), np.float32)
        if not count:
            return table
        power = self._band_power(stretch, count)
        narrow = power**NARROW_COMPRESSION
        wide = (power @ self.wide) ** WIDE_COMPRESSION * WIDE_WEIGHTS
        wide_rises = _rises(wide)
        table[:, FLUX] = _rises(narrow).sum(axis=1)
        table[:, ACCENTS] = wide_rises.sum(axis=1)
        table[:, BASS] = wide_rises[:, :2].sum(axis=1)
        table[:, LEVEL] = wide[HOLD:].sum(axis=1)
        total = power[HOLD:].sum(axis=1)
        table[:, AMPLITUDE] = np.sqrt(total)
        moment = np.vecdot(power[HOLD:], np.arange(power.shape[1], dtype=np.float32))
        table[:, CENTROID] = moment / np.maximum(total, POWER_FLOOR)
        notes = narrow[:, self.notes]
        detail = (
            notes[:, 2:-2] - (notes[:, :-4] + notes[:, 1:-3] + notes[:, 3:-1] + notes[:, 4:]) / 4
        )
        table[:, DETAIL] = np.vecdot(detail[HOLD:], detail[HOLD:])
        table[:, HELD] = np.vecdot(detail[HOLD:], detail[:-HOLD])
        return table

    def _band_power(self, stretch: Stretch, count: int) -> Array:
        """Of the stretch's frames, and of the HOLD before them."""
        first = self.framing.first_from(stretch.begin)
        starts = self.framing.starts(range(first - HOLD, first + count))
        # A window stays inside the recording, or the start of the file would be the chief onset.
        half = self.windows.length // 2
        last = stretch.stop // self.factor - half - 1
        centres = (starts + self.framing.length // 2) // self.factor
        centres = np.maximum(np.minimum(centres, last), half)
        origin = centres[0] - half - REACH
        stop = centres[-1] + half + REACH + 1
        samples = decimated(span(stretch, origin * self.factor, stop * self.factor), self.factor)
        frames = sliding_window_view(samples, self.windows.length)[centres - half - origin]
        frames -= row_means(frames)
        return self.narrow(self.windows.power(frames))


onsets_at = lru_cache(maxsize=8)(Onsets)
