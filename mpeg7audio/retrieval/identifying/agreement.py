"""How well two lined-up sounds agree, moment by moment, and where that starts and stops."""

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.retrieval.identifying.evidence import fine, in_moments, moment_weights


def frame_products(ours: Array, theirs: Array) -> Array:
    """For each frame: the product of the two, and the energy of each, in their `fine` parts."""
    ours, theirs = fine(ours), fine(theirs)
    pairs = (ours, theirs), (ours, ours), (theirs, theirs)
    return np.column_stack([np.vecdot(*pair) for pair in pairs])


def moment_correlations(products: Array) -> tuple[Array, Array]:
    """Each moment's correlation, and a weight that is 0 where both are silent."""
    product, ours, theirs = in_moments(products).sum(axis=1).T
    weights = moment_weights(ours, theirs)
    # Where one is far fainter than the other, they are not the same.
    fainter = np.maximum(np.minimum(ours, theirs), np.maximum(ours, theirs) / 2)
    return product / np.sqrt(fainter * np.maximum(ours, theirs) + 1e-9), weights


def best_run(gains: Array) -> tuple[int, int]:
    """The first and the stop of the run with the greatest sum."""
    totals = np.concatenate([[0], np.cumsum(gains)])
    stop = int((totals - np.minimum.accumulate(totals)).argmax())
    return stop - int(totals[stop::-1].argmin()), stop


def best_length(gains: Array) -> int:
    """How many of the first gains give the greatest sum."""
    return int(np.concatenate([[0], np.cumsum(gains)]).argmax())


def widened(weights: Array, first: int, stop: int) -> tuple[int, int]:
    """A run that reaches either sound's end, but for one moment or for silence, goes on to it."""
    reaches_start, reaches_end = weights[:first].sum() <= 1, weights[stop:].sum() <= 1
    return 0 if reaches_start else first, len(weights) if reaches_end else stop
