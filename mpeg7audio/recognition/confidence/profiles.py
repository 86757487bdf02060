"""A few numbers for how a sound behaves, and how far they lie from each class's.

Hidden Markov models ask whether each frame could be of a class. A mains buzz passes that test as
music, since a held chord has such frames. It fails this one, because it never changes.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.recognition.features.stated import Stated, as_numbers, required_numbers
from mpeg7audio.recognition.hmm.markov import moments

# Change is measured over so many frames.
LAGS = (1, 4, 16)
# After the level, so many cosines across the bands are a spectrum's outline. The rest is detail.
OUTLINE = 4
SIZE = 3 * (len(LAGS) + 1) + OUTLINE + 2
# In the units of the rows, which are dB for an envelope.
LEAST_CHANGE = 0.1
# A class's covariance is drawn towards that of all classes, as by so many sounds.
PRIOR_SOUNDS = 10
# It also gains this share of each number's variance over all classes, and this much.
SHARED_VARIANCE, LEAST_VARIANCE = 0.03, 0.003


@lru_cache(maxsize=8)
def _cosines(bands: int) -> Array:
    orders = np.arange(max(bands, OUTLINE + 2))
    cosines: Array = np.cos(np.pi / bands * np.outer(np.arange(bands) + 0.5, orders)) / bands
    return cosines


def profile(levels: Array) -> Array:
    """From sounding frames on a logarithmic scale. It does not depend on their gain."""
    frames, bands = levels.shape
    cepstra = levels @ _cosines(bands)
    mean = cepstra.mean(axis=0)
    lags = [min(lag, frames // 2) for lag in LAGS]
    changes = [cepstra - mean, *(cepstra[lag:] - cepstra[: frames - lag] for lag in lags)]
    squares = np.array([np.square(each).mean(axis=0) for each in changes])
    # Of the level, the outline and the detail.
    sizes = np.sqrt(np.add.reduceat(squares, [0, 1, OUTLINE + 1], axis=1)) + LEAST_CHANGE
    detail = np.linalg.norm(mean[OUTLINE + 1 :]) + LEAST_CHANGE
    skew = np.mean(changes[0][:, 0] ** 3) / sizes[0, 0] ** 3
    return np.hstack([*np.log(sizes), mean[1 : OUTLINE + 1], np.log(detail), np.arcsinh(skew)])


@dataclass(frozen=True, eq=False)
class Profiles:
    """A Gaussian for each class: its mean, and the lower triangular matrix that whitens it."""

    means: Array
    whiteners: Array

    @classmethod
    def fitted(cls, points: Array, classes: Array, of_sounds: Array) -> Self:
        """From profiles and their classes. They are versions of sounds with the last classes."""
        sounds = np.bincount(of_sounds)
        found = (moments(points[classes == each]) for each in range(len(sounds)))
        means, covariances = map(np.array, zip(*found, strict=True))
        pooled = covariances.mean(axis=0)
        floor = np.diag(SHARED_VARIANCE * (pooled.diagonal() + means.var(axis=0)) + LEAST_VARIANCE)
        trust = np.divide(sounds, np.add(sounds, PRIOR_SOUNDS))[:, np.newaxis, np.newaxis]
        covariances = trust * covariances + (1 - trust) * pooled + floor
        return cls(means, np.linalg.cholesky(np.linalg.inv(covariances)))

    def distances(self, point: Array) -> Array:
        """For each class, the logarithm of the mean square of the whitened differences."""
        white = np.einsum("cd,cde->ce", point - self.means, self.whiteners)
        distances: Array = np.log(np.square(white).mean(axis=1) + 0.01)
        return distances

    @property
    def settings(self) -> dict[str, str]:
        """What a model's header holds."""
        rows = np.hstack([self.means, self.whiteners[:, *np.tril_indices(SIZE)]])
        return {f"profile-{number}": as_numbers(row) for number, row in enumerate(rows, 1)}

    @classmethod
    def stored(cls, settings: Stated, classes: int) -> Self:
        """Raises ValueError."""
        means, whiteners = np.zeros((classes, SIZE)), np.zeros((classes, SIZE, SIZE))
        lower = np.tril_indices(SIZE)
        for each in range(classes):
            row = required_numbers(settings, f"profile-{each + 1}", SIZE + len(lower[0]))
            means[each], whiteners[each][lower] = row[:SIZE], row[SIZE:]
        return cls(means, whiteners)
