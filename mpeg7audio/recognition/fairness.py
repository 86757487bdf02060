"""An allowance for classes with few sounds.

Such a class fits its own sounds closely and new ones poorly, so it loses them to larger classes.
Its scores gain a constant for each frame, which is a share of the usual lead of the best class.
"""

import numpy as np

from mpeg7audio.description.arrays import Array

# The share is this over the number of sounds, less that of the largest class, up to a limit.
SHARE_TIMES_SOUNDS = 1.5
MOST_SHARE = 0.3
# Classes of about one size need none.
LEAST_SHARE = 0.02


def shares_for(sounds: Array) -> Array:
    """Each class's share, from how many sounds each has."""
    shares = np.minimum(SHARE_TIMES_SOUNDS * (1 / sounds - 1 / sounds.max()), MOST_SHARE)
    return np.where(shares < LEAST_SHARE, 0, shares)
