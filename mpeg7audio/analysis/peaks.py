"""The top of a peak in a correlation, between its samples."""

import numpy as np

from mpeg7audio.description.arrays import Array


def refine(left: Array, middle: Array, right: Array) -> tuple[Array, Array]:
    """The offset from `middle`, and the height, of the cosine through three samples.

    This is exact for a pure tone, where a parabola falls short. Samples that do not form a
    positive peak give an offset of 0 and the height `middle`.
    """
    left, middle, right = (np.asarray(each, np.float64) for each in (left, middle, right))
    is_peak = (middle > 0) & (middle >= left) & (middle >= right)
    top = np.where(is_peak, middle, 1)
    step = np.arccos(np.clip((left + right) / (2 * top), -0.9, 1 - 1e-12))
    phase = np.arctan(np.where(is_peak, right - left, 0) / (2 * top * np.sin(step)))
    return phase / step, middle / np.cos(phase)
