"""The cheapest path through a few states, for tracks that should not change at every step."""

import numpy as np

from mpeg7audio.description.arrays import Array


def cheapest_path(steps: Array) -> Array:
    """The states before, between and after `steps`, which is costs as from by to by step.

    This is Viterbi's result, without his loop over the steps, which in Python would take longer
    than all else. Pairs of steps are merged into one by their cheapest middle state, the problem
    of half the size is solved, and the middle states are put back.
    """
    states, _, count = steps.shape
    if count == 1:
        return np.array(divmod(steps.argmin(), states))
    pairs = count // 2
    firsts, seconds = (np.ascontiguousarray(steps[..., side : 2 * pairs : 2]) for side in (0, 1))
    merged = firsts[:, :1] + seconds[0]
    for middle in range(1, states):
        np.minimum(merged, firsts[:, middle, np.newaxis] + seconds[middle], out=merged)
    outer = cheapest_path(np.concatenate([merged, steps[..., 2 * pairs :]], axis=2))
    before, after, pair = outer[:pairs], outer[1 : pairs + 1], np.arange(pairs)
    path = np.empty(count + 1, np.intp)
    path[::2] = outer[: pairs + 1]
    path[1 : 2 * pairs : 2] = (firsts[before, :, pair] + seconds[:, after, pair].T).argmin(axis=1)
    path[-1] = outer[-1]
    return path
