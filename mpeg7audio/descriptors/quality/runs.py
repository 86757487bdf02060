"""Runs of equal samples that sound would not have made: clips, drop-outs and sample holds.

Quiet or coarsely quantised audio repeats samples all the time. So each end of a run is given the
chance that a sample beside it equals the one before, and a run is a fault only if those chances
make it very unlikely.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mpeg7audio.description.arrays import Array

CLIP, ZERO, HOLD = "digitalclip", "digitalzero", "samplehold"

# The largest 16-bit sample, less a little for rounding.
FULL_SCALE = 0.999969
# The samples on the outer side of an end that show how lively the signal is.
NEIGHBOURS = 32
# Differences under this are taken as rounding, as in the fading tail of a decoded MP3.
FINEST_STEP = 2.0**-18
# A signal that moves by less, two steps of 16-bit audio, is too faint to have faults.
FAINTEST_MOTION = 2.0**-14
# A flat top that is this loud may be clipping that was turned down afterwards.
FLAT_TOP = 0.03
# A fault lies in a signal that repeats less often than LIVELY, and has a chance under UNLIKELY.
LIVELY, UNLIKELY = 0.6, 1e-10
# A flat top that is the highest point around is rare in itself, so less evidence will do.
LIVELY_TOP, UNLIKELY_TOP = 0.1, 1e-5
# Audio that repeats this often was upsampled by repeating samples, and has flat tops everywhere.
UPSAMPLED = 0.45

# The columns of the row for one end of a run.
PLACE, VALUE, CHANCE, TOP_CHANCE = range(4)


class Runs:
    """The runs in some samples. Their ends may be asked for from `reach` samples inside them."""

    def __init__(self, samples: Array, reach: int) -> None:
        if max(samples.max(), -samples.min()) >= FULL_SCALE:
            # Decoded lossy audio can pass full scale, and clips when it is played.
            samples = np.where(np.abs(samples) >= FULL_SCALE, np.sign(samples), samples)
        self.samples, self.reach = samples, reach
        self.repeats = np.flatnonzero(samples[1:] == samples[:-1])
        self.firsts = self.repeats[np.diff(self.repeats, prepend=-2) > 1]
        self.lasts = self.repeats[np.diff(self.repeats, append=len(samples) + 1) > 1] + 1

    def suspects(self, among: Array) -> Array:
        """The numbers of the runs `among` that are not ruled out by the repeats beside them."""
        firsts, lasts = self.firsts[among], self.lasts[among]
        sizes, steps = np.abs(self.samples[firsts]), lasts - firsts
        beside = np.maximum(self._repeats(firsts - NEIGHBOURS), self._repeats(lasts))
        rare = _is_unlikely(beside, _coincidences(steps, sizes)) & ((steps > 1) | (sizes == 0))
        suspects: Array = among[rare | (sizes == 1) | ((sizes > FLAT_TOP) & (steps > 1))]
        return suspects

    def _repeats(self, starts: Array) -> Array:
        """The share of NEIGHBOURS steps from each start that are zero."""
        stops = np.searchsorted(self.repeats, starts + NEIGHBOURS)
        share: Array = (stops - np.searchsorted(self.repeats, starts)) / NEIGHBOURS
        return share

    def ends(self, places: Array, *, last: bool) -> Array:
        """A row for each of these first or last samples of runs."""
        if not len(places):
            return np.empty((0, TOP_CHANCE + 1))
        starts = places if last else places - NEIGHBOURS
        beside = sliding_window_view(self.samples, NEIGHBOURS + 1)[starts]
        values, steps = self.samples[places], np.abs(np.diff(beside, axis=1))
        # The smallest gap between any two values shows the size of a quantisation step.
        gaps = np.diff(np.sort(beside, axis=1), axis=1)
        quantum = np.maximum(np.where(gaps > 0, gaps, 2).min(axis=1), FINEST_STEP)
        mean_step = steps.sum(axis=1) / np.maximum(np.count_nonzero(steps, axis=1), 1)
        by_size = 0.5 * quantum / np.maximum(mean_step, quantum)
        by_size[mean_step < FAINTEST_MOTION] = 1
        repeats = self._repeats(starts)
        chance = np.maximum(by_size, repeats)
        top = self._is_top(places if last else places - self.reach, values) & (repeats < UPSAMPLED)
        return np.column_stack([places, values, chance, np.where(top, by_size, 1)])

    def _is_top(self, starts: Array, values: Array) -> Array:
        """Whether nothing within `reach` of each start goes further from zero than its value."""
        bounds = np.column_stack([starts, starts + self.reach]).ravel()
        highest, lowest = (
            extreme.reduceat(self.samples, bounds)[::2] for extreme in (np.maximum, np.minimum)
        )
        top: Array = np.where(values > 0, highest <= values, lowest >= values)
        return top & (np.abs(values) > FLAT_TOP)


def _coincidences(steps: Array, values: Array) -> Array:
    """Each repeat is one, and that the repeated value is exactly zero is another."""
    return np.where(values == 0, steps + 1, steps)


def _is_unlikely(
    chance: Array, steps: Array, lively: float = LIVELY, limit: float = UNLIKELY
) -> Array:
    unlikely: Array = (chance <= lively) & (steps * np.log(chance + 1e-30) < np.log(limit))
    return unlikely


def judge(firsts: Array, lasts: Array) -> dict[str, Array]:
    """The first and stop sample of the faults of each class, from the rows of runs' two ends."""
    spans = np.column_stack([firsts[:, PLACE], lasts[:, PLACE] + 1]).astype(np.int64)
    values, steps = firsts[:, VALUE], lasts[:, PLACE] - firsts[:, PLACE]
    worse = np.maximum(firsts, lasts)
    flat_top = _is_unlikely(worse[:, TOP_CHANCE], steps, LIVELY_TOP, UNLIKELY_TOP) & (steps > 1)
    clipped = (np.abs(values) == 1) | flat_top
    stuck = _is_unlikely(worse[:, CHANCE], _coincidences(steps, values)) & ~clipped
    return {
        CLIP: spans[clipped],
        ZERO: spans[stuck & (values == 0)],
        HOLD: spans[stuck & (values != 0) & (steps > 1)],
    }
