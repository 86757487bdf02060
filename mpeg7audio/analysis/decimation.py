"""Lower sample rates by whole factors, for analyses that need only the low frequencies."""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mpeg7audio.description.arrays import Array

# The low-pass filter reaches this many of the new samples to each side. It is flat to 0.4 of the
# new rate, and what would fold back under that is 50 dB down.
REACH = 8
KAISER_BETA = 4.6
# New samples in each row of the matrix product that does the filtering.
ROW = 32


@lru_cache(maxsize=16)
def _filter_matrix(factor: int) -> Array:
    """Old samples by new ones: a windowed sinc in each column, each `factor` rows further down."""
    offsets = np.arange(-REACH * factor, REACH * factor + 1)
    taps = np.sinc(offsets / factor) * np.kaiser(len(offsets), KAISER_BETA)
    matrix = np.zeros(((ROW + 2 * REACH) * factor, ROW), np.float32)
    for column in range(ROW):
        matrix[column * factor :, column][: len(taps)] = taps / taps.sum()
    return matrix


def decimated(samples: Array, factor: int) -> Array:
    """Every `factor`th sample from the first, low-passed with no delay. Zeros lie beyond."""
    if factor == 1:
        return samples
    matrix = _filter_matrix(factor)
    count = -(-len(samples) // factor)
    padded = np.pad(samples, (REACH * factor, len(matrix)))
    pieces = sliding_window_view(padded, len(matrix))[: len(samples) : ROW * factor]
    result: Array = (np.ascontiguousarray(pieces) @ matrix).ravel()[:count]
    return result
