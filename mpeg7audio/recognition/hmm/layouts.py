"""Which states of a model may follow which, and where training starts from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mpeg7audio.description.arrays import Array

# A sound begins and ends where it is within this many dB of its peak, or nearer than this share
# of the way from the peak down to its clip's floor. It then gains a few frames at each end.
RANGE_DB, RANGE_SHARE = 25.0, 0.7
MARGIN_FRAMES = 3
# The chance in each frame that a sound begins after the lull before it.
ONSET = 0.03


class Layout(NamedTuple):
    """Ones where a path may start and move, and a first state for each frame of each sequence."""

    may_start: Array
    may_move: Array
    paths: list[Array]


def ergodic(sequences: Sequence[Array], states: int) -> Layout:
    """Frames start out ranked by their first value, which is the level of a projection."""
    ranks = (each[:, 0].argsort().argsort() for each in sequences)
    paths = [rank * states // len(rank) for rank in ranks]
    return Layout(np.ones(states), np.ones((states, states)), paths)


def left_right(sequences: Sequence[Array], states: int) -> Layout:
    """Sequences start out cut into equal parts."""
    paths = [np.arange(len(each)) * states // len(each) for each in sequences]
    return Layout(np.eye(states)[0], np.eye(states) + np.eye(states, k=1), paths)


def between_lulls(loudness: Sequence[Array], states: int, lulls: int) -> Layout:
    """A left-right chain, with a choice of `lulls` states before it and as many after it."""
    chain = states - 2 * lulls
    may_move = np.eye(states) + np.eye(states, k=1)
    may_move[:lulls], may_move[-lulls:] = np.eye(states)[:lulls], np.eye(states)[-lulls:]
    may_move[:lulls, lulls] = may_move[-lulls - 1, -lulls:] = 1
    paths = []
    for levels in loudness:
        first, stop = extent(levels)
        sound = lulls + np.arange(stop - first) * chain // (stop - first)
        paths.append(np.pad(sound, (first, len(levels) - stop), constant_values=(0, states - 1)))
    return Layout(1.0 * (np.arange(states) <= lulls), may_move, paths)


def extent(levels: Array) -> tuple[int, int]:
    """The first frame and the stop of the sound in a clip, from its frames' levels in dB."""
    peak, floor = levels.max(), np.sort(levels)[len(levels) // 10]
    loud = np.flatnonzero(levels >= peak - min(RANGE_DB, RANGE_SHARE * (peak - floor)))
    return max(loud[0] - MARGIN_FRAMES, 0), min(loud[-1] + 1 + MARGIN_FRAMES, len(levels))
