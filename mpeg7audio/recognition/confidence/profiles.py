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

# Liveliness compares blocks of so many frames with each other. It takes at least so many blocks.
BLOCK, FEWEST_BLOCKS = 16, 4
# It is the logarithm of a ratio of variances. Steady noise has about -2, and a buzz less.
LIVELIEST = 3.0
# No sound that is livelier than this is too dull for a class.
DULL = -0.7
# A class's dullest sounds are at this quantile. Being duller by so much adds 1 to the distance.
DULL_QUANTILE, DULL_STEP = 0.05, 0.25


@lru_cache(maxsize=8)
def _cosines(bands: int) -> Array:
    orders = np.arange(max(bands, OUTLINE + 2))
    cosines: Array = np.cos(np.pi / bands * np.outer(np.arange(bands) + 0.5, orders)) / bands
    return cosines


def profile(levels: Array) -> Array:
    """From sounding frames on a logarithmic scale. It does not depend on their gain.

    Its `SIZE` numbers are followed by the liveliness.
    """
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
    outline = mean[1 : OUTLINE + 1]
    return np.hstack(
        [*np.log(sizes), outline, np.log(detail), np.arcsinh(skew), _liveliness(cepstra)]
    )


def _liveliness(cepstra: Array) -> float:
    """How much the sound changes from block to block, beside its scatter within them."""
    count = len(cepstra) // BLOCK
    if count < FEWEST_BLOCKS:
        return LIVELIEST
    blocks = cepstra[: count * BLOCK].reshape(count, BLOCK, -1)
    between, within = blocks.mean(axis=1).var(axis=0, ddof=1), blocks.var(axis=1).mean(axis=0)
    ratio = np.mean(between / (within + LEAST_CHANGE**4))
    return min(float(np.log(ratio + 0.01)), LIVELIEST)


@dataclass(frozen=True, eq=False)
class Profiles:
    """A Gaussian for each class: its mean, and the lower triangular matrix that whitens it."""

    means: Array
    whiteners: Array
    # The liveliness of each class's dullest sounds.
    dullest: Array

    @classmethod
    def fitted(cls, points: Array, classes: Array, of_sounds: Array) -> Self:
        """From profiles and their classes. They are versions of sounds with the last classes."""
        sounds = np.bincount(of_sounds)
        found = (moments(points[classes == each, :SIZE]) for each in range(len(sounds)))
        means, covariances = map(np.array, zip(*found, strict=True))
        pooled = covariances.mean(axis=0)
        floor = np.diag(SHARED_VARIANCE * (pooled.diagonal() + means.var(axis=0)) + LEAST_VARIANCE)
        trust = np.divide(sounds, np.add(sounds, PRIOR_SOUNDS))[:, np.newaxis, np.newaxis]
        covariances = trust * covariances + (1 - trust) * pooled + floor
        dullest = [
            np.quantile(points[classes == each, SIZE], DULL_QUANTILE) for each in range(len(sounds))
        ]
        whiteners = np.linalg.cholesky(np.linalg.inv(covariances))
        return cls(means, whiteners, np.minimum(dullest, DULL))

    def distances(self, point: Array) -> Array:
        """For each class, the logarithm of the mean square of the whitened differences.

        A sound that is duller than any of the class lies further off still.
        """
        white = np.einsum("cd,cde->ce", point[:SIZE] - self.means, self.whiteners)
        dullness = np.maximum(self.dullest - point[SIZE], 0) / DULL_STEP
        distances: Array = np.log(np.square(white).mean(axis=1) + 0.01) + dullness
        return distances

    @property
    def settings(self) -> dict[str, str]:
        """What a model's header holds."""
        rows = np.column_stack(
            [self.dullest, self.means, self.whiteners[:, *np.tril_indices(SIZE)]]
        )
        return {f"profile-{number}": as_numbers(row) for number, row in enumerate(rows, 1)}

    @classmethod
    def stored(cls, settings: Stated, classes: int) -> Self:
        """Raises ValueError."""
        lower = np.tril_indices(SIZE)
        names = (f"profile-{number + 1}" for number in range(classes))
        rows = np.array([required_numbers(settings, n, 1 + SIZE + len(lower[0])) for n in names])
        whiteners = np.zeros((classes, SIZE, SIZE))
        whiteners[:, *lower] = rows[:, 1 + SIZE :]
        return cls(rows[:, 1 : 1 + SIZE], whiteners, rows[:, 0])
