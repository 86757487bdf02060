"""The meter: whether the onsets repeat after three beats or after four (Brown 1993).

It is given only where it is clear, and the same throughout. Two beats to the bar count as four.
Four beats that are divided in three get none, since swing cannot be told from 6/8 or 12/8.
"""

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.descriptors.rhythm.periodicity import LAGS

SIGNATURES = ("3/4", "4/4")
# The mean margin of correlation that is clear, and the share of elements that may clearly differ.
CLEAR, DISSENT = 0.04, 0.15
FEWEST_ELEMENTS = 3


def evidence(correlations: Array, periods: Array) -> Array:
    """Elements by SIGNATURES: how much better the onsets repeat after that bar than beside it."""
    # The last lag stands for all that are longer.
    mean = np.pad(correlations.mean(axis=1), ((0, 0), (0, 1)))

    def after(beats: float) -> Array:
        lags = np.minimum(np.rint(beats * periods).astype(np.intp), LAGS)
        return np.asarray(mean[np.arange(len(lags)), lags])

    triple = after(3) - np.maximum(after(2), after(4))
    # A bar of three that is heard at twice its tempo repeats after six.
    duple = after(4) - np.max([after(3), after(5), after(6) - CLEAR], axis=0)
    in_triplets = np.maximum(after(1 / 3), after(2 / 3)) > np.maximum(after(1 / 2), 0) + CLEAR
    return np.column_stack([triple, np.where(in_triplets, np.minimum(duple, 0), duple)])


def clear_meter(margins: Array) -> str | None:
    """One of SIGNATURES or None, from the evidence of the elements that have a beat."""
    if len(margins) < FEWEST_ELEMENTS:
        return None
    best = int(margins.mean(axis=0).argmax())
    dissent = np.mean(margins[:, 1 - best] > CLEAR)
    return SIGNATURES[best] if margins[:, best].mean() > CLEAR and dissent < DISSENT else None
