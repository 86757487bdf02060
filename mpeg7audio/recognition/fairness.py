"""An allowance for classes with few sounds.

Such a class fits its own sounds closely and new ones poorly, so it loses them to larger classes.
Its scores gain a constant for each frame, which is a share of the usual lead of the best class.
"""

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.recognition.calibration import lead_of

# The share is this over the number of sounds, less that of the largest class, up to a limit.
SHARE_TIMES_SOUNDS = 1.5
MOST_SHARE = 0.3
# Classes of about one size need none.
LEAST_SHARE = 0.02
# It never exceeds this share of the lead that the nearest other class has over it.
MOST_OF_NEAREST = 0.35


def shares_for(sounds: Array) -> Array:
    """Each class's share, from how many sounds each has."""
    shares = np.minimum(SHARE_TIMES_SOUNDS * (1 / sounds - 1 / sounds.max()), MOST_SHARE)
    return np.where(shares < LEAST_SHARE, 0, shares)


def allowances(shares: Array, scores: Array, classes: Array) -> Array:
    """What each class gains, from the scores of training sounds of every class."""
    leads = scores[np.arange(len(scores)), classes, np.newaxis] - scores
    usual = np.array([np.median(leads[classes == each], axis=0) for each in range(len(shares))])
    np.fill_diagonal(usual, np.inf)
    gains: Array = np.minimum(shares * lead_of(scores), MOST_OF_NEAREST * usual.min(axis=0).clip(0))
    return gains
