"""A recording's noise floor from second to second, and the power up to which a block is only that.

The floor follows the minima of the power, as in Martin's method (2001). It is kept in three bands:
the whole sound, its bass, in which a murmur stands out of hiss, and its treble, in which consonants
stand out of rumble.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mpeg7audio.analysis.filters import POWER_FLOOR, decibels
from mpeg7audio.description.arrays import Array

BANDS = 3
# A lull is the quietest run of so many blocks that starts in a second.
SECOND, LULL = 100, 30
# The columns of a table of lulls: the mean power in each band, how much its blocks scatter in
# each, as a standard deviation in dB, the lull's tonality, and the loudest block of its second.
POWER, SCATTER = slice(0, BANDS), slice(BANDS, 2 * BANDS)
TONALITY, LOUDEST, COLUMNS = range(2 * BANDS, 2 * BANDS + 3)

# A floor lasts for at least this many seconds. Speech pauses more often than that.
LASTING = 11
# Sound has this many times the power of a pause.
CONTRAST = 10**1.5
# Background reaches this many dB above the floor, plus so many times its scatter, up to a limit.
MARGIN, SCATTERS, WIDEST_MARGIN = 0.3, 1.2, 6
# A lull with more tonality than this is a note. Nine in ten living rooms have less.
TONAL = 0.06
# A pause also holds breaths and rustling. They have under this share of the power of the sound
# within AROUND seconds on both sides, or the second share within so many times the floor.
RUSTLE, RUSTLE_NEAR_FLOOR, NEAR_FLOOR, AROUND = 1e-4, 8e-4, 16, 2


def quietest_starts(power: Array, firsts: Array) -> Array:
    """The first block of each second's lull. Partly digital silence is a last resort."""
    sums = np.convolve(power, np.ones(LULL), "valid")
    silent = np.convolve(power <= POWER_FLOOR, np.ones(LULL), "valid")
    sums[(silent > 0) & (silent < LULL)] = np.inf
    places = np.minimum(firsts[:, np.newaxis] + np.arange(SECOND), len(sums) - 1)
    starts: Array = places[np.arange(len(firsts)), sums[places].argmin(axis=1)]
    return starts


def lull_table(powers: Array, tonality: Array, loudest: Array) -> Array:
    """Lulls by COLUMNS, from lulls by bands by blocks."""
    return np.column_stack([powers.mean(axis=2), decibels(powers).std(axis=2), tonality, loudest])


def _floors(power: Array) -> Array:
    """Seconds by bands. The highest minimum of any window around a second keeps steps in place."""
    # Digital silence before and after a recording says nothing of its floor.
    is_audible = power[:, 0] > POWER_FLOOR
    first, stop = int(is_audible.argmax()), len(power) - int(is_audible[::-1].argmax())
    length = min(LASTING, stop - first)
    minima = sliding_window_view(power[first:stop], length, axis=0).min(axis=2)
    padded = np.pad(minima, ((first + length - 1, len(power) - stop + length - 1), (0, 0)))
    floors: Array = sliding_window_view(padded, length, axis=0).max(axis=2)
    return floors


def _beside(values: Array) -> Array:
    """The largest of each row and its neighbours, since a pause may reach into the next second."""
    largest = values.copy()
    np.maximum(largest[1:], values[:-1], out=largest[1:])
    np.maximum(largest[:-1], values[1:], out=largest[:-1])
    return largest


def quiet_limits(lulls: Array) -> tuple[Array, Array]:
    """For each second, the most power that is background in each band, and that is a rustle.

    Both are 0 where the lulls are notes.
    """
    floors, is_toneless = _floors(lulls[:, POWER]), lulls[:, TONALITY] < TONAL
    margins = np.minimum(MARGIN + SCATTERS * lulls[:, SCATTER], WIDEST_MARGIN)
    limits = floors * 10 ** (margins / 10)
    is_far_down = CONTRAST * floors[:, 0] < lulls[:, LOUDEST].max()
    shows_floor = is_toneless & is_far_down & (lulls[:, POWER] < limits).all(axis=1)
    own = np.where(shows_floor[:, np.newaxis], limits, 0)
    background = np.where(own > 0, own, _beside(own))

    around = sliding_window_view(np.pad(lulls[:, LOUDEST], AROUND, "edge"), 2 * AROUND + 1)
    sound = np.minimum(around[:, : AROUND + 1].max(axis=1), around[:, AROUND:].max(axis=1))
    rustle = np.clip(NEAR_FLOOR * floors[:, 0], RUSTLE * sound, RUSTLE_NEAR_FLOOR * sound)
    return background, np.where(_beside(is_toneless), rustle, 0)
