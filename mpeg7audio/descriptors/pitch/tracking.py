"""One pitch or none for each frame: the cheapest path through the frames' candidates.

As in Praat and in Talkin's RAPT (1995), a path pays for its candidates, for jumps, and for each
change between voiced and unvoiced. As De Looze and Hirst (2008) propose, a first look at the clear
frames gives the range of the voice or instrument, and pitches outside it cost more. That range is
taken over the nearby seconds, so it moves on when another voice begins.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mpeg7audio.analysis.paths import cheapest_path
from mpeg7audio.description.arrays import Array, rows
from mpeg7audio.descriptors.pitch.periods import COST, HEIGHT, HERTZ

# Costs are in the unit of `periods.aperiodicity_cost`. An unvoiced frame costs nothing.
VOICED_COST = 0.45
# For each octave under DEEP Hz, where a few periods of rumble often look alike.
DEEP_COST, DEEP = 1.0, 62.5
SWITCH_COST = 0.7
# For each octave of a jump. Beyond LEAP octaves it is a new note, whose size does not matter.
JUMP_COST, LEAP = 2.0, 0.7
# For each dB that a frame is more than QUIET dB under the loudest voiced one nearby.
QUIET_COST, QUIET = 0.08, 15
# It is doubled within this share of these pitches of mains hum.
HUM_WIDTH, HUMS = 0.01, (50, 60, 100, 120)
# For each factor of e by which a pitch is rarer nearby than the commonest, down to RAREST.
RARITY_COST, RAREST = 0.4, 0.02

# What is nearby is reckoned in cells of half a second, and reaches about this many to each side.
CELL, NEARBY = 50, 6
# The range is a histogram of semitones above 1 Hz, blurred by this many.
SEMITONES, RANGE_BLUR = 12 * 13, 5
# A long recording is tracked in blocks of frames, each with a margin that is then dropped.
BLOCK, MARGIN = 320 * CELL, 4 * NEARBY * CELL


def track(candidates: Array, levels: Array) -> Iterator[Array]:
    """Blocks of frames by pitch in Hz and confidence. Both are 0 for an unvoiced frame."""
    for first in range(0, len(levels), BLOCK):
        start, stop = max(first - MARGIN, 0), first + BLOCK + MARGIN
        chosen = _choose(rows(candidates, start, stop), rows(levels, start, stop))
        yield chosen[first - start :][:BLOCK]


def _choose(candidates: Array, levels: Array) -> Array:
    octaves = np.log2(np.maximum(candidates[..., HERTZ], 1))
    costs = candidates[..., COST] + VOICED_COST
    costs += DEEP_COST * np.maximum(math.log2(DEEP) - octaves, 0)
    quiet = _quiet_costs(levels, costs[:, 0] < 0)[:, np.newaxis]
    costs += np.where(_is_hum(candidates[..., HERTZ]), 2 * quiet, quiet)
    costs += _rarity_costs(octaves, np.maximum(-costs[:, 0], 0))
    path = cheapest_path(_steps(octaves, costs))[1:]
    with_unvoiced = np.pad(candidates[..., [HERTZ, HEIGHT]], ((0, 0), (0, 1), (0, 0)))
    chosen: Array = with_unvoiced[np.arange(len(path)), path]
    return chosen


def _is_hum(hertz: Array) -> Array:
    return np.asarray(np.any([np.abs(hertz - hum) < HUM_WIDTH * hum for hum in HUMS], axis=0))


def _quiet_costs(levels: Array, is_periodic: Array) -> Array:
    """Hum and echoes in the pauses of a voice are periodic, but they are not its pitch."""
    firsts = np.arange(0, len(levels), CELL)
    of_cells = np.maximum.reduceat(np.where(is_periodic, levels, -np.inf), firsts)
    loudest = sliding_window_view(np.pad(of_cells, NEARBY, "edge"), 2 * NEARBY + 1).max(axis=1)
    under = np.repeat(loudest, CELL)[: len(levels)] - levels
    costs: Array = QUIET_COST * np.maximum(under - QUIET, 0)
    return costs


def _rarity_costs(octaves: Array, clarity: Array) -> Array:
    """The cost of each candidate, from where the best ones of the clear frames nearby lie."""
    cells = np.arange(len(octaves)) // CELL
    semitones = np.rint(12 * octaves).astype(np.intp)
    size = (cells[-1] + 1) * SEMITONES
    counts = np.bincount(cells * SEMITONES + semitones[:, 0], clarity, size).reshape(-1, SEMITONES)
    density = _blur(len(counts), NEARBY) @ counts @ _blur(SEMITONES, RANGE_BLUR)
    shares = density / np.maximum(density.max(axis=1, keepdims=True), 1e-9)
    costs: Array = -RARITY_COST * np.log((shares + RAREST) / (1 + RAREST))
    return np.asarray(costs[cells[:, np.newaxis], semitones])


def _blur(size: int, deviation: float) -> Array:
    """The matrix that smooths `size` values with a Gaussian, cut off at three deviations."""
    distances = np.arange(1 - size, size) / deviation
    bell = np.where(np.abs(distances) <= 3, np.exp(-0.5 * distances**2), 0)
    return sliding_window_view(bell, size)[::-1].copy()


def _steps(octaves: Array, costs: Array) -> Array:
    """The cost of reaching each frame, as earlier state by state by frame. The last is unvoiced."""
    unvoiced = octaves.shape[1]
    pitches = np.ascontiguousarray(octaves.T)
    jumps = np.abs(pitches[:, np.newaxis, :-1] - pitches[np.newaxis, :, 1:])
    steps = np.full((unvoiced + 1, unvoiced + 1, len(costs)), SWITCH_COST)
    steps[:unvoiced, :unvoiced, 1:] = JUMP_COST * np.minimum(jumps, LEAP)
    steps[unvoiced, unvoiced] = 0
    steps[..., 0] = 0
    steps[:, :unvoiced] += np.ascontiguousarray(costs.T)
    return steps
