"""The chance of each class, supposing that a sound is of one, from their scores per frame.

Frames are far from independent, so raw likelihoods are certain of everything. One factor, fitted
on training clips that a second model has not seen, scales them before they become probabilities.
This is temperature scaling, with the smoothed targets of Platt scaling.
"""

import numpy as np

from mpeg7audio.description.arrays import Array

_FACTORS = np.geomspace(1e-4, 1e2, 241)


def softmax(scores: Array) -> Array:
    """Probabilities along the last axis. Importing SciPy's would slow `classify` by over half."""
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    probabilities: Array = weights / weights.sum(axis=-1, keepdims=True)
    return probabilities


def fit_factor(scores: Array, truth: Array) -> float:
    """The factor whose confidences best predict which of these clips are labelled rightly."""
    right = scores.argmax(axis=1) == truth
    # Platt's targets: a few clips that are all right do not show that every clip will be.
    targets = np.where(right, (right.sum() + 1) / (right.sum() + 2), 1 / ((~right).sum() + 2))
    confidences = np.array([softmax(factor * scores).max(axis=1) for factor in _FACTORS])
    confidences = np.minimum(confidences, 1 - 1e-12)
    fits = np.log(confidences) @ targets + np.log1p(-confidences) @ (1 - targets)
    return float(f"{_FACTORS[fits.argmax()]:.3g}")


def lead_of(scores: Array) -> float:
    """The best class's usual lead over the next, from sounds by classes."""
    ranked = np.sort(scores, axis=1)
    leads = ranked[:, -1] - ranked[:, max(scores.shape[1] - 2, 0)]
    return max(float(np.median(leads)), 0.01)
