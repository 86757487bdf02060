"""Clipping that leaves no flat tops, and was turned down afterwards.

Bright or brief peaks pass a ceiling for only a sample or two. They show all the same, because
unrelated peaks never reach exactly the same height by chance.
"""

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.descriptors.quality.runs import FLAT_TOP, FULL_SCALE

# So many peaks must meet the ceiling, each from another height, since a loop repeats its own.
FEWEST_PEAKS = 4
# The samples over this share of the ceiling are near it. A tone or a limiter has many more of
# those than it has samples at the ceiling.
NEAR, LEAST_SHARE = 0.9, 0.15
# Coarse samples have so few values near the ceiling that they meet it by chance.
FEWEST_VALUES = 6


def at_ceiling(samples: Array) -> Array:
    """The places of the samples that a ceiling under full scale has cut, in order."""
    highest, lowest = float(samples.max()), -float(samples.min())
    sizes = np.abs(samples)
    ceilings = [each for each in {highest, lowest} if FLAT_TOP < each < FULL_SCALE]
    if not ceilings:
        return np.empty(0, np.intp)
    high = np.flatnonzero(sizes > NEAR * min(ceilings))
    # Each sign may have a ceiling of its own, but equal ones bear each other out.
    tops = np.where(samples[high] > 0, highest, lowest)
    found = [np.empty(0, np.intp)]
    for ceiling in ceilings:
        near = high[(tops == ceiling) & (sizes[high] > NEAR * ceiling)]
        cut = near[sizes[near] == ceiling]
        if len(cut) >= max(FEWEST_PEAKS, LEAST_SHARE * len(near)):
            approaches = set(sizes[cut - 1].tolist()) - {ceiling}
            if len(approaches) >= FEWEST_PEAKS and len(set(sizes[near].tolist())) >= FEWEST_VALUES:
                found.append(cut)
    return np.sort(np.concatenate(found))
